/** The kinds of `ITpuStorage`: any bucket, and the library's own classes that have a `_mounting`. */
import type { ITpuBucket, ITpuStorage } from '../../app/interfaces';
import type { Problems } from '../../validation/problems';
import { instance, type Reader } from '../../validation/readers';
import { bucketMounting } from './bucket-mounting';
import type { Mount, Mounting, VolumeMounting } from './mounting';

export const storage: Reader<ITpuStorage> = instance(
  (value) => 'grantRead' in value && ('bucketName' in value || '_mounting' in value),
  'a TpuBucket, a TpuFileSystem, a TpuDisk or a TpuClaim, or TpuBucket.fromName(...) for a bucket that exists',
);

export const mountingOf = (mounted: ITpuStorage): Mounting =>
  (mounted as { _mounting?: VolumeMounting })._mounting ?? bucketMounting(mounted as ITpuBucket);

/** Refuses the options that the kind of storage lacks. */
export function checkMountOptions(
  mounted: ITpuStorage,
  mount: Mount,
  driverOptions: readonly string[],
  problems: Problems,
): void {
  const mounting = mountingOf(mounted);
  if (mount.profile && driverOptions.some((each) => /(^-*|,)profile\b/.test(each)))
    problems
      .at('profile')
      .refuse('CONFLICTING_PROPS', mount.profile, "The driver's options have one too. Keep one of the two.");
  if (mounting.bucket) return;
  const { path } = mounted.node;
  if (mount.profile)
    problems
      .at('profile')
      .refuse('CONFLICTING_PROPS', mount.profile, `It tunes a bucket, and ${path} is none. Leave it out.`);
  if (mounting.isReadOnly && mount.readOnly === false)
    problems
      .at('readOnly')
      .refuse(
        'WRITABLE_DISK_SHARED',
        false,
        `${path} can only be read. Leave it out, or write to a TpuFileSystem.`,
      );
}
