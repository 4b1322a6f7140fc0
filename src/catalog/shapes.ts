import type { Route } from '../contract/route';
import type { Generation, Traits } from './generation';
import { GENERATIONS } from './generations';
import { chipsIn, cleanTopology, defaultTopology, isLegalTopology } from './topology';

/** One slice. What the catalogue cannot tell is undefined. */
export interface Shape {
  readonly traits?: Traits;
  /** Undefined when only a topology can ask for this shape. */
  readonly acceleratorType?: string;
  readonly topology?: string;
  readonly chips?: number;
  readonly hosts?: number;
  readonly machineType?: string;
  /** Set when fewer routes offer this shape than its generation. */
  readonly routes?: readonly Route[];
  /** Set for a variant machine type, which gets Google's default disk type and on GKE a workload policy. */
  readonly isVariant?: boolean;
  /** Whether the catalogue lists it, or `Accelerator.custom` describes it. */
  readonly listed: boolean;
}

const CHIPS_PER_HOST = 4;
const bare = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[\s_-]/g, '')
    .replace(/^tpu/, '');

const BY_PREFIX: ReadonlyMap<string, Generation> = new Map(
  GENERATIONS.flatMap((generation) =>
    generation.prefixes.map((prefix) => [bare(prefix), generation] as const),
  ),
);
const USUAL_MACHINES: ReadonlyMap<string, string> = new Map(
  GENERATIONS.flatMap(({ machineVariants = {} }) => Object.entries(machineVariants)),
);

/** The generation that a name, an accelerator type's prefix or a config type stands for. */
export const generationNamed = (typed: string): Generation | undefined => BY_PREFIX.get(bare(typed));

/** The usual machine type that a variant stands for, or else the same one. */
const usualMachine = (machineType: string): string => USUAL_MACHINES.get(machineType) ?? machineType;

export function generationOfMachine(given: string): Generation | undefined {
  const machineType = usualMachine(given);
  return GENERATIONS.find(
    ({ singleHostMachines, multiHostMachine }) =>
      machineType === multiHostMachine || Object.values(singleHostMachines).includes(machineType),
  );
}

/** A TPU machine type ends in its chips: `ct6e-standard-4t`. */
export function chipsOfMachine(machineType: string): number | undefined {
  return Number(/-(\d+)t(-|$)/.exec(machineType)?.[1]) || undefined;
}

export function typeOfSize(generation: Generation, chips: number): string {
  return `${generation.prefixes[0]}-${chips * generation.coresPerChip}`;
}

function hostsOf(generation: Generation, chips: number): number {
  return chips in generation.singleHostMachines ? 1 : Math.ceil(chips / CHIPS_PER_HOST);
}

/** The shape of a legal topology, on the generation's default machine type. */
export function shapeOfTopology(generation: Generation, topology: string): Shape {
  const chips = chipsIn(topology);
  const hosts = hostsOf(generation, chips);
  return {
    traits: generation,
    acceleratorType:
      defaultTopology(generation, chips) === topology ? typeOfSize(generation, chips) : undefined,
    topology,
    chips,
    hosts,
    machineType: hosts === 1 ? generation.singleHostMachines[chips] : generation.multiHostMachine,
    routes: topology.endsWith('_twisted') ? ['cloud-tpu'] : undefined,
    listed: true,
  };
}

/** The same slice built from the given machine type, or undefined if Google does not build it that way. */
export function onMachine(shape: Shape, machineType: string): Shape | undefined {
  if (shape.machineType === machineType) return shape;
  if (usualMachine(machineType) !== machineType) {
    const usual = onMachine(shape, usualMachine(machineType));
    return usual && { ...usual, machineType, isVariant: true };
  }
  const generation = generationOfMachine(machineType);
  const isTwoHostForm =
    generation?.twoHostRoutes &&
    generation === shape.traits &&
    machineType === generation.multiHostMachine &&
    shape.chips === 2 * CHIPS_PER_HOST;
  if (!isTwoHostForm) return undefined;
  return { ...shape, acceleratorType: undefined, hosts: 2, machineType, routes: generation.twoHostRoutes };
}

/** Reads an accelerator type in any spelling in use, or a machine type that is a whole slice. */
export function shapeOfType(typed: string): Shape {
  const name = typed
    .trim()
    .toLowerCase()
    .replace(/[\p{Pd}\u2212]/gu, '-');
  if (usualMachine(name) !== name) return onMachine(shapeOfType(usualMachine(name)), name)!;
  return shapeOfNamedTopology(name) ?? shapeOfSize(name);
}

/** xpk's spelling, such as `v6e-4x4`. */
function shapeOfNamedTopology(name: string): Shape | undefined {
  const [, prefix, sides] = /^(.*?[a-z\d])[\s_-]+(\d+\s*[x\xD7*].*)$/.exec(name) ?? [];
  const [generation, topology] = [prefix && generationNamed(prefix), sides && cleanTopology(sides)];
  return generation && topology && isLegalTopology(generation, topology)
    ? shapeOfTopology(generation, topology)
    : undefined;
}

function shapeOfSize(name: string): Shape {
  const machineGeneration = generationOfMachine(name);
  const [, prefix, suffix] = /^(.*?[^\s_-])[\s_-]+0*([1-9]\d{0,8})$/.exec(name) ?? [];
  const generation = prefix ? generationNamed(prefix) : machineGeneration;
  const chips = prefix ? generation && Number(suffix) / generation.coresPerChip : chipsOfMachine(name);
  const isOnlyPartOfSlice = machineGeneration && machineGeneration.singleHostMachines[chips!] !== name;
  if (!generation || !chips || isOnlyPartOfSlice) return { acceleratorType: name, listed: false };
  const topology = defaultTopology(generation, chips);
  if (topology) return shapeOfTopology(generation, topology);
  return {
    traits: generation,
    acceleratorType: typeOfSize(generation, chips),
    ...(Number.isInteger(chips) && { chips, hosts: hostsOf(generation, chips) }),
    listed: false,
  };
}

/** The shapes that Google's tables name, smallest first within a generation. */
export function listedShapes(): Shape[] {
  return GENERATIONS.flatMap((generation) =>
    generation.topologies
      .map((topology) => shapeOfTopology(generation, topology))
      .sort((a, b) => a.chips! - b.chips!),
  );
}

export function zonesOf({ traits, hosts }: Shape): string[] {
  const closed = hosts === 1 ? traits?.multiHostOnlyZones : traits?.singleHostOnlyZones;
  return (traits?.zones ?? []).filter((zone) => !closed?.includes(zone));
}

export function routesOf(shape: Shape): readonly Route[] {
  return shape.routes ?? shape.traits?.routes ?? [];
}

/** How messages and reports name a shape. */
export function labelOf({ acceleratorType, traits, machineType, topology }: Shape): string {
  return acceleratorType ?? [traits?.name ?? machineType, topology].filter(Boolean).join(' ');
}
