/** Google's resource names. A short name is left alone when the part that would complete it is unknown. */

export function withoutApiHost(link: string): string {
  return link.replace(/^(https:)?\/\/[^/]+\/(?:[^/]+\/)*?(?=projects\/)/, '');
}

export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The id that follows a collection's name in a path, such as the project after `projects`. */
export function segmentAfter(collection: string, path = ''): string | undefined {
  if (!path.includes('/')) return undefined;
  return new RegExp(`(?:^|/)${collection}/([^/]+)`).exec(path)?.[1];
}

/** Whether a file's path is the folder, or in it. */
export const isBelow = (path: string, folder: string): boolean =>
  `${path}/`.startsWith(folder.replace(/\/*$/, '/'));

export function regionOfZone(zone: string): string {
  return zone.replace(/-[^-]*$/, '');
}

function fullPath(link: string, project: string | undefined, collection: string | undefined): string {
  const path = withoutApiHost(link);
  if (project === undefined || path.startsWith('projects/')) return path;
  if (path.includes('/')) return `projects/${project}/${path}`;
  return collection === undefined ? path : `projects/${project}/${collection}/${path}`;
}

export function networkPath(network: string, project?: string): string {
  return fullPath(network, project, 'global/networks');
}

/** A short subnetwork name belongs to its network's project, which on a Shared VPC is the host. */
export function subnetworkPath(
  subnetwork: string,
  network?: string,
  project?: string,
  region?: string,
): string {
  return fullPath(
    subnetwork,
    segmentAfter('projects', network) ?? project,
    region && `regions/${region}/subnetworks`,
  );
}

export function diskPath(disk: string, project?: string, zone?: string): string {
  return fullPath(disk, project, zone && `zones/${zone}/disks`);
}

/** The Cloud TPU API says `locations` where Compute Engine, which holds the reservation, says `zones`. */
export function reservationPath(reservation: string, project: string, zone: string): string {
  const path = withoutApiHost(reservation).replace('/zones/', '/locations/');
  return /^(projects|folders|organizations)\//.test(path)
    ? path
    : `projects/${project}/locations/${zone}/reservations/${path}`;
}

/** The Terraform address of a resource, from that of one of its copies. */
export const withoutInstanceKey = (address: string): string => address.replace(/\[.*/s, '');

/** The name under which a host has one of its data disks. */
export const dataDiskName = (index: number): string => `persistent-disk-${index + 1}`;

/** A metric names its project by id, and a project's number says nothing about that. */
export const projectIdOf = (project: string | undefined): string | undefined =>
  /^\d+$/.test(project ?? '') ? undefined : project;
