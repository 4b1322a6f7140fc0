import type { Json } from '../http';
import type { Cloud } from './cloud';
import { pathOf } from './compute';
import { subnetworkAt } from './compute-networks';
import { buildPool, fullVersion, poolsOf, updatePoolOf } from './gke-pools';
import type { Build, Service } from './routes';
import { check, idIn, last, projectOf, Refusal, regionOf } from './service';

/** The packages that a new cluster of 1.32.1 or later collects unasked. */
const DEFAULT_METRICS =
  'SYSTEM_COMPONENTS STORAGE HPA POD DAEMONSET DEPLOYMENT STATEFULSET CADVISOR KUBELET DCGM JOBSET'.split(
    ' ',
  );

/** With no fields it is a cluster on the default network that has Workload Identity. */
const buildCluster: Build = (_, path, sent) => {
  const location = idIn('locations', path)!;
  const region = regionOf(location);
  return {
    legacyAbac: {},
    shieldedNodes: { enabled: true },
    addonsConfig: { gcePersistentDiskCsiDriverConfig: { enabled: true } },
    monitoringConfig: {
      componentConfig: { enableComponents: DEFAULT_METRICS },
      managedPrometheusConfig: { enabled: true },
    },
    defaultMaxPodsConstraint: { maxPodsPerNode: '110' },
    workloadIdentityConfig: { workloadPool: `${idIn('projects', path)}.svc.id.goog` },
    ...sent,
    name: last(path),
    location,
    locations: location === region ? ['a', 'b', 'c'].map((zone) => `${region}-${zone}`) : [location],
    status: 'RUNNING',
    selfLink: `https://container.googleapis.com/v1/${path}`,
    currentMasterVersion: fullVersion(sent.initialClusterVersion ?? '1.34.1-gke.1829001'),
    networkConfig: {
      network: `${projectOf(path)}/global/networks/default`,
      subnetwork: `${projectOf(path)}/regions/${region}/subnetworks/default`,
      ...sent.networkConfig,
    },
  };
};

function checkAccess({ controlPlaneEndpointsConfig: { ipEndpointsConfig: ip } }: Json): void {
  check(
    !ip.enabled || ip.enablePublicEndpoint || ip.authorizedNetworksConfig?.enabled,
    'A cluster with no public endpoint needs authorized networks.',
  );
}

/** A window counts only if it is open for four hours at a time. */
function checkMaintenance({ window: { recurringWindow, maintenanceExclusions = {} } = {} }: Json = {}): void {
  const hoursOf = ({ startTime, endTime }: Json): number =>
    (Date.parse(endTime) - Date.parse(startTime)) / 3_600_000;
  check(
    !recurringWindow ||
      (hoursOf(recurringWindow.window) >= 4 &&
        /^FREQ=(DAILY|WEEKLY;BYDAY=(,?(MO|TU|WE|TH|FR|SA|SU))+)$/.test(recurringWindow.recurrence)),
    'The maintenance policy leaves too little time for maintenance.',
  );
  for (const exclusion of Object.values<Json>(maintenanceExclusions)) {
    check(hoursOf(exclusion) > 0, 'An exclusion must end after it starts.');
    for (const key of ['startTime', 'endTime']) exclusion[key] = exclusion[key].replace(/\.0+Z$/, 'Z');
  }
}

/** GKE completes the defaults of the pools that it creates. Its own scopes cannot write to storage. */
const withPoolDefaults = (autoscaling?: Json): Json | undefined =>
  autoscaling?.autoprovisioningNodePoolDefaults
    ? {
        ...autoscaling,
        autoprovisioningNodePoolDefaults: {
          oauthScopes: ['devstorage.read_only', 'logging.write', 'monitoring'].map(
            (each) => `https://www.googleapis.com/auth/${each}`,
          ),
          serviceAccount: 'default',
          imageType: 'COS_CONTAINERD',
          management: { autoRepair: true, autoUpgrade: true },
          upgradeSettings: { maxSurge: 1, strategy: 'SURGE' },
          ...autoscaling.autoprovisioningNodePoolDefaults,
        },
      }
    : autoscaling;

