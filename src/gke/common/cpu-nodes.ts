/** What a cluster's own CPU pool and an added one have alike. */
import { chipsOfMachine } from '../../catalog/shapes';
import { sortedSet } from '../../formats/objects';
import { isKnown } from '../../terraform/tokens';
import { zones } from '../../tpu/capacity-options';
import type { Problems } from '../../validation/problems';
import { integer, knownAtSynth, lowerCaseWord, type Readers, refine } from '../../validation/readers';
import { regionOf, zoneOf } from './locate';

interface CpuNodes {
  readonly machineType?: string;
  readonly minNodes?: number;
  readonly maxNodes?: number;
  readonly zones?: string[];
}

export const cpuNodeFields = (fewest: number): Readers<CpuNodes> => ({
  machineType: lowerCaseWord,
  minNodes: knownAtSynth(integer(fewest, 1000)),
  maxNodes: knownAtSynth(integer(1, 1000)),
  zones: refine(zones, sortedSet),
});

/** GKE spreads a regional cluster's pool over three zones, unless it is told. */
export const zoneCount = (own: string[] | undefined, location: string): number =>
  own?.length ?? (zoneOf(location) ? 1 : 3);

export function checkCpuNodes(
  { machineType, minNodes, maxNodes, zones }: CpuNodes,
  location: string | undefined,
  problems: Problems,
): void {
  if (isKnown(machineType) && chipsOfMachine(machineType)) {
    const remedy =
      'Only pods that take its TPUs can run there. Use a CPU machine type, such as e2-standard-4.';
    problems.at('machineType').refuse('INVALID_VALUE', machineType, remedy);
  }
  if (minNodes && maxNodes && minNodes > maxNodes)
    problems
      .at('minNodes')
      .refuse('INVALID_VALUE', minNodes, `It exceeds maxNodes, ${maxNodes}. Raise that.`);
  const elsewhere = zones?.find(
    (zone) => isKnown(zone) && isKnown(location) && regionOf(zone) !== regionOf(location),
  );
  if (elsewhere)
    problems
      .at('zones')
      .refuse('REGION_MISMATCH', elsewhere, `The cluster is in ${location}. Choose a zone in its region.`);
}
