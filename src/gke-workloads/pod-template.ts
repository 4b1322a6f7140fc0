/** The pod that a job and a service have alike: one container that takes all the chips of a host. */
import type { Fields } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import { type Escape, unexpanded } from '../gke/kubernetes/text';
import { FUSE_ANNOTATIONS, FUSE_DRIVER } from './bucket-volumes';
import { TPU } from './pod';
import { needsAccount, type ResolvedWorkload } from './resolve-workload';
import { type BucketMount, SHARED_MEMORY } from './workload-props';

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
  const mounts = (props.mounts ?? []).toSorted((a, b) => (a.mountPath < b.mountPath ? -1 : 1));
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
      ...mounts.map(({ mountPath, readOnly }, index) => ({
        name: `bucket-${index}`,
        mountPath,
        readOnly: readOnly || undefined,
      })),
    ],
    ...own.container,
  };
  return {
    metadata: { labels: labelsOf(name), annotations: mounts.length > 0 ? FUSE_ANNOTATIONS : undefined },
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
        ...mounts.map((mount, index) => ({ name: `bucket-${index}`, csi: bucketVolume(mount, hostNetwork) })),
      ],
      ...own.spec,
    },
  };
}

function bucketVolume(
  { bucket, readOnly, mountOptions = [] }: BucketMount,
  hostNetwork: boolean | undefined,
): Fields {
  return {
    driver: FUSE_DRIVER,
    readOnly: readOnly || undefined,
    volumeAttributes: {
      bucketName: bucket.bucketName,
      mountOptions: [...new Set(['implicit-dirs', ...mountOptions])].join(','),
      hostNetworkPodKSA: hostNetwork ? 'true' : undefined,
    },
  };
}
