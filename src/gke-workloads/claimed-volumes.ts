/** The file systems, disks and claims of a workload, which its pods reach through PersistentVolumeClaims. */
import { TerraformStack } from 'cdktf';
import type { ITpuStorage } from '../app/interfaces';
import { shortHash } from '../formats/slug';
import { type AnyCluster, clusterKey } from '../gke/common/cluster-details';
import { checkGkeVersion, FEATURES } from '../gke/common/gke-version';
import type { Fields } from '../gke/kubernetes/fields';
import { mountingOf } from '../surroundings/storage/kinds';
import type { CsiSource, VolumeMounting } from '../surroundings/storage/mounting';
import { stableKey } from '../terraform/references';
import { isKnown } from '../terraform/tokens';
import type { Problems } from '../validation/problems';
import type { StorageMount } from './mounts';

export interface ClaimedVolume {
  readonly storage: ITpuStorage;
  readonly mounting: VolumeMounting;
  readonly claimName: string;
  /** Absent for a claim that is not the workload's to make. */
  readonly source?: CsiSource;
}

interface Claimant {
  readonly name: string;
  readonly namespace: string;
  readonly cluster?: AnyCluster;
}

const differ = (a: string | undefined, b: string): boolean => isKnown(a) && isKnown(b) && a !== b;

/** One for each storage, however often it is mounted, since a pod that has a volume twice never starts. */
export function claimVolumes(
  mounts: readonly StorageMount[] = [],
  claimant: Claimant,
  problems: Problems,
): ClaimedVolume[] {
  const byStorage = new Map<ITpuStorage, string[]>();
  for (const { storage, mountOptions = [] } of mounts)
    byStorage.set(storage, [...(byStorage.get(storage) ?? []), ...mountOptions]);
  return [...byStorage].flatMap(([storage, options]): ClaimedVolume[] => {
    const mounting = mountingOf(storage);
    if (mounting.bucket) return [];
    const { inPods } = mounting;
    if ('clusterKey' in inPods) {
      const refuse = (remedy: string): undefined =>
        problems.refuse('CONFLICTING_PROPS', storage.node.path, remedy);
      if (differ(claimant.cluster && clusterKey(claimant.cluster), inPods.clusterKey))
        refuse('It is in another cluster than runOn. Give both the same.');
      if (differ(inPods.namespace, claimant.namespace))
        refuse(
          `It is in the namespace ${inPods.namespace}, and the pods in ${claimant.namespace}. Give both the same.`,
        );
      if (options.length > 0) refuse('A claim takes no mountOptions. Patch its StorageClass.');
      return [{ storage, mounting, claimName: inPods.name }];
    }
    if (claimant.cluster && inPods.driver === 'lustre')
      checkGkeVersion(claimant.cluster, [FEATURES.lustre], problems);
    const mountOptions = [...new Set([...(inPods.mountOptions ?? []), ...options])];
    const key = stableKey([inPods.identity, ...mountOptions].join(' '), TerraformStack.of(storage));
    const claimName = `${claimant.name}-${shortHash(key)}`;
    return [{ storage, mounting, claimName, source: { ...inPods, mountOptions } }];
  });
}

// Nothing enforces it for a volume that exists, and a claim's request could not follow the storage as it grows.
const NOMINAL_SIZE = { storage: '1Gi' };

export const isVolumeObject = ({ kind }: Fields): boolean => String(kind).startsWith('PersistentVolume');

export function volumeObjects(volume: ClaimedVolume, metadata: Fields): Fields[] {
  const { source, claimName, mounting } = volume;
  if (!source) return [];
  const { namespace, labels } = metadata;
  const { diskType, location } = mounting.site;
  // A volume's name is cluster-wide.
  const volumeName = `${namespace}.${claimName}`;
  const shared = {
    storageClassName: '',
    accessModes: [mounting.isReadOnly ? 'ReadOnlyMany' : 'ReadWriteMany'],
  };
  const inZone = { matchExpressions: [{ key: 'topology.gke.io/zone', operator: 'In', values: [location] }] };
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: volumeName, labels },
      spec: {
        ...shared,
        capacity: NOMINAL_SIZE,
        persistentVolumeReclaimPolicy: 'Retain',
        claimRef: { namespace, name: claimName },
        mountOptions: source.mountOptions?.length ? source.mountOptions : undefined,
        csi: {
          driver: `${source.driver}.csi.storage.gke.io`,
          volumeHandle: source.volumeHandle,
          volumeAttributes: source.volumeAttributes,
          ...(diskType && { fsType: 'ext4', readOnly: true }),
        },
        nodeAffinity: diskType && { required: { nodeSelectorTerms: [inZone] } },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: claimName, namespace, labels },
      spec: { ...shared, volumeName, resources: { requests: NOMINAL_SIZE } },
    },
  ];
}
