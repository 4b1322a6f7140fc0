/** What lets a mounted bucket serve as one folder of all hosts. gcsfuse's own defaults depend on the machine type. */
import type { ITpuBucket } from '../../app/interfaces';

/** The most objects in a folder that is renamed, as Orbax does to commit a checkpoint. On most TPUs the default is none. */
export const RENAME_DIR_LIMIT = 200_000;

/** How long a host may miss another's change. On the larger TPUs the default is for ever. */
export const METADATA_TTL_SECONDS = { writable: 0, readOnly: 60 };

/** The size of a file cache that is tuned but given none, without which gcsfuse would have no cache or refuse to start. */
export const USUAL_CACHE_MIB = 16_384;

/** It does nothing for a bucket that exists. */
export function noteWritableMount(bucket: ITpuBucket): void {
  (bucket as { _expectRenames?(): void })._expectRenames?.();
}
