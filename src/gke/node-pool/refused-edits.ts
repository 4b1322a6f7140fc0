/** The edits of a pool that are refused at plan. */
import { type KeptAttribute, REPLACE_REMEDY } from '../../terraform/kept-attributes';
import { defaultAccountAt } from '../../tpu/default-account';
import { detailsOf, isTpuCluster } from '../common/cluster-details';
import { isAtLeast } from '../common/gke-version';
import type { ResolvedPool } from './resolve-pool';

type Setting = Omit<KeptAttribute, 'advice'>;

const inNodeConfig = (prop: string, ...path: string[]): Setting => ({ prop, path: ['node_config', ...path] });

// GKE adds labels of its own, which the provider leaves alone.
const ownEntries = (map: string, except: readonly string[] = []): string =>
  `try({ for key, value in ${map} : key => tostring(value) if !startswith(key, "goog-gke")${except.map((key) => ` && key != ${JSON.stringify(key)}`).join('')} }, {})`;

const ZONE: Setting = {
  prop: 'zone',
  path: ['node_locations'],
  normalize: (zones) => `join(", ", sort(${zones}))`,
};

/** GKE applies these by recreating every node. It changes Kubernetes labels, taints and tags on running nodes. */
const BUILT_INTO_NODES: Setting[] = [
  inNodeConfig('bootDiskConfig.diskSizeGb', 'disk_size_gb'),
  inNodeConfig('bootDiskConfig.diskType', 'disk_type'),
  { ...inNodeConfig('bootDiskConfig.sourceImage', 'image_type'), normalize: (type) => `upper(${type})` },
  inNodeConfig('enableImageStreaming', 'gcfs_config', 'enabled'),
  inNodeConfig('enableGvnic', 'gvnic', 'enabled'),
  inNodeConfig('workloadMetadataMode', 'workload_metadata_config', 'mode'),
  { ...inNodeConfig('sysctls', 'linux_node_config', 'sysctls'), normalize: (map) => ownEntries(map) },
];

const HUGEPAGES: Setting[] = ['2m', '1g'].map((size) => ({
  ...inNodeConfig(
    `hugepagesConfig.hugepageSize${size}`,
    'linux_node_config',
    'hugepages_config',
    `hugepage_size_${size}`,
  ),
  normalize: (count) => `coalesce(${count}, 0)`,
  accepts: (deployed, wanted) => `coalesce(${deployed}, 0) == tonumber(${wanted})`,
  whenLeftOut: 0,
  ignoredBlock: ['node_config', 'linux_node_config'],
}));

const NUMA: Setting = {
  ...inNodeConfig("enableNumaAwareScheduling's CPU policy", 'kubelet_config', 'cpu_manager_policy'),
  accepts: (deployed, wanted) => `(${deployed} == "static") == (${wanted} == "static")`,
  ignoredBlock: ['node_config', 'kubelet_config'],
};

/** Left to the provider, a pool that GKE has upgraded would be downgraded at the next deploy. */
const VERSION: KeptAttribute = {
  prop: 'nodeVersion',
  path: ['version'],
  accepts: isAtLeast,
  advice:
    'An upgrade recreates every node. When that suits you, run `gcloud container clusters upgrade --node-pool`.',
};

const PRIVACY: Setting = { prop: 'enablePrivateNodes', path: ['network_config', 'enable_private_nodes'] };

const RECREATES_NODES =
  'GKE would recreate every node, which ends what runs on it, and may not get the TPUs back. Undo the edit, or set allowNodeRecreation: true.';
const DELETES_NODES =
  'GKE deletes the nodes of any zone that is dropped. Undo the edit, or set allowNodeRecreation: true.';
const IS_FIXED = `GKE cannot change that in a pool. ${REPLACE_REMEDY}`;

/** `addedLabels` are the keys that an Aspect added. A pool that exists goes without them, and is not refused for it. */
export function refusedEdits(pool: ResolvedPool, addedLabels: string[]): KeptAttribute[] {
  const { props, shape } = pool;
  const labels: Setting = {
    ...inNodeConfig('labels', 'resource_labels'),
    normalize: (map) => ownEntries(map, addedLabels),
    whenLeftOut: {},
  };
  const isMultiHost = shape.hosts > 1;
  const topology = { prop: 'topology', path: ['placement_policy', 'tpu_topology'] };
  // A new shape replaces a pool that has the marker of pool-metadata.ts, and so is refused only for one that lacks it.
  const fixed = [inNodeConfig('machineType', 'machine_type'), ...(isMultiHost ? [topology, ZONE] : [])];
  const recreating = props.allowNodeRecreation
    ? []
    : [
        labels,
        ...BUILT_INTO_NODES,
        ...(props.hugepagesConfig ? HUGEPAGES : []),
        ...(props.enableNumaAwareScheduling === undefined ? [] : [NUMA]),
        PRIVACY,
      ];
  const zone = { ...ZONE, prop: props.zones ? 'zones' : 'zone' };
  const moving = isMultiHost || props.allowNodeRecreation ? [] : [{ ...zone, advice: DELETES_NODES }];
  return [
    defaultAccountAt(['node_config', 'service_account']),
    ...fixed.map((setting) => ({ ...setting, advice: IS_FIXED })),
    ...recreating.map((setting) => ({ ...setting, advice: RECREATES_NODES })),
    ...moving,
    ...settingsFromCluster(pool),
    ...(props.nodeVersion === undefined ? [] : [VERSION]),
  ];
}

function settingsFromCluster({
  props: { cluster, allowNodeRecreation },
  inheritsIdentity,
}: ResolvedPool): KeptAttribute[] {
  const account = {
    ...inNodeConfig("The cluster's identity", 'service_account'),
    advice:
      'A new account replaces the pool, which may not get its TPUs back. Give the pool an identity of its own, or set allowNodeRecreation: true.',
  };
  // The provider would replace a pool that was first given the same cluster by its path.
  const spelling = {
    prop: 'cluster',
    path: ['cluster'],
    normalize: (name: string) => `basename(${name})`,
    advice: IS_FIXED,
  };
  return [
    ...(inheritsIdentity && !allowNodeRecreation ? [account] : []),
    ...(isTpuCluster(cluster) && !detailsOf(cluster).created ? [spelling] : []),
  ];
}
