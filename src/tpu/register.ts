import { TerraformResource } from 'cdktf';
import type { IConstruct } from 'constructs';
import { type Candidate, entryOf, recordTpu, type SliceGroup, type TpuEntry } from '../app/inventory';
import type { Placement } from '../app/placement';
import { StackChecks } from '../app/stack-checks';
import type { Route } from '../catalog/generation';
import { labelOf, type Shape } from '../catalog/shapes';
import { CapacityType } from '../formats/capacity-type';
import { checkZone } from '../hardware/hardware-checks';
import { admit } from '../surroundings/network/network-base';
import { beforeSynth, dependOnShared } from '../terraform/dependencies';
import { skipTokenSearch } from '../terraform/fast-synth';
import type { Capacity } from './capacity';
import { uniqueAddresses, uniqueNames } from './uniqueness';

export interface ShapedGroup extends Omit<SliceGroup, 'shape' | 'capacity' | 'reservationName'> {
  readonly shape?: Shape;
  readonly capacity: Capacity;
}

export interface ShapedCandidate extends Omit<Candidate, 'groups'> {
  readonly groups: readonly ShapedGroup[];
  /** The prop that names the zone. */
  readonly prop: string;
}

interface Registration extends Omit<TpuEntry, 'candidates' | 'hunts'> {
  readonly placement: Placement;
}

/** Enters a finished TPU construct into the checks and reports that span constructs. `options` are its capacity options' places. */
export function registerTpu(
  route: Route,
  { placement, ...entry }: Registration,
  ownGroups: readonly ShapedGroup[],
  options?: readonly ShapedCandidate[],
): void {
  const { construct, resources } = entry;
  const candidates = options ?? [{ placement, groups: ownGroups, prop: 'zone' }];
  const summaries = candidates.map((candidate) => ({
    ...candidate,
    groups: candidate.groups.map(summarize),
  }));
  recordTpu({ ...entry, candidates: summaries, hunts: options !== undefined });

  construct.node.children.filter(TerraformResource.isTerraformResource).forEach(skipTokenSearch);

  const checks = StackChecks.of(construct);
  checks.add(uniqueNames);
  checks.add(uniqueAddresses);
  checks.add((review) => {
    for (const { placement, groups, prop } of candidates) {
      for (const { shape, capacity } of groups) {
        const flexStartOn = capacity.type === CapacityType.FLEX_START ? route : undefined;
        if (shape) checkZone(shape, placement.zone, flexStartOn, () => review.problemsOf(construct).at(prop));
      }
    }
  });

  const groups = candidates.flatMap((candidate) => candidate.groups);
  const surroundings = new Set(
    groups.flatMap(({ network, identity }) => [network ?? [], identity ?? []].flat()),
  );
  if (surroundings.size === 0) return;
  for (const { network, shape } of groups) {
    if (network)
      admit(network, route !== 'compute' ? route : shape?.hosts === 1 ? 'instance' : 'instance-group');
  }
  // The program may make grants after it has constructed the TPU, so the dependencies are added at synth.
  beforeSynth(construct, () => {
    for (const resource of resources) surroundings.forEach((each) => dependOnShared(resource, each));
  });
}

/** Gives a registered construct other places, for as many slices as it had. */
export function replaceCandidates(construct: IConstruct, options: readonly ShapedCandidate[]): void {
  const entry = entryOf(construct)!;
  const { slices } = entry.candidates[0].groups[0];
  const candidates = options.map((each) => ({
    ...each,
    groups: each.groups.map((group) => summarize({ ...group, slices })),
  }));
  recordTpu({ ...entry, candidates });
}

function summarize({ shape, capacity, ...rest }: ShapedGroup): SliceGroup {
  return {
    ...rest,
    capacity: capacity.type,
    reservationName: capacity.reservationName,
    shape: shape && {
      label: labelOf(shape),
      generation: shape.traits?.name,
      chips: shape.chips,
      hosts: shape.hosts,
    },
  };
}
