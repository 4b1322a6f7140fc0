/** The Cloud TPU API's Node. */
import { BOOL, listOf, type Model, NUMBER, object, STRING, STRING_MAP, STRINGS } from '../contract/fields';

const NETWORK_CONFIG = object({
  network: STRING,
  subnetwork: STRING,
  enableExternalIps: BOOL,
  canIpForward: BOOL,
  queueCount: NUMBER,
});

/** The fields that a client sets. The provider's schema and its requests follow from this. */
export const NODE_FIELDS = {
  acceleratorType: STRING,
  acceleratorConfig: object({ type: STRING, topology: STRING }),
  runtimeVersion: STRING,
  description: STRING,
  networkConfig: NETWORK_CONFIG,
  networkConfigs: listOf(NETWORK_CONFIG),
  cidrBlock: STRING,
  serviceAccount: object({ email: STRING, scope: STRINGS }),
  schedulingConfig: object({
    spot: BOOL,
    preemptible: BOOL,
    reserved: BOOL,
    reservationName: STRING,
    provisioningModel: STRING,
  }),
  dataDisks: listOf(object({ sourceDisk: STRING, mode: STRING })),
  bootDiskConfig: object({ diskSizeGb: NUMBER, customerEncryptionKey: object({ kmsKeyName: STRING }) }),
  shieldedInstanceConfig: object({ enableSecureBoot: BOOL }),
  labels: STRING_MAP,
  metadata: STRING_MAP,
  tags: STRINGS,
  autocheckpointEnabled: BOOL,
};

export const DEFAULT_BOOT_DISK_GB = 100;

export type NodeBody = Model<typeof NODE_FIELDS>;
export type NetworkConfig = NonNullable<NodeBody['networkConfig']>;

export interface NetworkEndpoint {
  readonly ipAddress?: string;
  readonly port?: number;
  readonly accessConfig?: { readonly externalIp?: string };
}

/** A node as Google returns it. */
export interface Node extends NodeBody {
  readonly name: string;
  readonly createTime: string;
  /** `V1` for a TPU Node of the old architecture. */
  readonly apiVersion?: string;
  readonly state?: string;
  readonly health?: string;
  readonly healthDescription?: string;
  readonly symptoms?: {
    readonly symptomType?: string;
    readonly details?: string;
    readonly workerId?: string;
  }[];
  readonly networkEndpoints?: NetworkEndpoint[];
  readonly queuedResource?: string;
  readonly multisliceNode?: boolean;
}

const V2_CONFIG_TYPES = ['V2', 'V3', 'V4', 'V5LITE_POD', 'V5P', 'V6E'];

export function nodeNeedsAlpha(node: NodeBody): boolean {
  return Boolean(
    node.autocheckpointEnabled ||
    node.bootDiskConfig?.diskSizeGb ||
    node.schedulingConfig?.reservationName ||
    node.schedulingConfig?.provisioningModel ||
    /^tpu\d/.test(node.acceleratorType ?? '') ||
    (node.acceleratorConfig?.type && !V2_CONFIG_TYPES.includes(node.acceleratorConfig.type)),
  );
}

/** Google lists an endpoint for each interface of each worker. This is the first interface's address. */
export function workerIpsOf({ networkEndpoints = [], networkConfigs }: Node): string[] {
  const interfaces = networkConfigs?.length || 1;
  return networkEndpoints
    .filter((_, index) => index % interfaces === 0)
    .map(({ ipAddress }) => ipAddress ?? '');
}

/** `HEALTHY`, or else the health or state that is wrong, with Google's words for it. */
export function healthOf({ state = 'UNKNOWN', health, healthDescription, symptoms = [] }: Node): {
  health: string;
  details: string;
} {
  const isUnhealthy = ![undefined, 'HEALTHY', 'HEALTH_UNSPECIFIED'].includes(health);
  if (state === 'READY' && !isUnhealthy) return { health: 'HEALTHY', details: '' };
  const latest = symptoms
    .slice(-3)
    .map(({ workerId, symptomType, details }) => `Worker ${workerId} reports ${symptomType}: ${details}`);
  return {
    health: state === 'READY' ? health! : state,
    details: [healthDescription, ...latest].filter(Boolean).join(' '),
  };
}