const rangesNamedIn = (policy: Json = {}): Json[] =>
  [policy.clusterSecondaryRangeName, policy.servicesSecondaryRangeName].flatMap((rangeName) =>
    rangeName ? { rangeName } : [],
  );

function allocateRanges(subnetwork: Json, { useIpAliases, ...policy }: Json, name: string): Json {
  const ranges = (subnetwork.secondaryIpRanges ?? []).map(({ rangeName }: Json) => rangeName);
  for (const { rangeName } of rangesNamedIn(policy))
    check(ranges.includes(rangeName), `The subnetwork has no secondary range "${rangeName}".`);
  const own = {
    rangeName: `gke-${name}-pods-1f2e3d4c`,
    ipCidrRange: policy.clusterIpv4CidrBlock ?? '10.92.0.0/14',
  };
  if (!policy.clusterSecondaryRangeName) (subnetwork.secondaryIpRanges ??= []).push(own);
  return {
    useIpAliases,
    clusterIpv4CidrBlock: own.ipCidrRange,
    clusterSecondaryRangeName: own.rangeName,
    servicesIpv4CidrBlock: '34.118.224.0/20',
    ...policy,
  };
}

function create(cloud: Cloud, parent: string, { nodeConfig, ...sent }: Json): Json {
  const path = `${parent}/clusters/${sent.name}`;
  cloud.get(projectOf(path));
  if (!cloud.find(`${projectOf(path)}/services/container.googleapis.com`))
    throw new Refusal(403, 'accessNotConfigured', 'Kubernetes Engine API has not been used in this project.');
  check(/^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/.test(sent.name), `The name '${sent.name}' is invalid.`);
  const [network, subnetwork] = [sent.network, sent.subnetwork].map((each) => pathOf(each, path));
  const { selfLink } = cloud.get(network);
  const subnet = subnetworkAt(cloud, subnetwork);
  const isAssumed = cloud.assumed.has(subnetwork);
  if (isAssumed) subnet.secondaryIpRanges = rangesNamedIn(sent.ipAllocationPolicy);
  check(isAssumed || subnet.network === selfLink, 'The subnetwork is not in the network.');
  check(
    idIn('regions', subnetwork) === regionOf(last(parent)),
    "The subnetwork is not in the cluster's region.",
  );
  const { enableMultiNetworking, datapathProvider, defaultEnablePrivateNodes } = sent.networkConfig;
  check(
    !enableMultiNetworking || datapathProvider === 'ADVANCED_DATAPATH',
    'Multi-networking needs Dataplane V2.',
  );
  check(
    !defaultEnablePrivateNodes || sent.ipAllocationPolicy?.useIpAliases,
    'Private nodes need a VPC-native cluster.',
  );
  check(
    !sent.addonsConfig?.gcsFuseCsiDriverConfig?.enabled || sent.workloadIdentityConfig?.workloadPool,
    'The Cloud Storage FUSE driver needs Workload Identity.',
  );
  checkAccess(sent);
  checkMaintenance(sent.maintenancePolicy);
  cloud.add(path, () => ({
    ...buildCluster(cloud, path, {
      ...sent,
      autoscaling: withPoolDefaults(sent.autoscaling),
      workloadIdentityConfig: sent.workloadIdentityConfig,
      ipAllocationPolicy: allocateRanges(subnet, sent.ipAllocationPolicy, sent.name),
      networkConfig: { ...sent.networkConfig, network, subnetwork },
    }),
    uses: [subnetwork],
  }));
  const pool = `${path}/nodePools/default-pool`;
  const config = { machineType: 'e2-medium', ...nodeConfig };
  cloud.add(pool, () =>
    buildPool(cloud, pool, { name: 'default-pool', initialNodeCount: sent.initialNodeCount, config }),
  );
  return cloud.startOperation();
}

