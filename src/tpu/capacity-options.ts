import { type ITpuNetwork, network } from '../app/interfaces';
import { atMostOne, listOf, notEmpty, objectOf, plainFlag, type Reader, refine } from '../validation/readers';
import { duration, zone } from '../validation/values';
import { CAPACITY_PROPS, capacityFields, type FlexStart } from './capacity';

/** One place and kind of capacity that a TPU may be had from. Set at most one of `spot`, `reservationName` and `flexStart`. */
export interface CapacityOption {
  /**
   * Asks for Spot capacity, which Google may take back at any time.
   * @default - on demand
   */
  readonly spot?: boolean;
  /**
   * Draws on a reservation, given by its name or path.
   * @default - on demand
   */
  readonly reservationName?: string;
  /**
   * Asks for flex-start capacity.
   * @default - on demand
   */
  readonly flexStart?: FlexStart;
  /**
   * Where to ask, in order.
   * @default - the construct's zone
   */
  readonly zones?: string[];
  /**
   * Asks all of `zones` at once, keeps the first grant and withdraws the rest. Only a `QueuedResource` can.
   * @default - false: one zone at a time
   */
  readonly race?: boolean;
  /**
   * How long one request may queue before it is withdrawn for the next, such as `20m`.
   * @default - 10 minutes, and the very last request stays queued; on a compute class, as long as GKE likes
   */
  readonly waitFor?: string;
  /**
   * The network for these zones, since a subnet belongs to one region.
   * @default - the node's own
   */
  readonly network?: ITpuNetwork;
}

export const zones = refine(
  refine(listOf(zone), (list) => [...new Set(list)]),
  notEmpty('Name at least one zone, or leave it out.'),
);

const capacityOption = refine(
  objectOf<CapacityOption>(
    {
      ...capacityFields,
      spot: plainFlag,
      zones,
      race: plainFlag,
      waitFor: duration,
      network,
    },
    {
      misplacedProps: {
        zone: "Use zones: ['us-east5-a'].",
        acceleratorType: 'Every option is for the same shape.',
      },
    },
  ),
  (option, problems) => atMostOne(option, CAPACITY_PROPS, problems),
);

export const capacityOptions: Reader<CapacityOption[]> = refine(
  listOf(capacityOption),
  notEmpty('List at least one option, or leave the prop out. {} stands for on demand.'),
);

/** The advice of a construct that cannot try one place after another. */
export const CANNOT_HUNT = {
  capacityOptions:
    'This route asks in one place. Use QueuedResource, TpuVm or TpuFleet, or on GKE a TpuComputeClass.',
};
