import type { ITpuBucket, ITpuIdentity } from '../../app/interfaces';
import type { Place, TpuEntry } from '../../app/inventory';
import type { Review, Rule } from '../../app/stack-checks';
import { isKnown, known } from '../../terraform/tokens';
import { isRegion } from '../../validation/values';

// Dual regions are not checked: transfer is free in their two regions, and a name such as NAM4 does not say which.
const MULTI_REGIONS = ['us', 'eu', 'asia'];

/** `places` are those of the TPU's from which it uses the bucket. */
export function warnIfBucketIsFar(
  review: Review,
  bucket: ITpuBucket,
  tpu: TpuEntry,
  places: readonly Place[],
): void {
  const location = known(bucket.location)?.toLowerCase();
  if (!location || !(isRegion(location) || MULTI_REGIONS.includes(location))) return;
  const region = places
    .map(({ placement }) => placement.region)
    .find((each) => isKnown(each) && each !== location);
  if (region === undefined) return;
  const cause = `The bucket ${bucket.node.path} is in ${location} and the TPU ${tpu.places.length > 1 ? 'may be ' : ''}in ${region}, so transfer is billed.`;
  review
    .problemsOf(tpu.construct)
    .warn('BUCKET_IN_OTHER_REGION', location, `${cause} Use a bucket in ${region}.`);
}

export function bucketIsNear(identity: ITpuIdentity, bucket: ITpuBucket): Rule {
  return (review) => {
    for (const tpu of known(bucket.location) ? review.ownTpus : []) {
      const granted = tpu.places.filter(({ groups }) => groups.some((group) => group.identity === identity));
      warnIfBucketIsFar(review, bucket, tpu, granted);
    }
  };
}