export function readCluster(cloud: Cloud, path: string): Json {
  const { endpoint, certificate } = cloud.controlPlane;
  const cluster = cloud.get(path);
  const nodePools = poolsOf(cloud, path);
  const { dnsEndpointConfig, ipEndpointsConfig = { enabled: true, enablePublicEndpoint: true } } =
    cluster.controlPlaneEndpointsConfig ?? {};
  return {
    ...cluster,
    nodePools,
    // The cluster's own node configuration is that of its first pool.
    nodeConfig: nodePools[0]?.config,
    endpoint,
    masterAuth: { clusterCaCertificate: Buffer.from(certificate).toString('base64') },
    controlPlaneEndpointsConfig: {
      dnsEndpointConfig: { ...dnsEndpointConfig, endpoint },
      ipEndpointsConfig: { ...ipEndpointsConfig, privateEndpoint: endpoint },
    },
  };
}

function update(cloud: Cloud, path: string, desired: Json): Json {
  if (desired.desiredNodePoolId) return updatePoolOf(cloud, path, desired);
  const {
    desiredReleaseChannel,
    desiredMasterVersion,
    desiredControlPlaneEndpointsConfig,
    desiredClusterAutoscaling,
    desiredAuthenticatorGroupsConfig,
    desiredAddonsConfig,
    desiredGatewayApiConfig,
    ...others
  } = desired;
  if (Object.keys(others).length > 0) throw new Error(`It cannot update ${Object.keys(others).join(', ')}.`);
  const before = cloud.get(path);
  const { gatewayApiConfig } = before.networkConfig;
  const changed = {
    addonsConfig: { ...before.addonsConfig, ...desiredAddonsConfig },
    networkConfig: { ...before.networkConfig, gatewayApiConfig: desiredGatewayApiConfig ?? gatewayApiConfig },
    autoscaling: withPoolDefaults(desiredClusterAutoscaling) ?? before.autoscaling,
    authenticatorGroupsConfig: desiredAuthenticatorGroupsConfig ?? before.authenticatorGroupsConfig,
    releaseChannel: desiredReleaseChannel ?? before.releaseChannel,
    currentMasterVersion: fullVersion(desiredMasterVersion ?? before.currentMasterVersion),
    controlPlaneEndpointsConfig: desiredControlPlaneEndpointsConfig ?? before.controlPlaneEndpointsConfig,
  };
  checkAccess(changed);
  Object.assign(before, changed);
  return cloud.startOperation();
}

function remove(cloud: Cloud, path: string): Json {
  for (const { name } of poolsOf(cloud, path)) cloud.remove(`${path}/nodePools/${name}`);
  cloud.remove(path);
  return cloud.startOperation();
}

const CLUSTER = /^container\/v1\/(.*\/clusters\/[^/:]+)$/;

export const clusters: Service = {
  builds: { clusters: buildCluster },
  routes: [
    ['GET', /^container\/v1\/.*\/operations\/([^/]+)$/, (cloud, { path }) => cloud.operation(path)],
    ['POST', /^container\/v1\/(.*)\/clusters$/, (cloud, { path, body }) => create(cloud, path, body.cluster)],
    ['GET', CLUSTER, (cloud, { path }) => readCluster(cloud, path)],
    ['PUT', CLUSTER, (cloud, { path, body }) => update(cloud, path, body.update)],
    [
      'POST',
      /^container\/v1\/(.*\/clusters\/[^/]+):setMaintenancePolicy$/,
      (cloud, { path, body: { maintenancePolicy } }) => {
        checkMaintenance(maintenancePolicy);
        return Object.assign(cloud.get(path), { maintenancePolicy }) && cloud.startOperation();
      },
    ],
    ['DELETE', CLUSTER, (cloud, { path }) => remove(cloud, path)],
    [
      'POST',
      /^container\/v1\/(.*\/clusters\/[^/]+):setResourceLabels$/,
      (cloud, { path, body }) =>
        Object.assign(cloud.get(path), { resourceLabels: body.resourceLabels }) && cloud.startOperation(),
    ],
  ],
};
