/** The zones and capacity types in which a TPU may be asked for, best first. Without capacity options there is one. */
import type { AttemptRecord, CapacityOption } from '../../contract/attempt-record';
import { CAPACITY_NAMES, CapacityType } from '../../contract/capacity-type';
import type { TpuModel } from '../../contract/state';
import { checkSegment } from '../../tpu-api/resource-name';
import type { ResourceType } from '../resources/resource-type';
import { secondsOf } from './action';

export interface Candidate<M> {
  readonly zone: string;
  readonly capacityType: CapacityType;
  readonly option?: CapacityOption;
  /** What to ask for there. */
  readonly values: M;
  /** The candidates of one round are asked at once. */
  readonly round: number;
  /** How long its request may queue. */
  readonly waitMs: number;
}

const DEFAULT_WAIT_MS = 600_000;

export function candidatesOf<M extends TpuModel>(
  type: ResourceType<M>,
  values: M,
  defaultZone: string | undefined,
): Candidate<M>[] {
  if (!values.capacityOptions) return [onlyCandidate(type, values)];
  const rounds = values.capacityOptions.flatMap((option) => {
    const zones = [...new Set(option.zones ?? [defaultZone])].map((zone) => checkSegment('zone', zone));
    return (option.race ? [zones] : zones.map((zone) => [zone])).map((each) => ({ option, zones: each }));
  });
  return rounds.flatMap(({ option, zones }, round) => {
    const byDefault = round === rounds.length - 1 ? Infinity : DEFAULT_WAIT_MS;
    const waitMs = option.waitFor === undefined ? byDefault : secondsOf('waitFor', option.waitFor) * 1000;
    const asked = type.withOption(values, option);
    const capacityType = type.capacityType(asked);
    return zones.map((zone) => ({ zone, capacityType, option, values: { ...asked, zone }, round, waitMs }));
  });
}

/** The zone and capacity type of a resource without capacity options. */
function onlyCandidate<M extends TpuModel>(type: ResourceType<M>, values: M): Candidate<M> {
  const zone = checkSegment('zone', values.zone);
  return { zone, capacityType: type.capacityType(values), values, round: 0, waitMs: Infinity };
}

/** The candidate that a request serves. The options may name its place more than once, so its own round comes first. */
export function candidateFor<M>(
  { zone, capacityType, round }: AttemptRecord,
  all: readonly Candidate<M>[],
): Candidate<M> | undefined {
  const places = all.filter((each) => each.zone === zone && each.capacityType === capacityType);
  return places.find((each) => each.round === round) ?? places[0];
}

/** Whether a request may be left in this candidate's queue once the deploy is over. */
export function mayStayQueued<M>(candidate: Candidate<M>, all: readonly Candidate<M>[]): boolean {
  return (
    candidate.waitMs === Infinity && !all.some((each) => each !== candidate && each.round === candidate.round)
  );
}

export const describePlace = ({ zone, capacityType }: { zone: string; capacityType?: string }): string =>
  capacityType ? `${zone} (${CAPACITY_NAMES[capacityType]})` : zone;
