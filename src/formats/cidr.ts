import { IPv4 } from 'ipaddr.js';

/** An IPv4 block as a range of integers. */
export interface CidrBlock {
  readonly first: number;
  readonly size: number;
  readonly prefix: number;
}

/** The block that holds the given address, which may lie inside it. */
export function parseBlock(cidr: string): CidrBlock | undefined {
  try {
    const [address, prefix] = IPv4.parseCIDR(cidr);
    // The library also reads 010.0.0.1 as octal, and 10.1 as an address.
    if (`${address}/${prefix}` !== cidr) return undefined;
    const size = 2 ** (32 - prefix);
    const value = address.octets.reduce((sum, octet) => sum * 256 + octet);
    return { first: value - (value % size), size, prefix };
  } catch {
    return undefined;
  }
}

export function formatBlock({ first, prefix }: Pick<CidrBlock, 'first' | 'prefix'>): string {
  return `${first >>> 24}.${(first >>> 16) & 255}.${(first >>> 8) & 255}.${first & 255}/${prefix}`;
}

export function blocksOverlap(a: CidrBlock, b: CidrBlock): boolean {
  return a.first < b.first + b.size && b.first < a.first + a.size;
}
