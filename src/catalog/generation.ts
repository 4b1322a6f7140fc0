import type { Route } from '../contract/route';

/** US dollars per chip and hour. */
interface Prices {
  readonly onDemand: Readonly<Record<string, number>>;
  /** Where a single host has its own rate. */
  readonly onDemandSingleHost?: Readonly<Record<string, number>>;
  readonly flexStart?: number;
  /** The list price of a calendar-mode reservation. */
  readonly reserved?: number;
}

/** What holds for every slice of a generation, whatever its size. */
export interface Traits {
  readonly name: string;
  /** The Cloud TPU API's `acceleratorConfig.type`. */
  readonly configType?: string;
  readonly hbmGibPerChip?: number;
  readonly peakBf16TflopsPerChip?: number;
  readonly routes: readonly Route[];
  /** Routes that Google does not document but that are known to work. */
  readonly undocumentedRoutes?: readonly Route[];
  readonly multislice: boolean;
  /** The default for `runtimeVersion`. Changing it replaces users' TPUs. */
  readonly runtime?: string;
  readonly zones?: readonly string[];
  /** Where only single hosts, or only larger slices, are offered. */
  readonly singleHostOnlyZones?: readonly string[];
  readonly multiHostOnlyZones?: readonly string[];
  /** The routes that offer flex-start, each with its zones where Google lists any. */
  readonly flexStart?: Readonly<Partial<Record<Route, readonly string[]>>>;
  /** The first is the default for boot and data disks. */
  readonly diskTypes?: readonly string[];
  /** Compute Engine's boot image. Changing it replaces users' TPUs. */
  readonly bootImage?: string;
  readonly gkeAccelerator?: string;
  readonly gkeSingleHostAccelerator?: string;
  readonly gkeNeedsWorkloadPolicy?: boolean;
  /** The earliest version of GKE Standard that has it, and that for several hosts where it is later. */
  readonly gkeVersion?: string;
  readonly gkeMultiHostVersion?: string;
}

export interface Generation extends Traits {
  readonly configType: string;
  /** Google's prefix in an accelerator type, then the other spellings in use. */
  readonly prefixes: readonly string[];
  /** The number in an accelerator type counts cores, so this converts it to chips. */
  readonly coresPerChip: number;
  /** Matches the runtimes made for this generation alone. */
  readonly runtimePattern?: RegExp;
  /** The topologies that Google lists. The first for a chip count is what the accelerator type means. */
  readonly topologies: readonly string[];
  /** For a 3-D generation, which also takes any ascending multiples of 4: the most chips in a slice. */
  readonly maxCubeChips?: number;
  /** Machine types that are a whole slice, by their chips. */
  readonly singleHostMachines: Readonly<Record<number, string>>;
  /** The four-chip machine type that larger slices are made of. */
  readonly multiHostMachine?: string;
  /** Further machine types, each mapped to the standard machine type that has the same chips. */
  readonly machineVariants?: Readonly<Record<string, string>>;
  /** Where an eight-chip slice can also be had as two four-chip hosts. */
  readonly twoHostRoutes?: readonly Route[];
  /** Machine types that Compute Engine only starts with one thread per core. */
  readonly oneThreadMachines?: readonly string[];
  readonly prices: Prices;
  readonly sources: readonly string[];
}
