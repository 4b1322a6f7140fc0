import type { Fields } from '../../gke/kubernetes/fields';

const GROUP = 'rbac.authorization.k8s.io';
export const RBAC = `${GROUP}/v1`;

/** Gives a service account a Role, or with no namespace in `metadata` a ClusterRole. */
export function bindingOf(metadata: Fields, role: string, { name, namespace }: Fields): Fields {
  const kind = metadata.namespace === undefined ? 'ClusterRole' : 'Role';
  return {
    apiVersion: RBAC,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: GROUP, kind, name: role },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  };
}
