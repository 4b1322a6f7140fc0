import { durationSeconds, durationText } from '../../formats/duration';
import { integer, knownAtSynth, objectOf, plainFlag, type Reader, refine } from '../../validation/readers';
import { duration, durationOrNone } from '../../validation/values';

/** How an edit replaces a service's copies, and how a copy stops. */
export interface Rollout {
  /**
   * The further copies that an edit starts before it stops any, so that none is missing. The pool must have slices for them.
   * @default - 0: one copy stops before its successor starts
   */
  readonly surge?: number;
  /**
   * How long a stopping copy gets no new requests before SIGTERM, so that it can end its answers. `0s` is no wait.
   * @default '30s'
   */
  readonly drainFor?: string;
  /**
   * How long a deploy waits for every copy to be ready. After that it fails, and puts the previous version back.
   * @default - a deploy does not wait
   */
  readonly waitUntilReady?: string;
  /**
   * Lets a drain or an upgrade of nodes take only one copy at a time. Set it to false if you have a budget of your own.
   * @default true
   */
  readonly disruptionBudget?: boolean;
}

/** How patient the checks of a service's copy are. */
export interface Probes {
  /**
   * How long a copy may take to load and compile, before it is restarted.
   * @default '1h'
   */
  readonly startupFor?: string;
  /**
   * How long one check waits for its answer.
   * @default '10s'
   */
  readonly timeout?: string;
  /**
   * Restarts a copy that was ready, and has then failed its checks for about this long.
   * @default - it only stops getting requests; for a `VllmService`, 5m
   */
  readonly restartAfter?: string;
}

/** Kubernetes counts in whole seconds. */
export const secondsIn = (period: string): number => Math.ceil(durationSeconds(period)!);

export const periodUpTo = (most: number, reader = duration): Reader<string> =>
  refine(knownAtSynth(reader), (period, problems) =>
    secondsIn(period) <= most
      ? period
      : problems.refuse(
          'INVALID_DURATION',
          durationText(secondsIn(period)),
          `Keep it to ${durationText(most)}.`,
        ),
  );

export const DAY = 86_400;

export const rollout = objectOf<Rollout>(
  {
    surge: knownAtSynth(integer(0, 100_000)),
    drainFor: periodUpTo(DAY, durationOrNone),
    waitUntilReady: periodUpTo(7 * DAY),
    disruptionBudget: plainFlag,
  },
  { misplacedProps: { maxSurge: 'Use surge.', maxUnavailable: 'It is 0 with a surge, and otherwise 1.' } },
);

export const probes = objectOf<Probes>(
  { startupFor: periodUpTo(7 * DAY), timeout: periodUpTo(3600), restartAfter: periodUpTo(DAY) },
  { misplacedProps: { path: 'Use readinessPath, beside probes.' } },
);
