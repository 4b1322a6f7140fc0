/** Which of Google's quotas a TPU spends. A quota whose name is not known for certain is left out, and not guessed. */
import { generationNamed, generationOfMachine, type Shape } from '../../catalog/shapes';
import { CapacityType } from '../../contract/capacity-type';

export interface Metric {
  readonly name: string;
  /** Its `tpu_family` dimension, where one metric serves several generations. */
  readonly family?: string;
  /** What it counts, such as `Spot v6e cores`. */
  readonly unit: string;
}

/** What some hardware takes of a quota. */
export interface Use {
  readonly metric: Metric;
  readonly amount: number;
  /** What it spends in a project that has none of `metric`. */
  readonly fallback?: Metric;
}

/** For a single host, and for several. Spot and flex-start have the same names with `-preemptible`. */
const CLOUD_TPU: Partial<Record<string, [single?: string, several?: string]>> = {
  v2: ['tpu-v2s'],
  v3: ['tpu-v3s', 'tpu-v3s-pod'],
  v4: ['tpu-v4s-pod', 'tpu-v4s-pod'],
  v5e: ['tpu-v5s-litepod-serving', 'tpu-v5s-litepod'],
  v5p: ['tpu-v5p', 'tpu-v5p'],
  v6e: ['tpu-v6e', 'tpu-v6e'],
};

const BY_FAMILY = 'tpus_per_tpu_family';
/** By the start of the machine type. GKE spends the same quotas. */
const COMPUTE: Partial<Record<string, { standard: string; family?: string; preemptible?: string }>> = {
  ct3: { standard: BY_FAMILY, family: 'CT3' },
  ct3p: { standard: BY_FAMILY, family: 'CT3P' },
  ct5lp: { standard: 'tpu_lite_podslice_v5', preemptible: 'preemptible_tpu_lite_podslice_v5' },
  ct5p: { standard: 'tpu_v5p', preemptible: 'preemptible_tpu_v5p' },
  ct6e: { standard: BY_FAMILY, family: 'CT6E', preemptible: 'preemptible_tpu_v6e' },
  tpu7x: { standard: BY_FAMILY, family: 'tpu7x', preemptible: 'preemptible_tpu7x' },
};

/** The Cloud TPU API counts cores, which are the number in an accelerator type. */
export function useOfSlice({ traits, chips, hosts }: Shape, capacityType: CapacityType): Use | undefined {
  const name = CLOUD_TPU[traits?.name ?? '']?.[hosts === 1 ? 0 : 1];
  if (!name || !chips) return undefined;
  const generation = generationNamed(traits!.name)!;
  const isPreemptible = capacityType !== CapacityType.ON_DEMAND;
  return {
    metric: {
      name: `tpu.googleapis.com/${name}${isPreemptible ? '-preemptible' : ''}`,
      unit: `${isPreemptible ? 'preemptible' : 'on-demand'} ${generation.name} cores`,
    },
    amount: chips * generation.coresPerChip,
  };
}

/** Compute Engine counts chips. */
export function useOfMachines(
  machineType: string,
  chips: number,
  capacityType: CapacityType,
): Use | undefined {
  const names = COMPUTE[machineType.split('-')[0]];
  if (!names) return undefined;
  const metric = (name: string, kind: string, family?: string): Metric => ({
    name: `compute.googleapis.com/${name}`,
    family,
    unit: `${kind} ${generationOfMachine(machineType)?.name ?? machineType} chips`,
  });
  const standard = metric(names.standard, 'on-demand', names.family);
  if (capacityType === CapacityType.ON_DEMAND) return { metric: standard, amount: chips };
  const fallback = capacityType === CapacityType.FLEX_START ? standard : undefined;
  return names.preemptible
    ? { metric: metric(names.preemptible, 'preemptible'), amount: chips, fallback }
    : undefined;
}
