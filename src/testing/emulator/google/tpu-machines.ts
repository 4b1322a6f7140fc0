/** Google's rules for TPU machine types, on Compute Engine and GKE alike. */
import { check } from './service';

export function chipsOf(machineType: string): number | undefined {
  const chips = /^(?:ct\w+|tpu\w+)-\w+-(\d)t$/.exec(machineType)?.[1];
  return chips === undefined ? undefined : Number(chips);
}

export function hostsIn(topology: string, machineType: string): number {
  return topology.split('x').reduce((chips, side) => chips * Number(side), 1) / chipsOf(machineType)!;
}

export function checkSliceSize(size: number, topology: string, machineType: string): void {
  const hosts = hostsIn(topology, machineType);
  check(
    size === 0 || size === hosts,
    `A ${topology} slice of ${machineType} has ${hosts} hosts, not ${size}.`,
  );
}

export const takesOnlyHyperdisk = (machineType: string): boolean => /^(ct6e|tpu7x)-/.test(machineType);

export function checkDiskType(diskType: string, machineType: string): void {
  check(
    !takesOnlyHyperdisk(machineType) || diskType.includes('hyperdisk'),
    `${diskType} disk type cannot be used by ${machineType} machine type.`,
  );
}
