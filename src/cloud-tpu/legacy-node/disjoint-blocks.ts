import type { ComputeNetwork } from '@cdktf/provider-google/lib/compute-network';
import type { ComputeSubnetwork } from '@cdktf/provider-google/lib/compute-subnetwork';
import { TerraformResource } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { Review, Rule } from '../../app/stack-checks';
import { type CidrBlock, formatBlock, parseBlock } from '../../formats/cidr';
import { networkPath } from '../../formats/resource-paths';
import { googleProviderFor } from '../../terraform/providers';
import { referencedResource } from '../../terraform/references';
import { isKnown } from '../../terraform/tokens';

interface Range extends CidrBlock {
  readonly holder: IConstruct;
  readonly isNode: boolean;
}

/** A node's /29 may overlap neither another node's nor a subnetwork of its network, anywhere in the app. */
export const disjointBlocks: Rule = (review) => {
  const byNetwork = new Map<string, Range[]>();
  const add = (network: string, cidr: string | undefined, holder: IConstruct, isNode: boolean): void => {
    const block = isKnown(cidr) ? parseBlock(cidr) : undefined;
    if (!block) return;
    if (!byNetwork.has(network)) byNetwork.set(network, []);
    byNetwork.get(network)!.push({ holder, isNode, ...block });
  };

  for (const { nodeBlock, places, construct } of review.tpus) {
    if (nodeBlock)
      add(networkKey(nodeBlock.network, places[0].placement.project), nodeBlock.cidr, construct, true);
  }
  for (const subnet of review.constructs.filter(isSubnetwork)) {
    const secondary = Array.isArray(subnet.secondaryIpRangeInput) ? subnet.secondaryIpRangeInput : [];
    for (const cidr of [subnet.ipCidrRangeInput, ...secondary.map((range) => range.ipCidrRange)]) {
      add(networkKey(subnet.networkInput, projectOf(subnet)), cidr, subnet, false);
    }
  }
  byNetwork.forEach((ranges) => reportOverlaps(ranges, review));
};

// CIDR blocks nest or are disjoint, so in sorted order each one need only be compared with the widest before it.
function reportOverlaps(ranges: Range[], review: Review): void {
  let outer: Range | undefined;
  for (const range of ranges.sort((a, b) => a.first - b.first || b.size - a.size)) {
    if (!outer || range.first >= outer.first + outer.size) {
      outer = range;
      continue;
    }
    for (const [node, other] of [
      [range, outer],
      [outer, range],
    ]) {
      if (!node.isNode) continue;
      const remedy = `It overlaps ${formatBlock(other)} of ${other.holder.node.path}, in the same network. Set cidrBlock to a free /29.`;
      review.problemsOf(node.holder).at('cidrBlock').refuse('CIDR_OVERLAP', formatBlock(node), remedy);
    }
  }
}

function isSubnetwork(construct: IConstruct): construct is ComputeSubnetwork {
  return (
    TerraformResource.isTerraformResource(construct) &&
    construct.terraformResourceType === 'google_compute_subnetwork'
  );
}

function projectOf(resource: ComputeNetwork | ComputeSubnetwork): string | undefined {
  return resource.projectInput ?? googleProviderFor(resource, resource.provider)?.project;
}

/** A key that is equal for a network's name, path, self link and any attribute of its resource. */
function networkKey(network = 'default', project = ''): string {
  if (isKnown(network)) return networkPath(network, project);
  const resource = referencedResource(network, 'google_compute_network') as ComputeNetwork | undefined;
  return resource?.nameInput ? networkPath(resource.nameInput, projectOf(resource) ?? '') : network;
}
