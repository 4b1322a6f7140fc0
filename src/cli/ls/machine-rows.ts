/** The rows of Compute Engine and GKE. A host counts once: in its pool, or else in its slice, or else by itself. */
import {
  chipsOfMachine,
  generationOfMachine,
  type Shape,
  shapeOfTopology,
  shapeOfType,
} from '../../catalog/shapes';
import { chipsIn, defaultTopology } from '../../catalog/topology';
import { CapacityType } from '../../contract/capacity-type';
import { POOL_SHAPE_KEY } from '../../contract/labels';
import { lastSegment } from '../../formats/resource-paths';
import {
  type ComputeListing,
  type Group,
  type Host,
  type Instance,
  linkKey,
  zoneOfLink,
} from '../google/compute-engine';
import type { Cluster, NodePool } from '../google/gke-clusters';
import { type Activity, byTerraform, type PricedSize, type Row, sizeOf } from './row';

const ACTIVITIES: Partial<Record<string, Activity>> = {
  RUNNING: 'running',
  REPAIRING: 'running',
  PENDING_STOP: 'running',
  PENDING: 'waiting',
  PROVISIONING: 'waiting',
  STAGING: 'waiting',
};

const activityOf = ({ status = '' }: Instance): Activity => ACTIVITIES[status] ?? 'stopped';
const machineOf = ({ machineType = '' }: Host = {}): string => lastSegment(machineType);
const isTpu = (host: Host | undefined): boolean => /^(ct|tpu)\d/.test(machineOf(host));

export function capacityTypeOf({ scheduling = {}, reservationAffinity }: Host): CapacityType {
  if (scheduling.provisioningModel === 'FLEX_START') return CapacityType.FLEX_START;
  if (scheduling.provisioningModel === 'SPOT' || scheduling.preemptible) return CapacityType.SPOT;
  return reservationAffinity?.consumeReservationType === 'SPECIFIC_RESERVATION'
    ? CapacityType.RESERVED
    : CapacityType.ON_DEMAND;
}

/** One slice of so many hosts. */
function shapeOfHosts(machineType: string, hosts: number, given?: string): Shape {
  const traits = generationOfMachine(machineType);
  const chips = given ? chipsIn(given) : (chipsOfMachine(machineType) ?? NaN) * hosts || undefined;
  if (hosts === 1 && !given && shapeOfType(machineType).listed) return shapeOfType(machineType);
  const topology = given ?? (traits && chips && hosts > 1 ? defaultTopology(traits, chips) : undefined);
  return traits && topology
    ? shapeOfTopology(traits, topology)
    : { acceleratorType: machineType, traits, chips, listed: false };
}

/** The hosts that run are those that bill. Until one does, the size is what the group asks for. */
function sizeOfGroup(group: Group | undefined, host: Host, zone: string, slice?: Shape): PricedSize {
  const single = shapeOfHosts(machineOf(host), 1);
  const type = capacityTypeOf(host);
  const { shape } = sizeOf([slice ?? single], zone, type);
  if (!group) return { shape, capacityType: type };
  const hosts =
    group.instances.filter((each) => activityOf(each) === 'running').length || (group.targetSize ?? 0);
  const slices = slice
    ? Array<Shape>(Math.min(hosts, 1)).fill({ ...slice, chips: single.chips && single.chips * hosts })
    : Array<Shape>(hosts).fill(single);
  return { ...sizeOf(slices, zone, type), shape };
}

function statusOfGroup(group: Group): Pick<Row, 'state' | 'activity' | 'health' | 'reason'> {
  const { instances, targetSize = 0, status } = group;
  const running = instances.filter((each) => activityOf(each) === 'running').length;
  if (running > 0) {
    const reason = running < targetSize ? `Only ${running} of its ${targetSize} hosts run.` : undefined;
    return { state: 'RUNNING', activity: 'running', health: reason && 'DEGRADED', reason };
  }
  if (instances.length > 0)
    return { state: instances[0].status ?? 'UNKNOWN', activity: activityOf(instances[0]) };
  if (targetSize === 0) return { state: 'EMPTY', activity: 'stopped', reason: 'It is scaled to zero.' };
  const error = status?.bulkInstanceOperation?.lastProgressCheck?.error?.errors?.[0]?.message;
  return { state: 'CREATING', activity: 'waiting', reason: error ?? 'It has no host yet.' };
}

