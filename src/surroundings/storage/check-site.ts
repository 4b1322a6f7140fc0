/** Holds a file system, a disk or a claim against the TPUs that mount it. */
import type { ITpuNetwork, ITpuStorage } from '../../app/interfaces';
import { mostAtOnce, type SliceGroup, times, type TpuEntry } from '../../app/inventory';
import { generationNamed } from '../../catalog/shapes';
import { lastSegment, regionOfZone } from '../../formats/resource-paths';
import { isKnown, known } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { isRegion } from '../../validation/values';
import { mountingOf } from './kinds';
import type { Site } from './mounting';

/** `isOnDefaultNetwork` says that hosts without a `network` are on the project's default one. */
export function checkSite(
  storage: ITpuStorage,
  tpu: TpuEntry,
  problems: Problems,
  isOnDefaultNetwork = false,
): void {
  const mounting = mountingOf(storage);
  if (mounting.bucket) return;
  const { site } = mounting;
  const { path } = storage.node;
  const groups = tpu.places.flatMap((place) => place.groups);
  checkZones(path, site, tpu, problems);
  checkGenerations(path, site, groups, problems);
  const { network, hostLimit } = site;
  const stranger = network && groups.find((group) => isApart(network, group.network, isOnDefaultNetwork));
  if (stranger) {
    const own = stranger.network?.node.path ?? 'the default network';
    const remedy = `It is on ${network.node.path} and the TPU on ${own}, so the mount would hang. Give both the same network.`;
    problems.refuse('NETWORK_MISMATCH', path, remedy);
  }
  const hosts = mostAtOnce(
    { ...tpu, runsOn: undefined },
    ({ shape, slices }) => times(shape?.hosts, slices) ?? 0,
  );
  if (hostLimit && hosts > hostLimit.most)
    problems.refuse(
      hostLimit.most === 1 ? 'WRITABLE_DISK_SHARED' : 'LIMIT_EXCEEDED',
      path,
      `Up to ${hosts} hosts would mount it. ${hostLimit.advice}`,
    );
}

function checkZones(path: string, { location, diskType }: Site, tpu: TpuEntry, problems: Problems): void {
  if (!isKnown(location)) return;
  const isAway = (zone: string | undefined): zone is string =>
    zone !== undefined && (isRegion(location) ? regionOfZone(zone) : zone) !== location;
  const zones = tpu.places.map(({ placement }) => known(placement.zone));
  const away = [...new Set(zones.filter(isAway))];
  if (away.length === 0) return;
  const cause = `It is in ${location}, and the TPU ${zones.length > 1 ? 'may be ' : ''}in ${away.join(' or ')}`;
  // GKE keeps a pod to the zone of its disk.
  if (diskType && (!tpu.runsOn || zones.every(isAway)))
    problems.refuse('DISK_IN_OTHER_ZONE', path, `${cause}. Use a copy of it in the TPU's zone.`);
  else {
    const effect = diskType
      ? 'where no pod can use it'
      : 'where reads are slower and their transfer is billed';
    problems.warn('STORAGE_IN_OTHER_ZONE', path, `${cause}, ${effect}. Put both in one zone.`);
  }
}

function checkGenerations(path: string, { diskType }: Site, groups: SliceGroup[], problems: Problems): void {
  if (!diskType) return;
  for (const name of new Set(groups.flatMap(({ shape }) => shape?.generation ?? []))) {
    const offered = generationNamed(name)?.diskTypes;
    if (!offered || offered.includes(diskType)) continue;
    const remedy =
      diskType === 'hyperdisk-ml' ? 'Use a bucket or a TpuFileSystem.' : `Give it type: '${offered[0]}'.`;
    problems.refuse(
      'DISK_TYPE_UNSUPPORTED',
      path,
      `It is ${diskType}, which ${name} cannot attach. ${remedy}`,
    );
  }
}

/** False where only Terraform can tell. */
function isApart(own: ITpuNetwork, theirs: ITpuNetwork | undefined, isOnDefaultNetwork: boolean): boolean {
  const isCreated = (network: ITpuNetwork): boolean => 'resource' in network;
  if (!theirs)
    return (
      isOnDefaultNetwork && (isCreated(own) || lastSegment(known(own.networkId) ?? 'default') !== 'default')
    );
  return [theirs, ...theirs.extraNetworks].every((other) => {
    if (other.networkId === own.networkId) return false;
    if (isCreated(own) && isCreated(other)) return true;
    // A network that exists may be one that another stack of the app creates.
    const [first, second] = [own, other].map((each) =>
      known(isCreated(each) ? each.workerTag : lastSegment(each.networkId)),
    );
    return first !== undefined && second !== undefined && first !== second;
  });
}
