/** What lets a mounted bucket serve as one folder of all hosts. gcsfuse's own defaults depend on the machine type. */

/** The most objects in a folder that is renamed, as Orbax does to commit a checkpoint. On most TPUs the default is none. */
export const RENAME_DIR_LIMIT = 200_000;

/** How long a host may miss another's change. On the larger TPUs the default is for ever. */
export const METADATA_TTL_SECONDS = { writable: 0, readOnly: 60 };

/** The size of a file cache that is tuned but given none, without which gcsfuse would have no cache or refuse to start. */
export const USUAL_CACHE_MIB = 16_384;

/** The settings that Cloud Storage FUSE has for a kind of work. */
export enum MountProfile {
  /** Reading a large dataset. */
  TRAINING = 'TRAINING',
  /** Loading weights. */
  SERVING = 'SERVING',
  /** Writing and restoring checkpoints. */
  CHECKPOINTS = 'CHECKPOINTS',
}

export const FUSE_PROFILES: Readonly<Record<MountProfile, string>> = {
  TRAINING: 'aiml-training',
  SERVING: 'aiml-serving',
  CHECKPOINTS: 'aiml-checkpointing',
};

export const FUSE_DRIVER = 'gcsfuse.csi.storage.gke.io';

// "0" lifts the limits of the driver's sidecar, which are too small for a checkpoint.
export const FUSE_ANNOTATIONS = {
  'gke-gcsfuse/volumes': 'true',
  'gke-gcsfuse/cpu-limit': '0',
  'gke-gcsfuse/memory-limit': '0',
  'gke-gcsfuse/ephemeral-storage-limit': '0',
};
