import { GONE } from '../../contract/state';
import type { Entry } from '../stack/state';

export interface Result {
  readonly event: 'replaced' | 'unfinished' | 'failed';
  readonly message: string;
}

/** What an apply did for one TPU, told from its entry before and after. `error` is what the apply failed with. */
export function resultOf(before: Entry, after: Entry | undefined, wasCutShort: boolean, error = ''): Result {
  if (!after) return { event: 'failed', message: `Something else has taken it out of the state. ${error}` };
  const { name, zone, state, pending, createTime, stateReason: reason } = after.attributes;
  const now = `${name} is ${state} in ${zone}.`;
  const isAnother = before.attributes.pending || createTime !== before.attributes.createTime;
  if (isAnother && !pending) return { event: 'replaced', message: now };
  if (pending && createTime && state !== GONE)
    return { event: 'unfinished', message: `${now} It keeps its place.` };
  if (wasCutShort) return { event: 'unfinished', message: 'It is still to be asked for.' };
  return { event: 'failed', message: (state === GONE && reason) || error || now };
}
