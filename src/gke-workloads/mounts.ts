/** Storage as folders in a workload's pods. */
import { posix } from 'node:path';
import { bucket, type ITpuBucket, type ITpuStorage } from '../app/interfaces';
import { manifestText } from '../gke/kubernetes/text';
import { folder, profile } from '../surroundings/startup/step-options';
import type { MountProfile } from '../surroundings/storage/fuse';
import { checkMountOptions, mountingOf, storage } from '../surroundings/storage/kinds';
import type { BucketMounting } from '../surroundings/storage/mounting';
import type { Problems } from '../validation/problems';
import { listOf, objectOf, plainFlag, type Readers, refine, word } from '../validation/readers';

/** Where and how a pod mounts storage. */
export interface PodMountOptions {
  /** The absolute path of the folder in the pod. */
  readonly mountPath: string;
  /**
   * Mounts the storage read-only, and grants no more than that.
   * @default - false, but a `TpuDisk` is always read-only
   */
  readonly readOnly?: boolean;
  /**
   * Mounts only this folder of the storage.
   * @default - all of it
   */
  readonly folder?: string;
  /**
   * Google's settings of a bucket for a kind of work. A read-only mount then never sees a later change of a file.
   * @default - none
   */
  readonly profile?: MountProfile;
  /**
   * Options of the storage's driver. For a bucket that is Cloud Storage FUSE, as in `file-cache:max-size-mb:8192`, and a
   * file cache gets a volume.
   * @default - for a bucket `implicit-dirs`, and what lets hosts rename folders and see each other's changes
   */
  readonly mountOptions?: string[];
}

/** A bucket as a folder in each pod. */
export interface BucketMount extends PodMountOptions {
  /** The bucket. The workload's identity is granted what the mount needs. */
  readonly bucket: ITpuBucket;
}

/** Storage as a folder in each pod. */
export interface StorageMount extends PodMountOptions {
  /** A bucket, a `TpuFileSystem`, a `TpuDisk` or a `TpuClaim`. The driver and the grants that it needs follow. */
  readonly storage: ITpuStorage;
}

interface MountProps {
  readonly mounts?: BucketMount[];
  readonly volumes?: StorageMount[];
}

export const SHARED_MEMORY = '/dev/shm';

const mountPath = refine(word, (value, problems) => {
  const path = posix.normalize(value).replace(/(?<=.)\/$/, '');
  return /^\/[^:]+$/.test(path) && path !== SHARED_MEMORY && manifestText(path, problems) !== undefined
    ? path
    : problems.refuse(
        'INVALID_VALUE',
        value,
        `Pass an absolute path with no colon, other than / and ${SHARED_MEMORY}.`,
      );
});

const mountFields: Readers<PodMountOptions> = {
  mountPath,
  readOnly: plainFlag,
  profile,
  folder: refine(folder, (path, problems) =>
    path.includes(',')
      ? problems.refuse(
          'INVALID_VALUE',
          path,
          "GKE's driver splits its options at commas. Mount the folder above it.",
        )
      : manifestText(path, problems),
  ),
  mountOptions: listOf(refine(word, (option) => option.replace(/^--/, ''))),
};

const [BUCKET, PATH] = ["new TpuBucket(this, 'checkpoints')", "'/checkpoints'"];

export const mountsFields: Readers<MountProps> = {
  mounts: listOf(
    objectOf<BucketMount>({ bucket, ...mountFields }, { required: { bucket: BUCKET, mountPath: PATH } }),
  ),
  volumes: listOf(
    objectOf<StorageMount>({ storage, ...mountFields }, { required: { storage: BUCKET, mountPath: PATH } }),
  ),
};

/** All that a workload mounts, by either prop. */
export const mountsOf = ({ mounts = [], volumes = [] }: MountProps): StorageMount[] => [
  ...mounts.map(({ bucket, ...options }) => ({ ...options, storage: bucket })),
  ...volumes,
];

export const bucketMountsOf = (props: MountProps): (StorageMount & { readonly mounting: BucketMounting })[] =>
  mountsOf(props).flatMap((mount) => {
    const mounting = mountingOf(mount.storage);
    return mounting.bucket ? { ...mount, mounting } : [];
  });

export function isReadOnly({ storage, readOnly = false }: StorageMount): boolean {
  const mounting = mountingOf(storage);
  return readOnly || (!mounting.bucket && mounting.isReadOnly === true);
}

/** The prop that a problem with the mounts as a whole names. */
export const mountsProp = ({ mounts, volumes }: MountProps): keyof MountProps =>
  volumes?.length && !mounts?.length ? 'volumes' : 'mounts';

export function checkMounts(props: MountProps, root: Problems): void {
  const taken = new Map<string, string>();
  for (const prop of ['mounts', 'volumes'] as const)
    mountsOf({ [prop]: props[prop] }).forEach((mount, index) => {
      const { mountPath, folder, mountOptions = [] } = mount;
      const problems = root.at(prop).at(index);
      checkMountOptions(mount.storage, mount, mountOptions, problems);
      if (folder?.split('/').includes('..') && !mountingOf(mount.storage).bucket)
        problems
          .at('folder')
          .refuse('INVALID_VALUE', folder, 'Kubernetes refuses .. in it. Write the path out.');
      const other = taken.get(mountPath);
      if (other)
        problems.at('mountPath').refuse('CONFLICTING_PROPS', mountPath, `${other} is there too. Move one.`);
      else taken.set(mountPath, problems.prop);
      if (folder && mountOptions.some((option) => /(^|,)only-dir[=:]/.test(option)))
        problems
          .at('folder')
          .refuse('CONFLICTING_PROPS', folder, 'mountOptions has only-dir too. Keep one of the two.');
    });
}
