/** The zones, capacity types and hardware in which a TPU may be asked for, best first. Without capacity options there is one. */
import type { AttemptRecord, CapacityOption, Hardware } from '../../contract/attempt-record';
import { CAPACITY_NAMES, CapacityType } from '../../contract/capacity-type';
import type { TpuModel } from '../../contract/state';
import { checkSegment } from '../../tpu-api/resource-name';
import { hardwareOf, isSameHardware } from '../resources/hardware';
import { withBothShapeForms } from '../resources/meaning';
import type { ResourceType } from '../resources/resource-type';
import { secondsOf } from './action';

export interface Candidate<M> {
  readonly zone: string;
  readonly capacityType: CapacityType;
  readonly hardware?: Hardware;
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
    const terms = { capacityType: type.capacityType(asked), hardware: hardwareOf(type, asked), option };
    return zones.map((zone) => ({ zone, ...terms, values: { ...asked, zone }, round, waitMs }));
  });
}

/** The zone and capacity type of a resource without capacity options. */
function onlyCandidate<M extends TpuModel>(type: ResourceType<M>, values: M): Candidate<M> {
  const zone = checkSegment('zone', values.zone);
  const hardware = hardwareOf(type, values);
  return { zone, capacityType: type.capacityType(values), hardware, values, round: 0, waitMs: Infinity };
}

/** The candidate that a request serves. The options may name its place more than once, so its own round comes first. */
export function candidateFor<M>(
  { zone, capacityType, hardware, round }: AttemptRecord,
  all: readonly Candidate<M>[],
): Candidate<M> | undefined {
  const places = all.filter(
    (each) =>
      each.zone === zone &&
      each.capacityType === capacityType &&
      (!hardware || !each.hardware || isSameHardware(each.hardware, hardware)),
  );
  return places.find((each) => each.round === round) ?? places[0];
}

/** Whether a request may be left in this candidate's queue once the deploy is over. */
export function mayStayQueued<M>(candidate: Candidate<M>, all: readonly Candidate<M>[]): boolean {
  return (
    candidate.waitMs === Infinity && !all.some((each) => each !== candidate && each.round === candidate.round)
  );
}

export type Place = Pick<AttemptRecord, 'capacityType' | 'option'> & { readonly zone: string };

/** It names the hardware only where an option does. */
export function describePlace({ zone, capacityType, option = {} }: Place): string {
  if (!capacityType) return zone;
  const hardware = withBothShapeForms(option).acceleratorType ?? option.runtimeVersion;
  return `${zone} (${CAPACITY_NAMES[capacityType]}${hardware ? `, ${hardware}` : ''})`;
}
