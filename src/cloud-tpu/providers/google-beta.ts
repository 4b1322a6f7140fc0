/** What google-beta's generated TPU resources lack, in fields and in behaviour. */
import type { TerraformResource } from 'cdktf';
import type { Placement } from '../../app/placement';
import { isBundled } from '../../contract/resource-types';
import { known } from '../../terraform/tokens';
import { argument, locationFlags } from '../../tpu/gcloud-commands';
import type { TpuConstruct } from '../../tpu/tpu-construct';
import type { TpuProps } from '../../tpu/tpu-props';
import { TpuValidationError } from '../../validation/problem';
import type { Problems } from '../../validation/problems';
import { plainFlag } from '../../validation/readers';

/** google-beta's default is 20 minutes, after which it leaves a TPU that is still being created out of the state. */
export const BETA_CREATE_TIMEOUT = '1h';

/** Refuses each of the named props that is set. `false` counts as unset. */
export function refuseOnBeta<T extends object>(
  props: T | undefined,
  lost: readonly (keyof T & string)[],
  problems: Problems,
): void {
  for (const key of lost) {
    if (props?.[key] !== undefined && props[key] !== false) refuseAsLost(props[key], problems.at(key));
  }
}

export function refuseAsLost(value: unknown, problems: Problems): void {
  const remedy =
    'google-beta has no field for it, so it would be lost. Remove it, or use TpuApiProvider, which carries it.';
  problems.refuse('PROVIDER_CANNOT_CARRY', value, remedy);
}

export function checkBetaProtection({ deletionProtection }: TpuProps, problems: Problems): void {
  if (deletionProtection !== undefined) plainFlag(deletionProtection, problems.at('deletionProtection'));
}

export function deleteCommand(
  group: 'tpu-vm' | 'queued-resources',
  name: string,
  placement: Placement,
): string {
  const at = { project: known(placement.project), zone: known(placement.zone) };
  return `gcloud compute tpus ${group} delete ${argument(known(name) ?? 'NAME')}${locationFlags(at)}`;
}

export function warnOfMissedPreemption(command: string, problems: Problems): void {
  const cause = 'google-beta plans no change when a TPU has been preempted or has failed.';
  problems.warn(
    'BETA_MISSES_PREEMPTION',
    undefined,
    `${cause} Run \`${command}\` and deploy again, or use TpuApiProvider.`,
  );
}

/** The construct's resource, for an attribute that only the bundled provider has. On google-beta it throws. */
export function bundledResourceFor({ resource, node }: TpuConstruct, prop: string): TerraformResource {
  if (isBundled(resource.terraformResourceType)) return resource;
  const message = `google-beta does not report ${prop}. Use TpuApiProvider, which does.`;
  throw new TpuValidationError([{ code: 'PROVIDER_CANNOT_CARRY', path: node.path, prop, message }]);
}
