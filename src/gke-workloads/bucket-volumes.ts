/** What the volumes of Cloud Storage FUSE need beside the options that the user gave. */
import { hostMemoryMib } from '../catalog/host-memory';
import type { Shape } from '../catalog/shapes';
import { itemsOf, plain } from '../gke/kubernetes/fields';
import {
  FUSE_ANNOTATIONS,
  FUSE_DRIVER,
  METADATA_TTL_SECONDS,
  RENAME_DIR_LIMIT,
  USUAL_CACHE_MIB,
} from '../surroundings/storage/fuse';
import type { Problems } from '../validation/problems';
import type { Pod, Volume } from './pod';

// Unless the pod has volumes of these names, the driver puts them on the boot disk.
export const CACHE_VOLUME = 'gke-gcsfuse-cache';
const BUFFER = 'gke-gcsfuse-buffer';

// The driver turns the cache on only for this spelling.
const CACHE_SIZE = 'file-cache:max-size-mb:';
const DISCARDED =
  /^(cache-dir|temp-dir|config-file|foreground|log-file|log-format|key-file|token-url|reuse-token-from-url|prometheus-port)(=|:|$)/;

type Attributes = Record<string, string>;

const fuseVolumesOf = ({ spec }: Pod): Volume[] =>
  itemsOf(spec.volumes).filter(({ csi }) => csi?.driver === FUSE_DRIVER && plain(csi.volumeAttributes));

const optionsIn = ({ mountOptions }: Attributes): string[] =>
  typeof mountOptions === 'string' ? mountOptions.split(',') : [];

const valueOf = (attributes: Attributes, name: RegExp): string | undefined =>
  optionsIn(attributes)
    .findLast((each) => name.test(each))
    ?.replace(name, '');

const MIB_PER_UNIT: Readonly<Record<string, number>> = { Gi: 2 ** 10, Ti: 2 ** 20, G: 1e3, T: 1e6 };

/** Negative for a cache with no limit, and NaN for a size that only Terraform will know. */
function cacheMibOf(attributes: Attributes): number {
  const [, amount, unit] = /^(-?[\d.]+)(\w*)$/.exec(String(attributes.fileCacheCapacity)) ?? [];
  if (amount !== undefined) return Math.ceil(Number(amount) * (MIB_PER_UNIT[unit] ?? 1));
  return attributes.fileCacheCapacity
    ? NaN
    : Number(valueOf(attributes, /^file-cache[:-]max-size-mb[:=]/) ?? 0);
}

function missingOptions({ name, csi }: Volume): string[] {
  const attributes = csi!.volumeAttributes!;
  const has = (option: RegExp): boolean => valueOf(attributes, option) !== undefined;
  const tunesCache = has(/^file-cache[:-](?!.*[:=]false$)/) || attributes.fileCacheForRangeRead === 'true';
  const lacksSize = tunesCache && !has(/^file-cache:max-size-mb:/) && !attributes.fileCacheCapacity;
  const size = valueOf(attributes, /^file-cache-max-size-mb=/) ?? USUAL_CACHE_MIB;
  const companions = lacksSize ? [CACHE_SIZE + size] : [];
  // A volume that a patch added is as the user wrote it.
  if (!/^bucket-\d+$/.test(name)) return companions;
  const setsTtl =
    has(/^(metadata-cache[:-]ttl-secs|(stat|type)-cache-ttl|profile)[:=]/) ||
    Object.keys(attributes).some((key) => /^metadataCacheTTLSeconds$/i.test(key));
  const ttl = METADATA_TTL_SECONDS[csi!.readOnly ? 'readOnly' : 'writable'];
  return [
    ...(csi!.readOnly || has(/^(file-system:)?rename-dir-limit[:=]/)
      ? []
      : [`rename-dir-limit=${RENAME_DIR_LIMIT}`]),
    ...(setsTtl ? [] : [`metadata-cache:ttl-secs:${ttl}`]),
    ...companions,
  ];
}

/** The file caches together, and the most of the host's memory that they may take. */
function cachesOf(pod: Pod, shape: Shape): { mib: number; isUnlimited: boolean; room: number } {
  const sizes = fuseVolumesOf(pod).map(({ csi }) => cacheMibOf(csi!.volumeAttributes!));
  const mib = sizes.reduce((sum, each) => sum + each, 0);
  return { mib, isUnlimited: sizes.some((each) => each < 0), room: hostMemoryMib(shape) / 2 };
}

export function completeBucketVolumes(pod: Pod, shape: Shape): void {
  const volumes = fuseVolumesOf(pod);
  if (volumes.length === 0) return;
  for (const volume of volumes) {
    const [attributes, missing] = [volume.csi!.volumeAttributes!, missingOptions(volume)];
    if (missing.length > 0)
      attributes.mountOptions = [attributes.mountOptions ?? [], missing].flat().join(',');
  }
  if (plain(pod.metadata?.annotations ?? {}) && !pod.metadata?.annotations?.['gke-gcsfuse/volumes'])
    pod.metadata = { ...pod.metadata, annotations: { ...FUSE_ANNOTATIONS, ...pod.metadata?.annotations } };

  const add = (name: string, emptyDir: Volume['emptyDir']): void => {
    if (!pod.spec.volumes!.some((each) => each.name === name)) pod.spec.volumes!.push({ name, emptyDir });
  };
  const { mib, isUnlimited, room } = cachesOf(pod, shape);
  if (isUnlimited || Number.isNaN(mib)) add(CACHE_VOLUME, { medium: 'Memory', sizeLimit: `${room}Mi` });
  else if (mib > 0) add(CACHE_VOLUME, { ...(mib <= room && { medium: 'Memory' }), sizeLimit: `${mib}Mi` });
  const stagesWrites = /^(write:)?enable-streaming-writes[:=]false$/;
  if (volumes.some(({ csi }) => valueOf(csi!.volumeAttributes!, stagesWrites) !== undefined))
    add(BUFFER, { medium: 'Memory' });
}

/** `hasOwnCache` says that a patch brought the volume for the caches. */
export function checkBucketVolumes(pod: Pod, shape: Shape, hasOwnCache: boolean, problems: Problems): void {
  for (const { csi } of fuseVolumesOf(pod))
    for (const option of optionsIn(csi!.volumeAttributes!).filter((each) => DISCARDED.test(each))) {
      const remedy = `GKE's driver discards that option. Leave it out; for a cache, \`${CACHE_SIZE}N\` is enough.`;
      problems.warn('MOUNT_OPTION_IGNORED', option, remedy);
    }
  if (hasOwnCache) return;
  const { mib, isUnlimited, room } = cachesOf(pod, shape);
  const remedy = `Keep the caches to ${room} MiB, or add a volume named ${CACHE_VOLUME} with patchPod.`;
  if (isUnlimited)
    problems.warn(
      'CACHE_MAY_OVERFLOW',
      `${CACHE_SIZE}-1`,
      `The cache has no limit, and gets half of the host's memory. ${remedy}`,
    );
  else if (mib > room)
    problems.warn(
      'CACHE_MAY_OVERFLOW',
      `${mib} MiB of cache`,
      `That is over half of the host's memory, so it goes on the boot disk, and a pod that fills that is evicted. ${remedy}`,
    );
}
