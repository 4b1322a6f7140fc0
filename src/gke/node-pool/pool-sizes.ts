/** How slices map to pools: single hosts share one pool, and each slice of several hosts has its own. */
import type { ContainerNodePoolConfig } from '@cdktf/provider-google/lib/container-node-pool';
import { labelOf } from '../../catalog/shapes';
import { checkMultislice } from '../../hardware/hardware-checks';
import type { MachineShape } from '../../tpu/machine-props';
import type { Problems } from '../../validation/problems';
import { MAX_POOLS, type PoolProps } from './node-pool-props';

type PoolSize = Pick<ContainerNodePoolConfig, 'nodeCount' | 'initialNodeCount' | 'autoscaling'>;

export interface Sizes {
  readonly pools: PoolSize[];
  /** How many slices there are when autoscaling is at its maximum. */
  readonly slices: number;
}

export function resolveSizes(props: PoolProps, shape: MachineShape, problems: Problems): Sizes {
  const { sliceCount = 1, flexStart } = props;
  if (sliceCount > 1) checkMultislice(shape, sliceCount, problems.at('sliceCount'));
  if (sliceCount > 1 && shape.hosts === 1) {
    const remedy = `GKE joins only slices of several hosts, and ${labelOf(shape)} is one. For that many separate hosts, set autoscaling: { minSlices: ${sliceCount}, maxSlices: ${sliceCount} }.`;
    problems.at('sliceCount').refuse('MULTISLICE_UNSUPPORTED', sliceCount, remedy);
  }
  const zones = props.zones?.length ?? 1;
  if (zones > 1) checkCanSpanZones(props, shape, problems.at('zones'));
  // GKE counts nodes for each zone, except in the total_ limits.
  if (!props.autoscaling && !flexStart)
    return { slices: sliceCount * zones, pools: Array(sliceCount).fill({ nodeCount: shape.hosts }) };

  const { minSlices = 0, maxSlices = props.sliceCount ?? zones } = props.autoscaling ?? {};
  const at = problems.at('autoscaling');
  if (maxSlices !== (props.sliceCount ?? maxSlices)) {
    at.at('maxSlices').refuse(
      'CONFLICTING_PROPS',
      maxSlices,
      `sliceCount is ${sliceCount}. Make them equal, or drop one.`,
    );
  }
  if (minSlices > maxSlices)
    at.at('minSlices').refuse('INVALID_VALUE', minSlices, `It exceeds maxSlices, ${maxSlices}. Raise that.`);
  if (flexStart && minSlices > 0)
    at.at('minSlices').refuse(
      'CONFLICTING_PROPS',
      minSlices,
      'Flex-start needs autoscaling from 0. Leave it out.',
    );
  if (shape.hosts > 1 && maxSlices > MAX_POOLS) {
    at.at('maxSlices').refuse(
      'INVALID_SLICE_COUNT',
      maxSlices,
      `Each slice is a pool. Ask for at most ${MAX_POOLS}.`,
    );
    return { slices: maxSlices, pools: [] };
  }
  if (flexStart && shape.hosts === 1 && maxSlices % zones !== 0) {
    const remedy = `Flex-start limits each zone alike. Make it a multiple of ${zones}, the number of zones.`;
    at.at('maxSlices').refuse('CONFLICTING_PROPS', maxSlices, remedy);
  }
  // The total_ limits are Google's form for single hosts, but the provider mishandles them with flex-start.
  const scaling = (min: number, max: number): PoolSize => ({
    initialNodeCount: Math.floor(min / zones),
    autoscaling: {
      locationPolicy: 'ANY',
      ...(shape.hosts === 1 && !flexStart
        ? { totalMinNodeCount: min, totalMaxNodeCount: max }
        : { minNodeCount: min, maxNodeCount: max / zones }),
    },
  });
  const pools =
    shape.hosts === 1
      ? [scaling(minSlices, maxSlices)]
      : Array.from({ length: maxSlices }, (_, index) =>
          scaling(index < minSlices ? shape.hosts : 0, shape.hosts),
        );
  return { slices: maxSlices, pools };
}

function checkCanSpanZones(
  { zones, reservationName }: PoolProps,
  shape: MachineShape,
  problems: Problems,
): void {
  if (shape.hosts > 1) {
    const remedy = `A pool of ${labelOf(shape)} is one slice, which lives in one zone. Set zone, or let a TpuComputeClass try several.`;
    problems.refuse('CONFLICTING_PROPS', zones, remedy);
  } else if (reservationName !== undefined) {
    problems.refuse('CONFLICTING_PROPS', zones, 'A reservation is in one zone. Name only that one.');
  }
}
