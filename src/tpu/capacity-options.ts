import { type ITpuNetwork, network } from '../app/interfaces';
import { accelerator, type Accelerator } from '../hardware/accelerator';
import {
  atMostOne,
  listOf,
  notEmpty,
  objectOf,
  plainFlag,
  type Reader,
  refine,
  word,
} from '../validation/readers';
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
  /**
   * Other hardware for this option, such as `v5e-32`. `grantedAcceleratorType` says what came. A compute class cannot.
   * @default - the construct's own
   */
  readonly acceleratorType?: string | Accelerator;
  /**
   * The software image for this option. A compute class cannot.
   * @default - the default of the option's `acceleratorType`, and without one the construct's runtime
   */
  readonly runtimeVersion?: string;
}

export const zones = refine(
  refine(listOf(zone), (list) => [...new Set(list)]),
  notEmpty('Name at least one zone, or leave it out.'),
);

const BY_TOPOLOGY = "Use acceleratorType: Accelerator.fromTopology('v5p', '4x4x8').";

const capacityOption = refine(
  objectOf<CapacityOption>(
    {
      ...capacityFields,
      spot: plainFlag,
      zones,
      race: plainFlag,
      waitFor: duration,
      network,
      acceleratorType: accelerator,
      runtimeVersion: word,
    },
    {
      misplacedProps: {
        zone: "Use zones: ['us-east5-a'].",
        acceleratorConfig: BY_TOPOLOGY,
        topology: BY_TOPOLOGY,
        machineType: 'acceleratorType also takes a single-host machine type.',
        sliceCount: 'Every option is for the same number of slices.',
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
