/** The arguments that all pools of a TpuNodePool have in common. */
import type {
  ContainerNodePoolConfig,
  ContainerNodePoolNodeConfig,
} from '@cdktf/provider-google/lib/container-node-pool';
import type { Construct } from 'constructs';
import { CapacityType } from '../../contract/capacity-type';
import { baseName } from '../../terraform/expressions';
import { isKnown } from '../../terraform/tokens';
import { type Capacity, capacityOf, timeoutsForCapacity } from '../../tpu/capacity';
import { ALL_SCOPES } from '../../tpu/host-settings';
import { bootDisk } from '../../tpu/machine-props';
import { RESERVATION_KEY, reservationValue } from '../../tpu/reservation';
import { metaArguments } from '../../tpu/tpu-props';
import { usesWorkloadPolicy } from '../common/workload-policy';
import { clusterPrivacy, needsClusterPrivacy } from './cluster-privacy';
import type { PoolProps } from './node-pool-props';
import { tunedNodeConfig } from './node-tuning';
import { poolMetadata } from './pool-metadata';
import type { ResolvedPool } from './resolve-pool';

/** A block that exists only when its value is given. */
function when<V, B>(value: V | undefined, block: (value: V) => B): B | undefined {
  return value === undefined ? undefined : block(value);
}

export function poolConfig(
  scope: Construct,
  pool: ResolvedPool,
  policyName: string | undefined,
): ContainerNodePoolConfig {
  const { props, shape, placements, cluster, location } = pool;
  const { flexStart, autoRepair = flexStart ? false : undefined, autoUpgrade } = props;
  const enablePrivateNodes = needsClusterPrivacy(pool)
    ? clusterPrivacy(scope, pool)
    : props.enablePrivateNodes;
  const nics = (props.network?.extraNetworks ?? []).map((extra) => ({
    network: baseName(extra.networkId),
    subnetwork: baseName(extra.subnetworkId),
  }));
  return {
    ...metaArguments(props, {
      ignoreChanges: [
        ...filledInByGke(props),
        ...(needsClusterPrivacy(pool) ? ['network_config[0].enable_private_nodes'] : []),
        ...guessedLocation(pool),
      ],
    }),
    cluster,
    location,
    project: props.project,
    timeouts: timeoutsForCapacity(props),
    nodeLocations: placements.map(({ zone }) => zone!),
    nodeConfig: nodeConfig(pool),
    // The provider requires a type, and GKE stores none beside a workload policy: any other value would replace the pool at each deploy.
    placementPolicy:
      shape.hosts > 1
        ? { type: usesWorkloadPolicy(pool) ? '' : 'COMPACT', tpuTopology: shape.topology, policyName }
        : undefined,
    maxPodsPerNode: props.maxPodsPerNode,
    version: props.nodeVersion,
    upgradeSettings: props.upgradeSettings,
    management: when(autoRepair ?? autoUpgrade, () => ({ autoRepair, autoUpgrade })),
    queuedProvisioning: when(props.queuedProvisioning, (enabled) => ({ enabled })),
    networkConfig: when(enablePrivateNodes, () => ({
      enablePrivateNodes,
      additionalNodeNetworkConfigs: when(nics[0], () => nics),
    })),
  };
}

function nodeConfig(pool: ResolvedPool): ContainerNodePoolNodeConfig {
  const { props, shape, placement, serviceAccount, tags } = pool;
  const disk = bootDisk(props, shape);
  return {
    machineType: shape.machineType,
    diskSizeGb: disk.size,
    diskType: disk.type,
    imageType: props.bootDiskConfig?.sourceImage,
    bootDiskKmsKey: disk.kmsKey,
    serviceAccount: serviceAccount?.email,
    oauthScopes: serviceAccount?.scope ?? ALL_SCOPES,
    ...capacityConfig(capacityOf(props), placement.project),
    resourceLabels: props.labels,
    // The provider cannot remove the last label, so an empty map would show a change at every deploy.
    labels:
      isKnown(props.nodeLabels) && Object.keys(props.nodeLabels).length === 0 ? undefined : props.nodeLabels,
    taint: props.taints,
    tags,
    metadata: poolMetadata(pool),
    shieldedInstanceConfig: props.shieldedInstanceConfig,
    gcfsConfig: when(props.enableImageStreaming, (enabled) => ({ enabled })),
    gvnic: when(props.enableGvnic, (enabled) => ({ enabled })),
    workloadMetadataConfig: when(props.workloadMetadataMode, (mode) => ({ mode })),
    hostMaintenancePolicy: when(props.maintenanceInterval, (maintenanceInterval) => ({
      maintenanceInterval,
    })),
    ...tunedNodeConfig(props),
  };
}

function capacityConfig(
  { type, reservationName, maxRunDuration }: Capacity,
  project: string | undefined,
): ContainerNodePoolNodeConfig {
  switch (type) {
    case CapacityType.SPOT:
      return { spot: true };
    case CapacityType.FLEX_START:
      return {
        flexStart: true,
        maxRunDuration,
        reservationAffinity: { consumeReservationType: 'NO_RESERVATION' },
      };
    case CapacityType.RESERVED: {
      const values = [reservationValue(reservationName!, project)];
      return {
        reservationAffinity: { consumeReservationType: 'SPECIFIC_RESERVATION', key: RESERVATION_KEY, values },
      };
    }
    default:
      return {};
  }
}

/** The provider would replace a pool at every deploy for what GKE fills in here. */
export function filledInByGke(props: Pick<PoolProps, 'threadsPerCore' | 'queuedProvisioning'>): string[] {
  return [
    'initial_node_count',
    ...(props.threadsPerCore === undefined ? ['node_config[0].advanced_machine_features'] : []),
    'node_config[0].guest_accelerator',
    ...(props.queuedProvisioning === undefined ? ['queued_provisioning'] : []),
  ];
}

/** For `ignore_changes`. If a token resolves to a cluster's path, the provider stores that path's location, not ours. */
function guessedLocation({ props: { cluster, location } }: ResolvedPool): string[] {
  return typeof cluster === 'string' && !isKnown(cluster) && location === undefined ? ['location'] : [];
}
