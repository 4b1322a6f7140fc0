/** The TPUs that a project has now, and what they take of its quotas. Service Usage tells only the limits. */
import { chipsOfMachine } from '../../catalog/shapes';
import { CapacityType } from '../../contract/capacity-type';
import { lastSegment } from '../../formats/resource-paths';
import { slicesOf } from '../../tpu-api/queued-resource';
import { capacityTypeOf, hasEnded } from '../../tpu-api/status';
import { type CloudTpu, listZone } from '../google/cloud-tpus';
import {
  type ComputeListing,
  type Instance,
  linkKey,
  listComputeEngine,
  zoneOfLink,
} from '../google/compute-engine';
import { type Cluster, listClusters } from '../google/gke-clusters';
import { shapeOfNode } from '../ls/cloud-tpu-rows';
import { capacityTypeOf as capacityTypeOfHost } from '../ls/machine-rows';
import { type Demand, typeOf } from './demands';
import { groupedBy } from './finding';
import { Doubt, type Inquiry } from './inquiry';
import { type Use, useOfMachines, useOfSlice } from './quota-metrics';

export interface Holding {
  /** As a demand names it. */
  readonly name: string;
  readonly zone: string;
  readonly types: string[];
  readonly capacityType: CapacityType;
  readonly uses: Use[];
  /** An ended request holds its quota until it is deleted. */
  readonly hasEnded?: boolean;
}

export interface Holdings {
  readonly all: Holding[];
  /** The zones that are missing from them. */
  readonly unreachable: string[];
}

function ofCloudTpu(tpu: CloudTpu): Holding {
  const { name, zone, status } = tpu;
  const request = tpu.collection === 'queuedResources' ? tpu.remote : undefined;
  const nodes = request ? slicesOf(request, name).map(({ node }) => node) : tpu.nodes;
  const capacityType = capacityTypeOf(request ?? {}, nodes[0]);
  const shapes = nodes.map(shapeOfNode);
  const isIdle = !request && (hasEnded(status.phase) || status.state === 'STOPPED');
  const uses =
    isIdle || capacityType === CapacityType.RESERVED
      ? []
      : shapes.flatMap((shape) => useOfSlice(shape, capacityType) ?? []);
  return { name, zone, types: shapes.map(typeOf), capacityType, uses, hasEnded: hasEnded(status.phase) };
}

/** Hosts count under their pool, or else their group, or else their own name. */
function ofMachines({ instances, groups }: ComputeListing, clusters: Cluster[]): Holding[] {
  const pools = new Map(
    clusters.flatMap((cluster) =>
      (cluster.nodePools ?? []).flatMap(({ name, instanceGroupUrls = [] }) =>
        instanceGroupUrls.map((url) => [linkKey(url), `${cluster.name}/${name}`]),
      ),
    ),
  );
  const owners = new Map(
    [...groups].flatMap(([key, group]) =>
      group.instances.map((host) => [host, pools.get(key) ?? group.name]),
    ),
  );
  const ownerOf = (host: Instance): string => owners.get(host) ?? host.name;
  const hosts = instances.filter(
    ({ machineType = '', status }) => chipsOfMachine(machineType) && status !== 'TERMINATED',
  );
  return groupedBy(hosts, (host) => `${zoneOfLink(host.selfLink)} ${ownerOf(host)}`).map((same) => {
    const [host] = same;
    const [machineType, capacityType] = [lastSegment(host.machineType!), capacityTypeOfHost(host)];
    const use =
      capacityType !== CapacityType.RESERVED &&
      useOfMachines(machineType, chipsOfMachine(machineType)! * same.length, capacityType);
    return {
      name: ownerOf(host),
      zone: zoneOfLink(host.selfLink),
      types: [machineType],
      capacityType,
      uses: use ? [use] : [],
    };
  });
}

/** Those that share their quotas with the demand. */
export function holdingsBeside({ google, api }: Demand, inquiry: Inquiry): Promise<Holdings | Doubt> {
  return inquiry.ask(google, api, 'holdings', async (connection) => {
    if (api === 'cloud-tpu') {
      const { tpus, notRead } = await listZone(google, '-');
      return { all: tpus.map(ofCloudTpu), unreachable: notRead.map(({ zone }) => zone!) };
    }
    const listing = await listComputeEngine(connection, google.project);
    const hasNodes = listing.instances.some(({ labels = {} }) => 'goog-gke-node' in labels);
    const gke = hasNodes
      ? await inquiry.ask(google, 'gke', 'clusters', (to) => listClusters(to, google.project))
      : {};
    // Without the clusters, a stack's own nodes would pass for those of others.
    return gke instanceof Doubt
      ? gke
      : { all: ofMachines(listing, gke.clusters ?? []), unreachable: listing.unreachable };
  });
}