function instanceRow(instance: Instance): Row {
  const zone = zoneOfLink(instance.selfLink);
  return {
    name: instance.name,
    zone,
    route: 'compute',
    kind: 'instance',
    ...sizeOf([shapeOfHosts(machineOf(instance), 1)], zone, capacityTypeOf(instance)),
    state: instance.status ?? 'UNKNOWN',
    activity: activityOf(instance),
    reason: instance.statusMessage,
    createTime: instance.creationTimestamp,
    madeBy: byTerraform(instance.labels),
  };
}

const topologyOf = (group: Group | undefined): string | undefined =>
  group?.status?.appliedAcceleratorTopologies?.[0]?.acceleratorTopology;

function groupRow(group: Group, host: Host): Row {
  const zone = zoneOfLink(
    group.instances[0]?.selfLink ?? group.distributionPolicy?.zones?.[0]?.zone ?? group.selfLink,
  );
  const topology = topologyOf(group);
  return {
    name: group.name,
    zone,
    route: 'compute',
    kind: 'group',
    ...sizeOfGroup(group, host, zone, shapeOfHosts(machineOf(host), group.targetSize ?? 0, topology)),
    ...statusOfGroup(group),
    createTime: group.creationTimestamp,
    madeBy: byTerraform(host.labels),
  };
}

/** GKE keeps a group for each zone of a pool, and only Compute Engine knows its size. */
function poolRow(cluster: Cluster, pool: NodePool, zone: string, group: Group | undefined): Row {
  const { config = {}, status: state = 'UNKNOWN', conditions, placementPolicy } = pool;
  const provisioningModel = config.flexStart ? 'FLEX_START' : undefined;
  const host = {
    ...config,
    scheduling: { provisioningModel, preemptible: config.spot || config.preemptible },
  };
  // A pool that has only a workload policy, as xpk makes for TPU7x, does not name its topology.
  const topology = placementPolicy?.tpuTopology ?? topologyOf(group);
  const slice = topology ? shapeOfHosts(machineOf(host), 0, topology) : undefined;
  const own: Omit<ReturnType<typeof statusOfGroup>, 'state'> = group
    ? statusOfGroup(group)
    : state === 'PROVISIONING' || state === 'ERROR'
      ? { activity: state === 'ERROR' ? 'ended' : 'waiting' }
      : { activity: 'running', reason: 'Its size is not known, since its instance group was not read.' };
  const isOurs = Object.keys(config.metadata ?? {}).some((key) => key.startsWith(POOL_SHAPE_KEY));
  return {
    name: `${cluster.name}/${pool.name}`,
    zone,
    route: 'gke',
    kind: 'pool',
    ...sizeOfGroup(group, host, zone, slice),
    ...own,
    state,
    reason: conditions?.[0]?.message ?? own.reason,
    createTime: group?.creationTimestamp,
    madeBy: isOurs ? 'library' : byTerraform(config.resourceLabels),
  };
}

export function machineRows(compute: ComputeListing | undefined, clusters: readonly Cluster[] = []): Row[] {
  const groups = new Map(compute?.groups);
  const loose = new Set(compute?.instances.filter(isTpu));
  const take = (key: string): Group | undefined => {
    const group = groups.get(key);
    groups.delete(key);
    group?.instances.forEach((instance) => loose.delete(instance));
    return group;
  };
  const pools = clusters.flatMap((cluster) =>
    (cluster.nodePools ?? [])
      .filter(({ config }) => isTpu(config))
      .flatMap((pool) =>
        pool.instanceGroupUrls?.length
          ? pool.instanceGroupUrls.map((url) => poolRow(cluster, pool, zoneOfLink(url), take(linkKey(url))))
          : (pool.locations ?? [cluster.location ?? '']).map((zone) =>
              poolRow(cluster, pool, zone, undefined),
            ),
      ),
  );
  const slices = [...groups]
    .filter(([, { template }]) => isTpu(template))
    .map(([key, { template }]) => groupRow(take(key)!, template!));
  return [...pools, ...slices, ...[...loose].map(instanceRow)];
}
