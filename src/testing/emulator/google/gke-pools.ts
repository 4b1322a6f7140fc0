import type { Json } from '../http';
import type { Cloud } from './cloud';
import { link, pathOf } from './compute';
import { subnetworkAt } from './compute-networks';
import { accountExists, checkSharedVpc } from './iam';
import type { Build, Route, Service } from './routes';
import { check, idIn, last, projectOf, regionOf } from './service';
import { checkDiskType, checkSliceSize, chipsOf, hostsIn, takesOnlyHyperdisk } from './tpu-machines';

const clusterOf = (pool: string): string => pool.replace(/\/nodePools\/.*/, '');

export function poolsOf(cloud: Cloud, cluster: string): Json[] {
  cloud.get(cluster);
  return cloud.all('nodePools').flatMap(([path, pool]) => (clusterOf(path) === cluster ? [pool] : []));
}

/** The rules that hold for a pool at all times, so that a create and an update are checked alike. */
function checkPool(
  { config, placementPolicy, autoscaling, locations, management, nodeCount }: Json,
  path: string,
  { releaseChannel }: Json,
): void {
  check(
    !releaseChannel?.channel || management.autoUpgrade,
    `Auto_upgrade cannot be false when release_channel ${releaseChannel?.channel} is set.`,
  );
  const region = regionOf(idIn('locations', path)!);
  check(
    locations.every((zone: string) => regionOf(zone) === region),
    `The nodes must be in ${region}.`,
  );
  checkDiskType(config.diskType, config.machineType);
  if (config.flexStart) {
    check(autoscaling?.enabled, 'Flex-start needs autoscaling.');
    check(parseInt(config.maxRunDuration ?? '604800s') >= 600, 'Flex-start runs for at least 10 minutes.');
    check(!management.autoRepair, 'Flex-start needs auto-repair to be off.');
    check(
      !config.spot && config.reservationAffinity?.consumeReservationType === 'NO_RESERVATION',
      'Flex-start excludes Spot VMs and reservations.',
    );
  }
  const topology = placementPolicy?.tpuTopology;
  if (!topology) return;
  check(locations.length === 1, 'A multi-host TPU pool has one zone.');
  checkSliceSize(nodeCount, topology, config.machineType);
  const hosts = hostsIn(topology, config.machineType);
  check(
    !autoscaling?.enabled || autoscaling.maxNodeCount === hosts,
    `The maximum node count must be ${hosts}.`,
  );
}

/** GKE's own labels and taints come back after every update. */
function addGkesOwn({ config, placementPolicy, queuedProvisioning }: Json): void {
  const model = config.spot ? 'spot' : config.flexStart ? 'flex-start' : 'on-demand';
  const isTpu = chipsOf(config.machineType) !== undefined;
  config.resourceLabels = {
    ...config.resourceLabels,
    'goog-gke-node-pool-provisioning-model': model,
    ...(isTpu && {
      'goog-gke-tpu-node-pool-type': placementPolicy?.tpuTopology ? 'multi-host' : 'single-host',
    }),
  };
  const own = [
    ...(isTpu ? [{ key: 'google.com/tpu', value: 'present', effect: 'NO_SCHEDULE' }] : []),
    ...(queuedProvisioning.enabled
      ? [{ key: 'cloud.google.com/gke-queued', value: 'true', effect: 'NO_SCHEDULE' }]
      : []),
  ];
  const given = config.taints ?? [];
  config.taints = [...given, ...own.filter(({ key }) => !given.some((taint: Json) => taint.key === key))];
  config.bootDisk = { diskType: config.diskType, sizeGb: String(config.diskSizeGb) };
}

function policyOf(cloud: Cloud, path: string, { placementPolicy, config }: Json): Json {
  const { policyName, tpuTopology } = placementPolicy ?? {};
  const policyPath = `${projectOf(path)}/regions/${regionOf(idIn('locations', path)!)}/resourcePolicies/${policyName}`;
  const workload = policyName && cloud.get(policyPath).workloadPolicy;
  check(
    workload || !tpuTopology || !config.machineType.startsWith('tpu7x'),
    'A TPU7x slice needs a workload policy.',
  );
  check(
    !workload || !tpuTopology || workload.acceleratorTopology === tpuTopology,
    "The topology differs from the policy's.",
  );
  // GKE stores no type beside a workload policy.
  return {
    stored: workload ? { policyName, tpuTopology } : placementPolicy,
    uses: policyName ? [policyPath] : [],
  };
}

