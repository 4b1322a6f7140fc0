/** How a TPU is obtained: on demand, Spot, from a reservation or by flex-start. Every route reads this one model. */
import type { IResolvable } from 'cdktf';
import { CapacityType } from '../contract/capacity-type';
import { flag, objectOf, type Readers } from '../validation/readers';
import { duration, resourceLink } from '../validation/values';
import type { TpuProps, TpuTimeouts } from './tpu-props';

/** Capacity that is queued for and then runs undisturbed for a limited time. */
export interface FlexStart {
  /**
   * How long the TPU runs once it has started, up to `7d`.
   * @default '7d'
   */
  readonly maxRunDuration?: string;
}

/** The capacity props, which have the same names on every construct. */
export interface CapacityProps {
  readonly spot?: boolean | IResolvable;
  readonly reservationName?: string;
  readonly flexStart?: FlexStart;
}

export interface Capacity {
  /** Undefined when a token decides it. */
  readonly type?: CapacityType;
  readonly reservationName?: string;
  /** For flex-start, if the user gave one. */
  readonly maxRunDuration?: string;
}

export const CAPACITY_PROPS = ['spot', 'reservationName', 'flexStart'] as const;
export const DEFAULT_FLEX_START_DURATION = '604800s';

export const capacityFields: Readers<CapacityProps> = {
  spot: flag,
  reservationName: resourceLink,
  flexStart: objectOf<FlexStart>({ maxRunDuration: duration }),
};

export function capacityOf({ spot, reservationName, flexStart }: CapacityProps): Capacity {
  if (flexStart) return { type: CapacityType.FLEX_START, maxRunDuration: flexStart.maxRunDuration };
  if (spot) return { type: spot === true ? CapacityType.SPOT : undefined, reservationName };
  return {
    type: reservationName === undefined ? CapacityType.ON_DEMAND : CapacityType.RESERVED,
    reservationName,
  };
}

/** The name `-`, alone or at the end of a path, stands for any reservation that matches. */
export const isAnyReservation = (reservation: string): boolean => /(^|\/)-$/.test(reservation);

/** A create may queue for a day. The provider's default timeouts, an hour at most, would end that wait early. */
export function timeoutsForCapacity({ timeouts }: TpuProps): TpuTimeouts {
  return { create: '24h', ...timeouts };
}
