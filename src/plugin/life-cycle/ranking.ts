/** Which of a hunt's requests is the one to keep. A refresh and the hunt itself must agree on that. */
import type { Phase } from '../../tpu-api/status';

export interface Ranked {
  readonly phase: Phase;
  readonly hasDoneItsJob: boolean;
  /** Another ran while this one did not, as a look or the state has shown. */
  readonly isOutrun: boolean;
  readonly grantTime?: string;
  readonly isGivenUp: boolean;
}

const PROGRESS = ['running', 'provisioning', 'done', 'queued', 'creating', 'ending', 'ended', 'deleting'];

const progressOf = ({ phase, hasDoneItsJob }: Ranked): number =>
  PROGRESS.indexOf(hasDoneItsJob ? 'done' : phase);
const timeOf = ({ grantTime }: Ranked): number =>
  grantTime ? Date.parse(grantTime) : Number.MAX_SAFE_INTEGER;

/** The one that has come furthest. Of several grants it is the one that was seen to run first, or else the first granted. */
export function bestOf<T extends Ranked>(all: readonly T[]): T | undefined {
  return all
    .filter(({ isGivenUp }) => !isGivenUp)
    .toSorted(
      (a, b) =>
        progressOf(a) - progressOf(b) || Number(a.isOutrun) - Number(b.isOutrun) || timeOf(a) - timeOf(b),
    )[0];
}
