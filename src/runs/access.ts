/** The account of a run's hosts, and the grants that the run needs. */
import type { Construct } from 'constructs';
import type { ITpuIdentity } from '../app/interfaces';
import { StackChecks } from '../app/stack-checks';
import { warnIfBucketIsFar } from '../surroundings/identity/bucket-region';
import { TpuIdentity } from '../surroundings/identity/tpu-identity';
import { beforeSynth, dependOnShared } from '../terraform/dependencies';
import { known } from '../terraform/tokens';
import type { Carrier } from './carrier';
import type { TpuRunProps } from './run-props';

/** The project's default account is shared with its other VMs, so hosts that name none get one of their own. */
export function identityFor(
  run: Construct,
  props: TpuRunProps,
  { entry, host, resource }: Carrier,
): ITpuIdentity {
  const [{ placement, groups }] = entry.places;
  if (groups[0].identity) return groups[0].identity;
  const support = { provider: props.provider, project: known(placement.project) };
  const { email = 'default' } = host.serviceAccount ?? {};
  const identity =
    email === 'default'
      ? new TpuIdentity(run, 'Identity', support)
      : TpuIdentity.fromEmail(run, 'Identity', email, support);
  beforeSynth(run, () => dependOnShared(resource, identity));
  StackChecks.of(run).add((review) => warnIfBucketIsFar(review, props.bucket, entry, entry.places));
  return identity;
}

export function grantAccess(identity: ITpuIdentity, { bucket, secrets = {}, image }: TpuRunProps): void {
  bucket.grantReadWrite(identity);
  Object.values(secrets).forEach((secret) => identity.grantSecretAccess(secret));
  if (/^[a-z0-9-]+-docker\.pkg\.dev\/[^/]+\/[^/]+\//.test(known(image) ?? ''))
    identity.grantArtifactRegistryRead(image!);
}