/** The cluster's subnetwork, and those of the further interfaces, which are named within its network's project. */
function subnetworksOf(cloud: Cloud, path: string, { networkConfig }: Json): string[] {
  const { subnetwork: first } = cloud.get(clusterOf(path)).networkConfig;
  const further = (networkConfig?.additionalNodeNetworkConfigs ?? []).map(({ subnetwork }: Json) =>
    first.replace(/[^/]+$/, subnetwork),
  );
  return [first, ...further].map((subnetwork) => {
    checkSharedVpc(cloud, projectOf(path), subnetwork, 'gke');
    return pathOf(subnetworkAt(cloud, subnetwork).selfLink, path);
  });
}

const groupLinks = (path: string, locations: string[]): string[] =>
  locations.map((zone) =>
    link(
      `${projectOf(path)}/zones/${zone}/instanceGroupManagers/gke-${last(clusterOf(path))}-${last(path)}-grp`,
    ),
  );

/** GKE completes an alias, such as `1.33`, to the newest version that it stands for. */
export const fullVersion = (alias: string): string =>
  alias.replace(/^\d+\.\d+$/, '$&.5').replace(/^[\d.]+$/, '$&-gke.2000000');

export const buildPool: Build = (cloud, path, given) => {
  const cluster = cloud.get(clusterOf(path));
  const sent: Json = { locations: cluster.locations, ...given };
  check(
    sent.config.workloadMetadataConfig?.mode !== 'GKE_METADATA' ||
      cluster.workloadIdentityConfig?.workloadPool,
    'GKE_METADATA needs a cluster with Workload Identity.',
  );
  const { serviceAccount = 'default', machineType, imageType = 'COS_CONTAINERD' } = sent.config;
  check(/^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/.test(last(path)), `The name '${last(path)}' is invalid.`);
  check(
    serviceAccount === 'default' || accountExists(cloud, serviceAccount),
    `Service account "${serviceAccount}" does not exist.`,
  );
  const policy = policyOf(cloud, path, sent);
  const subnetworks = subnetworksOf(cloud, path, sent);
  const pool = {
    management: { autoRepair: true, autoUpgrade: true },
    upgradeSettings: { maxSurge: 1, strategy: 'SURGE' },
    maxPodsConstraint: cluster.defaultMaxPodsConstraint,
    queuedProvisioning: {},
    ...sent,
    status: 'RUNNING',
    version: fullVersion(sent.version ?? cluster.currentMasterVersion),
    nodeCount: sent.initialNodeCount ?? 0,
    instanceGroupUrls: groupLinks(path, sent.locations),
    placementPolicy: policy.stored,
    networkConfig: {
      enablePrivateNodes: cluster.networkConfig.defaultEnablePrivateNodes,
      ...(sent.networkConfig?.acceleratorNetworkProfile && {
        additionalNodeNetworkConfigs: [{ network: 'gke-anp-net', subnetwork: 'gke-anp-subnet' }],
      }),
      ...sent.networkConfig,
      podRange: `gke-${cluster.name}-pods`,
      podIpv4CidrBlock: '10.92.0.0/14',
      subnetwork: subnetworks[0],
    },
    config: {
      diskSizeGb: 100,
      diskType: takesOnlyHyperdisk(machineType) ? 'hyperdisk-balanced' : 'pd-balanced',
      ...sent.config,
      serviceAccount,
      imageType: imageType.toUpperCase(),
      metadata: { 'disable-legacy-endpoints': 'true', ...sent.config.metadata },
      advancedMachineFeatures:
        machineType === 'ct6e-standard-8t' ? { threadsPerCore: '1' } : sent.config.advancedMachineFeatures,
      shieldedInstanceConfig: { enableIntegrityMonitoring: true, ...sent.config.shieldedInstanceConfig },
      kubeletConfig: {
        insecureKubeletReadonlyPortEnabled: false,
        maxParallelImagePulls: 2,
        ...sent.config.kubeletConfig,
      },
      windowsNodeConfig: {},
    },
    uses: [...policy.uses, ...subnetworks],
  };
  addGkesOwn(pool);
  checkPool(pool, path, cluster);
  return pool;
};

/** Applies a change to a copy, so that one that is refused leaves the pool as it was. */
function update(cloud: Cloud, path: string, change: (pool: Json) => unknown): Json {
  const before = cloud.get(path);
  const pool = structuredClone(before);
  change(pool);
  addGkesOwn(pool);
  check(
    !chipsOf(before.config.machineType) || pool.config.machineType === before.config.machineType,
    'The machine type of a TPU pool cannot be changed.',
  );
  check(
    !pool.placementPolicy?.tpuTopology || pool.locations[0] === before.locations[0],
    'A multi-host TPU pool cannot move.',
  );
  checkPool(pool, path, cloud.get(clusterOf(path)));
  const dropsZone = before.locations.some((zone: string) => !pool.locations.includes(zone));
  if (dropsZone || JSON.stringify(builtIntoNodes(pool)) !== JSON.stringify(builtIntoNodes(before)))
    cloud.recreations.push(path);
  Object.assign(before, pool, { instanceGroupUrls: groupLinks(path, pool.locations) });
  return cloud.startOperation();
}

