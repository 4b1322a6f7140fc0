/** The pod that a job and a service have alike: one container that takes all the chips of a host. */
import { WORKLOAD_LABEL } from '../contract/helm-releases';
import type { Fields } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import { type Escape, unexpanded } from '../gke/kubernetes/text';
import { bucketMountsOf, isReadOnly, mountsOf, SHARED_MEMORY, type StorageMount } from './mounts';
import { TPU } from './pod';
import type { ResolvedWorkload } from './resolve-workload';

export const METRICS_PORT = { name: 'tpu-metrics', containerPort: 8431 };

export const labelsOf = (name: string): Record<string, string> => ({
  'app.kubernetes.io/name': name,
  [WORKLOAD_LABEL]: name,
});

const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

/** What every pod on the TPUs has, whatever it runs. */
export const commonPodSpec = ({
  props: { runOn },
  serviceAccountName,
  hostNetwork,
}: ResolvedWorkload): Fields => ({
  nodeSelector: runOn.nodeSelector,
  tolerations: runOn.tolerations,
  serviceAccountName,
  ...(hostNetwork && { hostNetwork, dnsPolicy: 'ClusterFirstWithHostNet' }),
  // A Service named vllm would otherwise set VLLM_PORT in every pod of the namespace.
  enableServiceLinks: false,
});

const byPath = (a: StorageMount, b: StorageMount): number => (a.mountPath < b.mountPath ? -1 : 1);

function claimedMounts({ props, claimed }: ResolvedWorkload): { volume: Fields; mounts: Fields[] }[] {
  return claimed
    .map((each) => ({
      ...each,
      mounts: mountsOf(props)
        .filter(({ storage }) => storage === each.storage)
        .sort(byPath),
    }))
    .sort((a, b) => byPath(a.mounts[0], b.mounts[0]))
    .map(({ claimName, mounts }, index) => {
      const name = `volume-${index}`;
      return {
        volume: {
          name,
          persistentVolumeClaim: { claimName, readOnly: mounts.every(isReadOnly) || undefined },
        },
        mounts: mounts.map((mount) => ({
          name,
          mountPath: mount.mountPath,
          subPath: mount.folder,
          readOnly: isReadOnly(mount) || undefined,
        })),
      };
    });
}

/** `own.env` comes first, and gives way to a variable of the user's. */
export function podTemplate(
  workload: ResolvedWorkload,
  own: { readonly container: Fields; readonly spec: Fields; readonly env?: Fields[] },
  escape: Escape,
): Fields {
  const { props, name, hostNetwork } = workload;
  const { runOn, image, env = {}, secrets = {} } = props;
  const text = (value: string): string => escape(unexpanded(value));
  const mounts = bucketMountsOf(props)
    .sort(byPath)
    .map((mount, index) => ({
      ...mount,
      ...mount.mounting.podVolume(mount, hostNetwork === true),
      name: `bucket-${index}`,
    }));
  const claimed = claimedMounts(workload);
  const annotations =
    mounts.length > 0 ? Object.assign({}, ...mounts.map((each) => each.annotations)) : undefined;
  const container = {
    name: CONTAINER,
    image,
    command: props.command?.map(text),
    args: unlessEmpty(props.args)?.map(text),
    env: unlessEmpty([
      ...(own.env ?? []).filter((each) => !Object.hasOwn({ ...env, ...secrets }, each.name as string)),
      ...Object.entries(env).map(([variable, value]) => ({ name: variable, value: text(value) })),
      ...Object.entries(secrets).map(([variable, secret]) => ({
        name: variable,
        valueFrom: { secretKeyRef: { name: secret.name, key: secret.key ?? variable } },
      })),
    ]),
    resources: { limits: { [TPU]: runOn.chipsPerPod }, requests: props.resources },
    volumeMounts: [
      { name: 'shared-memory', mountPath: SHARED_MEMORY },
      ...mounts.map(({ name, mountPath, readOnly }) => ({
        name,
        mountPath,
        readOnly: readOnly || undefined,
      })),
      ...claimed.flatMap((each) => each.mounts),
    ],
    ...own.container,
  };
  return {
    metadata: { labels: labelsOf(name), annotations },
    spec: {
      ...commonPodSpec(workload),
      containers: [container],
      volumes: [
        { name: 'shared-memory', emptyDir: { medium: 'Memory' } },
        ...mounts.map(({ name, source }) => ({ name, ...source })),
        ...claimed.map((each) => each.volume),
      ],
      ...own.spec,
    },
  };
}
