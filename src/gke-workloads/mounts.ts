/** Storage as folders in a workload's pods. */
import { posix } from 'node:path';
import { bucket, type ITpuBucket, type ITpuStorage } from '../app/interfaces';
import { manifestText } from '../gke/kubernetes/text';
import { folder } from '../surroundings/startup/step-options';
import { storage } from '../surroundings/storage/kinds';
import type { Problems } from '../validation/problems';
import { listOf, objectOf, plainFlag, type Readers, refine, word } from '../validation/readers';

/** Where and how a pod mounts storage. */
export interface PodMountOptions {
  /** The absolute path of the folder in the pod. */
  readonly mountPath: string;
  /**
   * Mounts the storage read-only, and grants no more than that.
   * @default false
   */
  readonly readOnly?: boolean;
  /**
   * Mounts only this folder of the storage.
   * @default - all of it
   */
  readonly folder?: string;
  /**
   * Options of the storage's driver. For a bucket that is Cloud Storage FUSE, as in `file-cache:max-size-mb:8192`, and a
   * file cache gets a volume.
   * @default - `implicit-dirs`, and what lets hosts rename folders and see each other's changes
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
  /** The storage, such as a bucket. The workload's identity is granted what the mount needs. */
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

/** The prop that a problem with the mounts as a whole names. */
export const mountsProp = ({ mounts, volumes }: MountProps): keyof MountProps =>
  volumes?.length && !mounts?.length ? 'volumes' : 'mounts';

export function checkMounts(props: MountProps, root: Problems): void {
  const taken = new Map<string, string>();
  for (const prop of ['mounts', 'volumes'] as const)
    props[prop]?.forEach(({ mountPath, folder, mountOptions = [] }, index) => {
      const problems = root.at(prop).at(index);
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
