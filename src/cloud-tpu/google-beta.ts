/** What google-beta's generated TPU resources lack, in fields and in behaviour. */
import { argument, locationFlags } from '../common/gcloud';
import type { TpuProps } from '../common/props';
import type { Placement } from '../core/placement';
import { plainFlag } from '../core/readers';
import type { Site } from '../core/site';
import { known } from '../core/tokens';

/** The provider forgets a TPU that outlasts its own 20 minutes. */
export const BETA_CREATE_TIMEOUT = '1h';

/** Refuses each of the named props that is set. `false` asks for nothing. */
export function refuseOnBeta<T extends object>(
  props: T | undefined,
  lost: readonly (keyof T & string)[],
  site: Site,
): void {
  for (const key of lost) {
    if (props?.[key] === undefined || props[key] === false) continue;
    const remedy =
      'google-beta has no field for it, so it would be lost. Remove it, or use TpuApiProvider, which carries it.';
    site.at(key).refuse('PROVIDER_CANNOT_CARRY', props[key], remedy);
  }
}

export function checkBetaProtection({ deletionProtection }: TpuProps, site: Site): void {
  if (deletionProtection !== undefined) plainFlag(deletionProtection, site.at('deletionProtection'));
}

export function deleteCommand(
  group: 'tpu-vm' | 'queued-resources',
  name: string,
  placement: Placement,
): string {
  const at = { project: known(placement.project), zone: known(placement.zone) };
  return `gcloud compute tpus ${group} delete ${argument(known(name) ?? 'NAME')}${locationFlags(at)}`;
}

export function warnOfMissedPreemption(command: string, site: Site): void {
  const cause = 'google-beta plans no change when a TPU has been preempted or has failed.';
  site.warn(
    'BETA_MISSES_PREEMPTION',
    undefined,
    `${cause} Run \`${command}\` and deploy again, or use TpuApiProvider.`,
  );
}
