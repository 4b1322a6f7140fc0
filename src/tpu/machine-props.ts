/** Shape and capacity as Compute Engine and GKE take them. */
import { generationNamed, labelOf, type Shape } from '../catalog/shapes';
import { chipsIn } from '../catalog/topology';
import type { Route } from '../contract/route';
import { accelerator, type Accelerator } from '../hardware/accelerator';
import { checkDiskType, checkFlexStart, checkRouteOffers, refuseUnknown } from '../hardware/hardware-checks';
import {
  shapeInGeneration,
  shapeOfMachine,
  topology,
  unlistedMachineShape,
  withMachine,
} from '../hardware/shape-readers';
import { isKnown } from '../terraform/tokens';
import type { Problems } from '../validation/problems';
import {
  atMostOne,
  knownAtSynth,
  lowerCaseWord,
  objectOf,
  plainFlag,
  type Readers,
  word,
} from '../validation/readers';
import { resourceLink } from '../validation/values';
import { CAPACITY_PROPS, capacityFields, type FlexStart, isAnyReservation } from './capacity';
import { bootDiskFields, type ComputeBootDiskConfig } from './host-props';

/** The hardware and capacity of a slice. The shape and `spot` decide which resources exist, so they cannot be tokens. */
export interface MachineProps {
  /**
   * The slice, such as `v6e-16`. See `AcceleratorType`.
   * @default - what `machineType` and `topology` say
   */
  readonly acceleratorType?: string | Accelerator;
  /**
   * Chips per side, such as `4x4x8`.
   * @default - the accelerator type's usual one, or one host of `machineType`
   */
  readonly topology?: string;
  /**
   * The machine type of each host, such as `ct6e-standard-4t`.
   * @default - the accelerator type's
   */
  readonly machineType?: string;
  /**
   * Uses Spot capacity, which Google may take back at any time.
   * @default - on demand
   */
  readonly spot?: boolean;
  /**
   * A reservation's name, path or self link. `/reservationBlocks/…` may follow it.
   * @default - no reservation
   */
  readonly reservationName?: string;
  /**
   * Uses flex-start capacity.
   * @default - on demand
   */
  readonly flexStart?: FlexStart;
  /**
   * The boot disk of each host.
   * @default - 100 GB of the generation's disk type
   */
  readonly bootDiskConfig?: ComputeBootDiskConfig;
}

export const machineFields: Readers<MachineProps> = {
  acceleratorType: (value, problems) =>
    isKnown(value) ? accelerator(value, problems) : knownAtSynth(word)(value, problems),
  topology: knownAtSynth(topology),
  machineType: knownAtSynth(lowerCaseWord),
  ...capacityFields,
  spot: plainFlag,
  bootDiskConfig: objectOf<ComputeBootDiskConfig>({
    ...bootDiskFields,
    diskType: lowerCaseWord,
    sourceImage: resourceLink,
  }),
};

export interface MachineShape extends Shape {
  readonly machineType: string;
  readonly chips: number;
  readonly hosts: number;
}

export function resolveMachine(
  props: MachineProps,
  route: Route,
  problems: Problems,
): MachineShape | undefined {
  atMostOne(props, CAPACITY_PROPS, problems);
  checkReservationIsNamed(props.reservationName, problems);
  const isRefused = (): boolean =>
    ['acceleratorType', 'topology', 'machineType'].some((key) => problems.at(key).refused);
  const shape = isRefused() ? undefined : combine(props, problems);
  if (props.flexStart) checkFlexStart(shape, route, props.flexStart.maxRunDuration, problems.at('flexStart'));
  if (!shape) return undefined;
  const shapeProblems = problems.at(props.acceleratorType ? 'acceleratorType' : 'machineType');
  checkRouteOffers(shape, route, shapeProblems);
  checkDiskType(shape, props.bootDiskConfig?.diskType, problems.at('bootDiskConfig').at('diskType'));
  if (isRefused()) return undefined;
  if (shape.machineType && shape.hosts && (shape.hosts === 1 || shape.topology)) return shape as MachineShape;
  if (!shape.listed) return refuseUnknown(shape, 'add machineType and topology', shapeProblems);
  const remedy =
    'Its machine type and topology are not known. Add machineType and topology, or use Accelerator.custom.';
  return shapeProblems.refuse('MISSING_SHAPE', labelOf(shape), remedy);
}

export function checkReservationIsNamed(reservationName: string | undefined, problems: Problems): void {
  if (!isAnyReservation(reservationName ?? '')) return;
  const remedy = 'On this route TPUs draw only on a reservation that is named. Name it.';
  problems.at('reservationName').refuse('INVALID_VALUE', reservationName, remedy);
}

function combine(
  { acceleratorType, topology, machineType }: MachineProps,
  problems: Problems,
): Shape | undefined {
  const named = (acceleratorType as Accelerator | undefined)?._shape;
  if (!named) {
    if (machineType) return shapeOfMachine(machineType, topology, problems);
    return problems
      .at('acceleratorType')
      .refuse('MISSING_SHAPE', undefined, "Name the slice, as in 'v6e-16', or set machineType and topology.");
  }
  if (topology && named.chips && chipsIn(topology) !== named.chips) {
    const remedy = `It has ${chipsIn(topology)} chips, but ${labelOf(named)} has ${named.chips}. Change or drop topology.`;
    return problems.at('topology').refuse('SHAPE_MISMATCH', topology, remedy);
  }
  if (!named.machineType && machineType && !(named.listed && named.traits?.configType)) {
    const described = unlistedMachineShape(machineType, topology ?? named.topology, problems);
    return (
      described && {
        ...described,
        acceleratorType: named.acceleratorType,
        traits: named.traits,
        listed: named.listed,
      }
    );
  }
  const generation = named.traits?.configType && generationNamed(named.traits.name);
  const shape =
    !topology || topology === named.topology
      ? named
      : generation
        ? shapeInGeneration(generation, topology, problems.at('topology'))
        : { ...named, topology };
  return shape && machineType ? withMachine(shape, machineType, problems) : shape;
}

const BOOT_DISK_GB = 100;

export function bootDisk(
  { bootDiskConfig: config }: MachineProps,
  shape: Shape,
): { size: number; type?: string; kmsKey?: string } {
  return {
    size: config?.diskSizeGb ?? BOOT_DISK_GB,
    type: config?.diskType ?? (shape.isVariant ? undefined : shape.traits?.diskTypes?.[0]),
    kmsKey: config?.customerEncryptionKey?.kmsKeyName,
  };
}