// GKE changes Kubernetes labels, taints and network tags on running nodes, and recreates them for anything else.
function builtIntoNodes({ config: { labels, taints, tags, ...config }, networkConfig }: Json): Json[] {
  return [config, networkConfig.enablePrivateNodes];
}

function applyUpdateRequest(
  pool: Json,
  { name, nodePoolId, locations, nodeNetworkConfig, bootDisk, upgradeSettings, ...fields }: Json,
): void {
  const wrappers: Record<string, string> = {
    labels: 'labels',
    resourceLabels: 'labels',
    taints: 'taints',
    tags: 'tags',
  };
  for (const [field, value] of Object.entries<Json>(fields))
    pool.config[field] = field in wrappers ? value[wrappers[field]] : value;
  pool.config.diskSizeGb = Number(bootDisk?.sizeGb ?? pool.config.diskSizeGb);
  pool.upgradeSettings = upgradeSettings ?? pool.upgradeSettings;
  pool.locations = locations ?? pool.locations;
  if (nodeNetworkConfig) pool.networkConfig.enablePrivateNodes = nodeNetworkConfig.enablePrivateNodes;
}

/** Some changes of a pool come as an update of its cluster. */
export const updatePoolOf = (cloud: Cloud, cluster: string, desired: Json): Json =>
  update(cloud, `${cluster}/nodePools/${desired.desiredNodePoolId}`, (pool) => {
    pool.autoscaling = desired.desiredNodePoolAutoscaling ?? pool.autoscaling;
    pool.config.imageType = desired.desiredImageType?.toUpperCase() ?? pool.config.imageType;
  });

const onPool = (method: string, verb: string, change: (pool: Json, body: Json) => unknown): Route => [
  method,
  new RegExp(`^container/v1/(.*/nodePools/[^/:]+)${verb}$`),
  (cloud, { path, body }) => update(cloud, path, (pool) => change(pool, body)),
];

/** The provider learns a pool's size from the groups that GKE keeps in Compute Engine. */
const groupsIn = (cloud: Cloud, path: string): Json[] =>
  cloud.all('nodePools').flatMap(([, { instanceGroupUrls, nodeCount }]) =>
    instanceGroupUrls
      .filter((url: string) => url.includes(path))
      .map((selfLink: string) => ({
        selfLink,
        name: last(selfLink),
        targetSize: nodeCount,
        instanceGroup: selfLink.replace('/instanceGroupManagers/', '/instanceGroups/'),
      })),
  );

const POOLS = /^container\/v1\/(.*\/clusters\/[^/]+)\/nodePools$/;
const POOL = /^container\/v1\/(.*\/nodePools\/[^/:]+)$/;

export const pools: Service = {
  builds: { nodePools: buildPool },
  routes: [
    ['GET', POOLS, (cloud, { path }) => ({ nodePools: poolsOf(cloud, path) })],
    ['GET', POOL, (cloud, { path }) => cloud.get(path)],
    [
      'GET',
      /^compute\/v1\/(.*\/instanceGroupManagers)$/,
      (cloud, { path }) => ({ items: groupsIn(cloud, path) }),
    ],
    [
      'GET',
      /^compute\/v1\/(.*\/instanceGroupManagers\/gke-[^/]+)$/,
      (cloud, { path }) => groupsIn(cloud, path)[0] ?? cloud.get(path),
    ],
    [
      'POST',
      POOLS,
      (cloud, { path: cluster, body: { nodePool } }) => {
        const path = `${cluster}/nodePools/${nodePool.name}`;
        return cloud.startOperation(cloud.add(path, () => buildPool(cloud, path, nodePool)).nodeCount > 0);
      },
    ],
    [
      'DELETE',
      POOL,
      (cloud, { path }) => {
        cloud.remove(path);
        return cloud.startOperation();
      },
    ],
    onPool('PUT', '', applyUpdateRequest),
    onPool('POST', ':setSize', (pool, { nodeCount = 0 }) => (pool.nodeCount = nodeCount)),
    onPool('POST', ':setManagement', (pool, { management }) => (pool.management = management)),
  ],
};
