/** When GKE may upgrade a cluster, which recreates its nodes and so restarts every job. */
import type { ContainerClusterMaintenancePolicy } from '@cdktf/provider-google/lib/container-cluster';
import { durationSeconds } from '../../formats/duration';
import { didYouMean } from '../../formats/suggestions';
import { isKnown } from '../../terraform/tokens';
import { rfc1035Name } from '../../validation/names';
import type { Problems } from '../../validation/problems';
import {
  choice,
  knownAtSynth,
  listOf,
  notEmpty,
  objectOf,
  type Reader,
  refine,
  word,
} from '../../validation/readers';
import { duration, time } from '../../validation/values';

/** The hours in which GKE may upgrade the cluster and its nodes. */
export interface MaintenanceWindow {
  /** The time of day at which it opens, in UTC, such as `03:00`. */
  readonly startTime: string;
  /**
   * How long the window stays open, from `4h` to `24h`.
   * @default '4h'
   */
  readonly duration?: string;
  /**
   * The days on which it opens, in UTC, such as `['Saturday', 'Sunday']`.
   * @default - every day
   */
  readonly days?: string[];
}

/** A time in which GKE holds upgrades back, such as that of a training run. */
export interface MaintenanceExclusion {
  /** When the exclusion begins, such as `2030-01-31T09:00:00Z`. */
  readonly startTime: string;
  /** When the exclusion ends. GKE takes no time after the end of support of the cluster's minor version. */
  readonly endTime: string;
  /**
   * `NO_MINOR_OR_NODE_UPGRADES`, `NO_UPGRADES`, or `NO_MINOR_UPGRADES`, under which nodes are still recreated for patches.
   * @default 'NO_MINOR_OR_NODE_UPGRADES'
   */
  readonly scope?: string;
  /**
   * The exclusion's name in GKE.
   * @default - `exclusion-1`, `exclusion-2` and so on
   */
  readonly name?: string;
}

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const HOUR = 3600;
const MOST_EXCLUSIONS = 20;
const MOST_WITHOUT_UPGRADES = 3;

const day = refine(
  knownAtSynth(word),
  (value, problems) =>
    DAYS.find((each) => value.length > 1 && each.toLowerCase().startsWith(value.toLowerCase())) ??
    problems.refuse('INVALID_VALUE', value, didYouMean(value, DAYS)),
);

const timeOfDay = refine(knownAtSynth(word), (value, problems) => {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)(?::00)? ?(?:Z|UTC|GMT)?$/i.exec(value) ?? [];
  if (hour) return `${hour.padStart(2, '0')}:${minute}`;
  return problems.refuse('INVALID_TIME', value, 'Write a time of day in UTC, from 00:00 to 23:59.');
});

export const maintenanceWindow = objectOf<MaintenanceWindow>(
  {
    startTime: timeOfDay,
    duration: refine(knownAtSynth(duration), (value, problems) =>
      durationSeconds(value)! >= 4 * HOUR && durationSeconds(value)! <= 24 * HOUR
        ? value
        : problems.refuse(
            'INVALID_DURATION',
            value,
            'GKE counts only a window of 4h or more, and one opens each day. Pass 4h to 24h.',
          ),
    ),
    days: refine(listOf(day), notEmpty('Name at least one day, or leave it out.')),
  },
  { required: { startTime: "'03:00'" } },
);

// GKE answers without the fraction, and the provider would see a change at every deploy.
const instant = refine(time, (value) => value.replace(/\.\d+Z$/, 'Z'));

const exclusion = refine(
  objectOf<MaintenanceExclusion>(
    {
      startTime: instant,
      endTime: instant,
      scope: choice(['NO_MINOR_OR_NODE_UPGRADES', 'NO_UPGRADES', 'NO_MINOR_UPGRADES']),
      name: rfc1035Name(63),
    },
    { required: { startTime: "'2030-01-01T00:00:00Z'", endTime: "'2030-03-01T00:00:00Z'" } },
  ),
  (value, problems) => {
    const { startTime, endTime } = value;
    if (isKnown(startTime) && isKnown(endTime) && endTime <= startTime)
      problems.at('endTime').refuse('INVALID_TIME', endTime, `It must be after startTime, ${startTime}.`);
    else if (isKnown(endTime) && Date.parse(endTime) < Date.now())
      problems
        .at('endTime')
        .warn(
          'TIME_IN_THE_PAST',
          endTime,
          'It holds no upgrade back any more. Move it, or remove the exclusion.',
        );
    return value;
  },
);

const nameOf = ({ name }: MaintenanceExclusion, index: number): string => name ?? `exclusion-${index + 1}`;

function checkTogether(all: MaintenanceExclusion[], problems: Problems): MaintenanceExclusion[] {
  const names = all.map(nameOf);
  names.forEach((name, index) => {
    if (names.indexOf(name) < index)
      problems.at(index).at('name').refuse('DUPLICATE_NAME', name, 'Another exclusion has it. Rename one.');
  });
  if (all.filter(({ scope }) => scope === 'NO_UPGRADES').length > MOST_WITHOUT_UPGRADES)
    problems.refuse(
      'INVALID_VALUE',
      all,
      `GKE takes ${MOST_WITHOUT_UPGRADES} with the scope NO_UPGRADES. Give the others another.`,
    );
  return all;
}

export const maintenanceExclusions: Reader<MaintenanceExclusion[]> = refine(
  listOf(exclusion, MOST_EXCLUSIONS),
  checkTogether,
);

/** The provider takes no exclusion without a window. */
const ANY_TIME: MaintenanceWindow = { startTime: '00:00', duration: '24h' };

export function maintenancePolicy(
  window: MaintenanceWindow | undefined,
  exclusions: MaintenanceExclusion[] = [],
): ContainerClusterMaintenancePolicy | undefined {
  if (!window && exclusions.length === 0) return undefined;
  const { startTime, duration = '4h', days = DAYS } = window ?? ANY_TIME;
  // The date only anchors the recurrence.
  const start = Date.parse(`2024-01-01T${startTime}:00Z`);
  const text = (milliseconds: number): string => new Date(milliseconds).toISOString().replace(/\.\d+/, '');
  const byDay = DAYS.filter((each) => days.includes(each)).map((each) => each.slice(0, 2).toUpperCase());
  return {
    recurringWindow: {
      startTime: text(start),
      endTime: text(start + durationSeconds(duration)! * 1000),
      recurrence: `FREQ=WEEKLY;BYDAY=${byDay.join(',')}`,
    },
    maintenanceExclusion: exclusions.map((each, index) => ({
      exclusionName: nameOf(each, index),
      startTime: each.startTime,
      endTime: each.endTime,
      exclusionOptions: { scope: each.scope ?? 'NO_MINOR_OR_NODE_UPGRADES' },
    })),
  };
}
