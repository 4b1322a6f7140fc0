/**
 * Makes a deploy wait for a service's copies. Helm's own wait knows no LeaderWorkerSet, and takes a Deployment of one
 * copy for ready when it has none. So a Job waits in the cluster, as a hook whose failure makes Helm roll back.
 */
import type { TerraformResource } from 'cdktf';
import type { Fields } from '../../gke/kubernetes/fields';
import { groupOf } from '../../gke/kubernetes/patches/check-object';
import { bindingOf, RBAC } from './rbac';

const KUBECTL = 'registry.k8s.io/kubectl:v1.34.3';
/** So that the Job's deadline comes first, since its error says more than Helm's. */
const HELMS_EXTRA_SECONDS = 30;

export function readyHookOf(copies: Fields, seconds: number): Fields[] {
  const { name: target, namespace } = copies.metadata as Record<string, string>;
  const metadata = { name: `${target}-until-ready`, namespace };
  const [group, resource] = [groupOf(copies), `${String(copies.kind).toLowerCase()}s`];
  const what = [`${resource}.${group}/${target}`, `--namespace=${namespace}`];
  const args =
    copies.kind === 'Deployment'
      ? ['rollout', 'status', ...what]
      : ['wait', ...what, '--for=condition=Available', `--timeout=${seconds}s`];
  const container = {
    name: 'kubectl',
    image: KUBECTL,
    command: ['kubectl', ...args],
    resources: { requests: { cpu: '10m', memory: '64Mi' } },
  };
  const annotations = {
    'helm.sh/hook': 'post-install,post-upgrade',
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded,hook-failed',
  };
  const rule = {
    apiGroups: [group],
    resources: [resource],
    resourceNames: [target],
    verbs: ['get', 'list', 'watch'],
  };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: RBAC, kind: 'Role', metadata, rules: [rule] },
    bindingOf(metadata, metadata.name, metadata),
    {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { ...metadata, annotations },
      spec: {
        activeDeadlineSeconds: seconds,
        // Only the deadline ends it, and not a lost node or connection.
        backoffLimit: 1000,
        template: {
          spec: { serviceAccountName: metadata.name, restartPolicy: 'Never', containers: [container] },
        },
      },
    },
  ];
}

export function rollBackUnlessReady(release: TerraformResource, seconds: number): void {
  release.addOverride('atomic', true);
  release.addOverride('cleanup_on_fail', true);
  release.addOverride('timeout', seconds + HELMS_EXTRA_SECONDS);
}
