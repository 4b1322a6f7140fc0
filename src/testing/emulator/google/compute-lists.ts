/** The lists that span a project: Compute Engine's aggregated ones, with the hosts that groups make, and GKE's clusters. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { link, pathOf } from './compute';
import { readCluster } from './gke-clusters';
import type { Request, Service } from './routes';
import { idIn, last, projectOf, regionOf } from './service';

/** Google may return fewer than were asked for, so a small page makes every client follow the tokens. */
const PAGE_SIZE = 3;
const CREATED = '2026-01-01T00:00:00.000-08:00';
const KINDS: Record<string, string> = {
  instances: 'instance',
  instanceGroupManagers: 'instanceGroupManager',
  instanceTemplates: 'instanceTemplate',
};

/** A group that has a workload policy reports that policy's topology. */
function statusIn(cloud: Cloud, pool: string, placementPolicy?: Json): Json | undefined {
  const { workloadPolicy } =
    cloud.find(
      `${projectOf(pool)}/regions/${regionOf(idIn('locations', pool)!)}/resourcePolicies/${placementPolicy?.policyName}`,
    ) ?? {};
  return (
    workloadPolicy && {
      appliedAcceleratorTopologies: [{ acceleratorTopology: workloadPolicy.acceleratorTopology }],
    }
  );
}

/** Every managed group, GKE's own included, with what its hosts are made from. */
function groupsOf(cloud: Cloud): Json[] {
  const ofPools = cloud
    .all('nodePools')
    .flatMap(([path, { instanceGroupUrls, nodeCount, config, placementPolicy }]) =>
      instanceGroupUrls.map((selfLink: string) => ({
        group: {
          name: last(selfLink),
          selfLink,
          targetSize: nodeCount,
          creationTimestamp: CREATED,
          status: statusIn(cloud, path, placementPolicy),
        },
        host: {
          machineType: config.machineType,
          labels: { ...config.resourceLabels, 'goog-gke-node': '' },
          scheduling: { provisioningModel: config.spot ? 'SPOT' : 'STANDARD' },
        },
      })),
    );
  const others = cloud.all('instanceGroupManagers').map(([path, group]) => ({
    group,
    host: cloud.get(pathOf(group.versions[0].instanceTemplate, path)).properties,
  }));
  return [...ofPools, ...others];
}

/** A group's host names its group in `created-by`, under the project's number. */
function hostsOf(cloud: Cloud, { group, host }: Json): Json[] {
  const path = pathOf(group.selfLink, group.selfLink);
  const zone = `${projectOf(path)}/zones/${idIn('zones', path)}`;
  const creator = path.replace(projectOf(path), `projects/${cloud.get(projectOf(path)).projectNumber}`);
  return Array.from({ length: cloud.hasCapacity ? Number(group.targetSize) : 0 }, (_, index) => ({
    ...host,
    name: `${group.name}-${index}`,
    selfLink: link(`${zone}/instances/${group.name}-${index}`),
    machineType: link(`${zone}/machineTypes/${host.machineType}`),
    status: 'RUNNING',
    creationTimestamp: CREATED,
    metadata: { items: [{ key: 'created-by', value: creator }] },
  }));
}

function everything(cloud: Cloud, collection: string): Json[] {
  if (collection === 'instanceGroupManagers') return groupsOf(cloud).map(({ group }) => group);
  const made = collection === 'instances' ? groupsOf(cloud).flatMap((each) => hostsOf(cloud, each)) : [];
  return [...cloud.all(collection).map(([, resource]) => resource), ...made];
}

const scopeOf = ({ selfLink }: Json): string => /\/(zones\/[^/]+|regions\/[^/]+|global)\//.exec(selfLink)![1];

function aggregatedList(cloud: Cloud, { path, query }: Request): Json {
  const [project, collection] = [projectOf(path), last(path)];
  cloud.get(project);
  const unreachables = cloud.unreachableZones.map((zone) => `zones/${zone}`);
  const all = everything(cloud, collection).filter(
    (each) => each.selfLink.includes(`/${project}/`) && !unreachables.includes(scopeOf(each)),
  );
  const start = Number(query.get('pageToken') ?? 0);
  // A scope with nothing on this page has a warning in place of its list.
  const items: Json = { 'zones/asia-east1-c': { warning: { code: 'NO_RESULTS_ON_PAGE' } } };
  for (const each of all.slice(start, start + PAGE_SIZE))
    (items[scopeOf(each)] ??= { [collection]: [] })[collection].push(each);
  return {
    kind: `compute#${KINDS[collection]}AggregatedList`,
    items,
    ...(all.length > start + PAGE_SIZE && { nextPageToken: String(start + PAGE_SIZE) }),
    ...(unreachables.length > 0 && { unreachables }),
  };
}

export const lists: Service = {
  routes: [
    [
      'GET',
      new RegExp(`^compute/v1/(projects/[^/]+/aggregated/(?:${Object.keys(KINDS).join('|')}))$`),
      aggregatedList,
    ],
    [
      'GET',
      /^container\/v1\/(projects\/[^/]+)\/locations\/-\/clusters$/,
      (cloud, { path }) => {
        cloud.get(path);
        const clusters = cloud
          .all('clusters')
          .filter(
            ([each, { location }]) => projectOf(each) === path && !cloud.unreachableZones.includes(location),
          )
          .map(([each]) => readCluster(cloud, each));
        return {
          ...(clusters.length > 0 && { clusters }),
          ...(cloud.unreachableZones.length > 0 && { missingZones: cloud.unreachableZones }),
        };
      },
    ],
  ],
};
