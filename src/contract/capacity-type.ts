/** How a TPU is obtained, which decides its price. */
export enum CapacityType {
  ON_DEMAND = 'ON_DEMAND',
  /** Spot or preemptible. */
  SPOT = 'SPOT',
  FLEX_START = 'FLEX_START',
  RESERVED = 'RESERVED',
}

/** Each type as a message names it. */
export const CAPACITY_NAMES: Record<string, string> = {
  [CapacityType.ON_DEMAND]: 'on demand',
  [CapacityType.SPOT]: 'Spot',
  [CapacityType.FLEX_START]: 'flex-start',
  [CapacityType.RESERVED]: 'reserved',
};
