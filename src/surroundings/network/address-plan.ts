/** Which addresses go where in a TpuNetwork. */
import type { ITpuNetwork } from '../../app/interfaces';
import { mostAtOnce, type SliceGroup, times } from '../../app/inventory';
import type { Rule } from '../../app/stack-checks';
import { blocksOverlap, type CidrBlock, formatBlock, parseBlock } from '../../formats/cidr';
import { shortHash } from '../../formats/slug';
import { isKnown } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import type { TpuNetworkOptions } from './network-props';

const NODE_RANGES = ['10.64.0.0/10', '172.16.0.0/12'];
const NODE_PREFIX = 29;
const NODE_BLOCK_SIZE = 8;
const RESERVED_BY_GOOGLE = 4;

const blockOf = (cidr: string | undefined): CidrBlock | undefined =>
  isKnown(cidr) ? parseBlock(cidr) : undefined;

export function overlap(a: string | undefined, b: string | undefined): boolean {
  const [first, second] = [blockOf(a), blockOf(b)];
  return first !== undefined && second !== undefined && blocksOverlap(first, second);
}

export function checkRanges(
  { cidrBlock, nodeRange, extraNetworks = [] }: TpuNetworkOptions,
  problems: Problems,
): void {
  for (const [prop, range] of Object.entries({ cidrBlock, nodeRange })) {
    if ((blockOf(range)?.prefix ?? 0) > NODE_PREFIX)
      problems.at(prop).refuse('INVALID_CIDR', range, 'It is smaller than a /29. Widen it.');
  }
  if (overlap(cidrBlock, nodeRange)) {
    problems
      .at('nodeRange')
      .refuse('CIDR_OVERLAP', nodeRange, `It overlaps the subnet, ${cidrBlock}. Choose a range outside it.`);
  }
  const ranges = [cidrBlock];
  extraNetworks.forEach((extra, index) => {
    const taken = ranges.find((range) => overlap(range, extra.cidrBlock));
    const remedy = `It overlaps ${taken}, and a host's NICs need ranges apart. Give ${extra.node.path} a cidrBlock such as 10.${index + 1}.0.0/16.`;
    if (taken) problems.at('extraNetworks').at(index).refuse('CIDR_OVERLAP', extra.cidrBlock, remedy);
    ranges.push(extra.cidrBlock);
  });
}

/** Hashes the key to a /29. A collision is refused at synth: trying the next block could move an existing node. */
export function nodeBlockFor(key: string, { cidrBlock, nodeRange }: TpuNetworkOptions): string {
  const { first, size } = parseBlock(nodeRange ?? NODE_RANGES[overlap(NODE_RANGES[0], cidrBlock) ? 1 : 0])!;
  const index = parseInt(shortHash(key), 16) % (size / NODE_BLOCK_SIZE);
  return formatBlock({ first: first + index * NODE_BLOCK_SIZE, prefix: NODE_PREFIX });
}

export function subnetHasRoom(network: ITpuNetwork): Rule {
  return (review) => {
    const subnet = blockOf(network.cidrBlock);
    const isHere = (group: SliceGroup): boolean =>
      group.network === network || (group.network?.extraNetworks.includes(network) ?? false);
    const hosts = review.tpus
      .filter(({ kind }) => kind !== 'TpuNode')
      .reduce(
        (sum, tpu) =>
          sum + mostAtOnce(tpu, (group) => (isHere(group) && times(group.shape?.hosts, group.slices)) || 0),
        0,
      );
    if (!subnet || hosts <= subnet.size - RESERVED_BY_GOOGLE) return;
    const prefix = 32 - Math.ceil(Math.log2(hosts + RESERVED_BY_GOOGLE));
    const remedy = `It has room for ${subnet.size - RESERVED_BY_GOOGLE} hosts, and ${hosts} are placed in it. Make it a /${prefix} or wider.`;
    review.problemsOf(network).at('cidrBlock').warn('SUBNET_TOO_SMALL', network.cidrBlock, remedy);
  };
}
