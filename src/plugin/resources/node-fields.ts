/** The API's Node, on its own or inside a queued resource. */
import {
  diskPath,
  networkPath,
  regionOfZone,
  reservationPath,
  subnetworkPath,
  withoutApiHost,
} from '../../core/formats/resource-paths';
import {
  type Attributes,
  BOOL,
  listOf,
  NUMBER,
  object,
  STRING,
  STRING_MAP,
  STRINGS,
} from '../protocol/schema';
import type { Values } from '../protocol/values';
import { fromApi, pick, toApi } from './api-form';
import type { Place } from './place';

const NETWORK = {
  network: STRING,
  subnetwork: STRING,
  enable_external_ips: BOOL,
  can_ip_forward: BOOL,
  queue_count: NUMBER,
};

export const NODE_ATTRIBUTES: Attributes = {
  accelerator_type: STRING,
  accelerator_config: object({ type: STRING, topology: STRING }),
  runtime_version: STRING,
  description: STRING,
  network_config: object(NETWORK),
  network_configs: listOf(NETWORK),
  cidr_block: STRING,
  service_account: object({ email: STRING, scope: STRINGS }),
  scheduling_config: object({
    spot: BOOL,
    preemptible: BOOL,
    reserved: BOOL,
    reservation_name: STRING,
    provisioning_model: STRING,
  }),
  data_disks: listOf({ source_disk: STRING, mode: STRING }),
  boot_disk_config: object({
    disk_size_gb: NUMBER,
    customer_encryption_key: object({ kms_key_name: STRING }),
  }),
  shielded_instance_config: object({ enable_secure_boot: BOOL }),
  labels: STRING_MAP,
  metadata: STRING_MAP,
  tags: STRINGS,
  autocheckpoint_enabled: BOOL,
};

const V2_CONFIG_TYPES = ['V2', 'V3', 'V4', 'V5LITE_POD', 'V5P', 'V6E'];

export function needsAlpha(node: Values): boolean {
  return Boolean(
    node.autocheckpoint_enabled ||
    node.boot_disk_config?.disk_size_gb ||
    node.scheduling_config?.reservation_name ||
    node.scheduling_config?.provisioning_model ||
    /^tpu\d/.test(node.accelerator_type ?? '') ||
    (node.accelerator_config && !V2_CONFIG_TYPES.includes(node.accelerator_config.type)),
  );
}

/** Names that were tokens at synth, or whose project only the environment gives, are completed here. */
export function nodeBody(
  values: Values,
  { project, zone }: Place,
  networkNames: 'completed' | 'as written',
): Values {
  const node = toApi(pick(values, Object.keys(NODE_ATTRIBUTES)));
  for (const config of [node.networkConfig ?? [], node.networkConfigs ?? []].flat()) {
    const { network, subnetwork } = config;
    const completes = networkNames === 'completed';
    if (network) config.network = completes ? networkPath(network, project) : withoutApiHost(network);
    if (subnetwork)
      config.subnetwork = completes
        ? subnetworkPath(subnetwork, network, project, regionOfZone(zone))
        : withoutApiHost(subnetwork);
  }
  for (const disk of node.dataDisks ?? []) disk.sourceDisk &&= diskPath(disk.sourceDisk, project, zone);
  const scheduling = node.schedulingConfig;
  if (scheduling?.reservationName)
    scheduling.reservationName = reservationPath(scheduling.reservationName, project, zone);
  // v2 lacks the field, and false asks for nothing.
  if (!node.autocheckpointEnabled) delete node.autocheckpointEnabled;
  return node;
}

/** Labels, tags and other metadata are left out: they count as someone else's until the code names them. */
export function observeNode(remote: Values): Values {
  const script = pick(remote.metadata ?? {}, ['startup-script']);
  const own = {
    labels: undefined,
    tags: undefined,
    metadata: 'startup-script' in script ? script : undefined,
  };
  return pick(fromApi({ ...remote, ...own }), Object.keys(NODE_ATTRIBUTES));
}
