import type { Rule } from '../../app/stack-checks';
import { parseBlock } from '../../formats/cidr';
import { known } from '../../terraform/tokens';
import type { AnyCluster } from '../common/cluster-details';
import { nodesAmong } from '../common/tpu-nodes';
import { DEFAULT_MAX_PODS, systemPoolSize } from './cluster-config';
import type { TpuClusterProps } from './cluster-props';

const GKES_OWN_RANGE = 2 ** 18;

/** GKE gives a node the smallest block that holds twice its pods. */
const blockFor = (pods: number): number => 2 ** Math.ceil(Math.log2(2 * pods));

export function podRangeHasRoom(cluster: AnyCluster, props: TpuClusterProps): Rule {
  return (review) => {
    const { podCidrBlock, podRangeName, defaultMaxPodsPerNode = DEFAULT_MAX_PODS } = props;
    const size = podCidrBlock === undefined ? GKES_OWN_RANGE : parseBlock(podCidrBlock)?.size;
    if (podRangeName !== undefined || size === undefined) return;
    const taken = (nodes = 0, pods = defaultMaxPodsPerNode): number => nodes * blockFor(known(pods) ?? 8);
    const needed = nodesAmong(review.tpus)
      .filter(({ nodes }) => nodes.cluster === cluster)
      .reduce(
        (sum, { nodes, slices }) => sum + taken(nodes.shape.hosts * slices, nodes.maxPodsPerNode),
        taken(systemPoolSize(props.systemPool).min),
      );
    if (needed <= size) return;
    const prefix = 32 - Math.ceil(Math.log2(needed));
    const remedy = `The range has ${size} addresses, and the nodes take ${needed}. Lower the pools' maxPodsPerNode, or create the cluster with a /${prefix}.`;
    review.problemsOf(cluster).at('podCidrBlock').warn('POD_RANGE_TOO_SMALL', podCidrBlock, remedy);
  };
}
