import { times } from '../app/inventory';
import { GENERATIONS } from '../catalog/generations';
import {
  generationNamed,
  labelOf,
  listedShapes,
  routesOf,
  type Shape,
  shapeOfType,
  zonesOf,
} from '../catalog/shapes';
import type { Route } from '../contract/route';
import { didYouMean } from '../formats/suggestions';
import { isKnown } from '../terraform/tokens';
import { readArgument, readArguments } from '../validation/read-arguments';
import { knownAtSynth, lowerCaseWord, type Reader, word } from '../validation/readers';
import { type CustomAcceleratorProps, customShape } from './custom-accelerator';
import { shapeInGeneration, shapeOfMachine, topology as topologyReader } from './shape-readers';

/** A way to get TPUs from Google. */
export enum TpuRoute {
  /** `TpuVm`, `TpuFleet` and `QueuedResource`. */
  CLOUD_TPU_API = 'CLOUD_TPU_API',
  /** `TpuSlice`. */
  COMPUTE_ENGINE = 'COMPUTE_ENGINE',
  /** `TpuNodePool`. */
  GKE = 'GKE',
}

const ROUTES: Record<Route, TpuRoute> = {
  'cloud-tpu': TpuRoute.CLOUD_TPU_API,
  compute: TpuRoute.COMPUTE_ENGINE,
  gke: TpuRoute.GKE,
};

const name = knownAtSynth(lowerCaseWord);
const knownTopology = knownAtSynth(topologyReader);

/**
 * The hardware of one slice. What cannot be told, as for a type newer than the library, is undefined.
 * @example
 * new TpuVm(this, 'dev', { acceleratorType: Accelerator.fromTopology('v6e', '2x2') });
 */
export class Accelerator {
  /**
   * Reads an accelerator type, such as `v6e-16`, `v5e-8` or `Trillium-4`, or a single-host machine type.
   * Any string is accepted; see `listed`.
   */
  public static of(acceleratorType: string): Accelerator {
    const typed = readArgument('Accelerator.of', 'acceleratorType', acceleratorType, word);
    return new Accelerator(isKnown(typed) ? shapeOfType(typed) : { acceleratorType: typed, listed: false });
  }

  /** The slice of a generation, such as `v5p`, with a topology, such as `4x4x8`. */
  public static fromTopology(generation: string, topology: string): Accelerator {
    return Accelerator.read('fromTopology', (_, problems) => {
      const typed = name(generation, problems.at('generation'));
      const wanted = knownTopology(topology, problems.at('topology'));
      const found = typed && generationNamed(typed);
      if (typed && !found) {
        const guess = didYouMean(
          typed,
          GENERATIONS.map((each) => each.name),
        );
        problems
          .at('generation')
          .refuse('INVALID_VALUE', typed, `${guess} For newer hardware use Accelerator.custom.`);
      }
      return found && wanted ? shapeInGeneration(found, wanted, problems.at('topology')) : undefined;
    });
  }

  /** The slice made of a machine type, such as `ct6e-standard-4t`. Without a topology it is one host. */
  public static fromMachineType(machineType: string, topology?: string): Accelerator {
    return Accelerator.read('fromMachineType', (_, problems) => {
      const machine = name(machineType, problems.at('machineType'));
      const wanted = topology === undefined ? undefined : knownTopology(topology, problems.at('topology'));
      return problems.refused ? undefined : shapeOfMachine(machine!, wanted, problems);
    });
  }

  /** Describes hardware that is newer than the library, so that checks, reports and budgets work with it. */
  public static custom(props: CustomAcceleratorProps): Accelerator {
    return Accelerator.read('custom', (_, problems) => customShape(props, problems));
  }

  /** Every shape that Google's tables name. Three-dimensional generations allow more. */
  public static all(): Accelerator[] {
    return listedShapes().map((shape) => new Accelerator(shape));
  }

  /** @internal */
  public static _ofShape(shape: Shape): Accelerator {
    return new Accelerator(shape);
  }

  private static read(method: string, reader: Reader<Shape>): Accelerator {
    return new Accelerator(readArguments(`Accelerator.${method}`, undefined, reader));
  }

  /** Google's spelling, such as `v5litepod-16`. Undefined for a shape that only a topology can ask for. */
  public readonly acceleratorType?: string;
  /** `v2`, `v3`, `v4`, `v5e`, `v5p`, `v6e` or `tpu7x`. */
  public readonly generation?: string;
  /** Chips in the slice. A type's suffix counts cores, of which some chips have two. */
  public readonly chips?: number;
  /** VMs in the slice. */
  public readonly hosts?: number;
  /** Chips in each VM. */
  public readonly chipsPerHost?: number;
  /** Chips per side, such as `4x4`. */
  public readonly topology?: string;
  /** The machine type of each VM on Compute Engine and GKE. */
  public readonly machineType?: string;
  /** High-bandwidth memory of the whole slice, in GiB. */
  public readonly hbmGib?: number;
  /** Peak bfloat16 TFLOPs of the whole slice. */
  public readonly peakBf16Tflops?: number;
  /** The zones that Google lists for it. */
  public readonly zones: string[];
  /** The routes that Google documents for it. */
  public readonly routes: TpuRoute[];
  /** The runtime that the Cloud TPU API is sent when `runtimeVersion` is left out. */
  public readonly defaultRuntimeVersion?: string;
  /** False for a shape that is neither in the catalogue nor described by `Accelerator.custom`. */
  public readonly listed: boolean;
  /** @internal */
  public readonly _shape!: Shape;

  private constructor(shape: Shape) {
    const { traits, chips, hosts } = shape;
    this.acceleratorType = shape.acceleratorType;
    this.generation = traits?.name;
    this.chips = chips;
    this.hosts = hosts;
    this.chipsPerHost = chips && hosts && Math.ceil(chips / hosts);
    this.topology = shape.topology;
    this.machineType = shape.machineType;
    this.hbmGib = times(chips, traits?.hbmGibPerChip);
    this.peakBf16Tflops = times(chips, traits?.peakBf16TflopsPerChip);
    this.zones = zonesOf(shape);
    this.routes = routesOf(shape).map((route) => ROUTES[route]);
    this.defaultRuntimeVersion = traits?.runtime;
    this.listed = shape.listed;
    Object.defineProperty(this, '_shape', { value: shape });
  }

  /** The accelerator type, or the generation and topology. */
  public toString(): string {
    return labelOf(this._shape);
  }
}

/** An `acceleratorType` prop. */
export const accelerator: Reader<Accelerator> = (value, problems) => {
  // Not `instanceof`, since it may come from another copy of the package.
  if ('_shape' in Object(value)) return value as Accelerator;
  const typed = word(value, problems);
  return typed === undefined ? undefined : Accelerator.of(typed);
};
