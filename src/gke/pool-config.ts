/** What every pool of a TpuNodePool has alike. */
import type {
  ContainerNodePoolConfig,
  ContainerNodePoolNodeConfig,
} from '@cdktf/provider-google/lib/container-node-pool';
import { ALL_SCOPES } from '../common/host-settings';
import { bootDisk } from '../common/machine-props';
import { metaArguments } from '../common/props';
import { RESERVATION_KEY, reservationValue } from '../common/reservation';
import { baseName } from '../core/expressions';
import { isKnown } from '../core/tokens';
import type { ResolvedPool } from './resolve-pool';

/** A block that exists only when its value is given. */
function when<V, B>(value: V | undefined, block: (value: V) => B): B | undefined {
  return value === undefined ? undefined : block(value);
}

export function poolConfig(pool: ResolvedPool, policyName: string | undefined): ContainerNodePoolConfig {
  const { props, shape, placement, cluster, location } = pool;
  const { flexStart, autoRepair = flexStart ? false : undefined, autoUpgrade, enablePrivateNodes } = props;
  const nics = (props.network?.extraNetworks ?? []).map((extra) => ({
    network: baseName(extra.networkId),
    subnetwork: baseName(extra.subnetworkId),
  }));
  return {
    ...metaArguments(props, { ignoreChanges: filledInByGke(pool) }),
    cluster,
    location,
    project: props.project,
    timeouts: props.timeouts,
    nodeLocations: [placement.zone!],
    nodeConfig: nodeConfig(pool),
    // The provider requires a type, and GKE stores none beside a workload policy: any other value would replace the pool at each deploy.
    placementPolicy:
      shape.hosts > 1
        ? { type: usesWorkloadPolicy(pool) ? '' : 'COMPACT', tpuTopology: shape.topology, policyName }
        : undefined,
    management: when(autoRepair ?? autoUpgrade, () => ({ autoRepair, autoUpgrade })),
    queuedProvisioning: when(props.queuedProvisioning, (enabled) => ({ enabled })),
    networkConfig: when(enablePrivateNodes ?? nics[0], () => ({
      enablePrivateNodes,
      additionalNodeNetworkConfigs: when(nics[0], () => nics),
    })),
  };
}

/** Hardware that the catalogue does not know is taken to be newer than TPU7x. */
export function usesWorkloadPolicy({ shape }: ResolvedPool): boolean {
  return shape.hosts > 1 && (shape.traits ? shape.traits.gkeNeedsWorkloadPolicy === true : true);
}

function nodeConfig({
  props,
  shape,
  placement,
  serviceAccount,
  metadata,
  tags,
}: ResolvedPool): ContainerNodePoolNodeConfig {
  const { flexStart } = props;
  const disk = bootDisk(props, shape);
  const reservation = when(props.reservationName, (name) => ({
    consumeReservationType: 'SPECIFIC_RESERVATION',
    key: RESERVATION_KEY,
    values: [reservationValue(name, placement.project)],
  }));
  return {
    machineType: shape.machineType,
    diskSizeGb: disk.size,
    diskType: disk.type,
    imageType: props.bootDiskConfig?.sourceImage,
    bootDiskKmsKey: disk.kmsKey,
    serviceAccount: serviceAccount?.email,
    oauthScopes: serviceAccount?.scope ?? ALL_SCOPES,
    spot: props.spot || undefined,
    flexStart: flexStart && true,
    maxRunDuration: flexStart?.maxRunDuration,
    reservationAffinity: flexStart ? { consumeReservationType: 'NO_RESERVATION' } : reservation,
    resourceLabels: props.labels,
    labels: props.nodeLabels,
    taint: props.taints,
    tags,
    // GKE adds this key, and the provider would replace the pool to remove it.
    metadata: isKnown(metadata) ? { 'disable-legacy-endpoints': 'true', ...metadata } : metadata,
    shieldedInstanceConfig: props.shieldedInstanceConfig,
    gcfsConfig: when(props.enableImageStreaming, (enabled) => ({ enabled })),
    gvnic: when(props.enableGvnic, (enabled) => ({ enabled })),
    workloadMetadataConfig: when(props.workloadMetadataMode, (mode) => ({ mode })),
    hostMaintenancePolicy: when(props.maintenanceInterval, (maintenanceInterval) => ({
      maintenanceInterval,
    })),
    linuxNodeConfig: when(props.sysctls, (sysctls) => ({ sysctls })),
  };
}

function filledInByGke({ props }: ResolvedPool): string[] {
  return [
    'initial_node_count',
    'node_config[0].advanced_machine_features',
    'node_config[0].guest_accelerator',
    ...(props.queuedProvisioning === undefined ? ['queued_provisioning'] : []),
  ];
}
