/** The pod that a job and a service have alike: one container that takes all the chips of a host. */
import type { Fields } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import { type Escape, unexpanded } from '../gke/kubernetes/text';
import { mountingOf } from '../surroundings/storage/kinds';
import { mountsOf, SHARED_MEMORY } from './mounts';
import { TPU } from './pod';
import { needsAccount, type ResolvedWorkload } from './resolve-workload';

export const METRICS_PORT = { name: 'tpu-metrics', containerPort: 8431 };

export const labelsOf = (name: string): Record<string, string> => ({
  'app.kubernetes.io/name': name,
  'cdktf-google-tpu/workload': name,
});

const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

export function podTemplate(
  workload: ResolvedWorkload,
  own: { readonly container: Fields; readonly spec: Fields },
  escape: Escape,
): Fields {
  const { props, name, hostNetwork } = workload;
  const { runOn, image, env = {}, secrets = {} } = props;
  const text = (value: string): string => escape(unexpanded(value));
  const mounts = mountsOf(props)
    .sort((a, b) => (a.mountPath < b.mountPath ? -1 : 1))
    .map((mount, index) => {
      const volume = mountingOf(mount.storage).podVolume(mount, hostNetwork === true);
      return { ...mount, ...volume, name: `${volume.stem}-${index}` };
    });
  const annotations =
    mounts.length > 0 ? Object.assign({}, ...mounts.map((each) => each.annotations)) : undefined;
  const container = {
    name: CONTAINER,
    image,
    command: props.command?.map(text),
    args: unlessEmpty(props.args)?.map(text),
    env: unlessEmpty([
      ...Object.entries(env).map(([variable, value]) => ({ name: variable, value: text(value) })),
      ...Object.entries(secrets).map(([variable, secret]) => ({
        name: variable,
        valueFrom: { secretKeyRef: { name: secret.name, key: secret.key ?? variable } },
      })),
    ]),
    resources: { limits: { [TPU]: runOn.chipsPerPod } },
    volumeMounts: [
      { name: 'shared-memory', mountPath: SHARED_MEMORY },
      ...mounts.map(({ name, mountPath, readOnly }) => ({
        name,
        mountPath,
        readOnly: readOnly || undefined,
      })),
    ],
    ...own.container,
  };
  return {
    metadata: { labels: labelsOf(name), annotations },
    spec: {
      nodeSelector: runOn.nodeSelector,
      tolerations: runOn.tolerations,
      serviceAccountName: needsAccount(props) ? name : undefined,
      ...(hostNetwork && { hostNetwork, dnsPolicy: 'ClusterFirstWithHostNet' }),
      // A Service named vllm would otherwise set VLLM_PORT in every pod of the namespace.
      enableServiceLinks: false,
      containers: [container],
      volumes: [
        { name: 'shared-memory', emptyDir: { medium: 'Memory' } },
        ...mounts.map(({ name, source }) => ({ name, ...source })),
      ],
      ...own.spec,
    },
  };
}
