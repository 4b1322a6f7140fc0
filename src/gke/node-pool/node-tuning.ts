/** The settings that Cluster Toolkit and xpk give TPU nodes beyond their shape and capacity. */
import type { ContainerNodePoolNodeConfig } from '@cdktf/provider-google/lib/container-node-pool';
import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { checkProviderVersion } from '../../app/provider-versions';
import { StackChecks } from '../../app/stack-checks';
import { version } from '../../formats/version-range';
import { googleProviderFor } from '../../terraform/providers';
import type { TpuProps } from '../../tpu/tpu-props';
import { integer, lowerCaseWord, objectOf, plainFlag, type Readers, refine } from '../../validation/readers';
import { gkeVersion } from '../common/gke-version';

/** How many nodes GKE takes on or away at a time when it upgrades a pool. */
export interface UpgradeSettings {
  /**
   * The nodes that it adds first, each of which needs spare TPUs.
   * @default 0
   */
  readonly maxSurge?: number;
  /**
   * The nodes that it may take away at once.
   * @default 1
   */
  readonly maxUnavailable?: number;
}

/** The huge pages that each node sets aside. */
export interface HugepagesConfig {
  /**
   * The number of 2 MiB pages.
   * @default - none
   */
  readonly hugepageSize2m?: number;
  /**
   * The number of 1 GiB pages.
   * @default - none
   */
  readonly hugepageSize1g?: number;
}

/** How the nodes of a pool are tuned. */
export interface NodeTuningProps {
  /**
   * The most pods on a node, from 8 to 256. A node takes at least twice as many addresses from the pod range.
   * @default - as the cluster
   */
  readonly maxPodsPerNode?: number;
  /**
   * `auto` has GKE create a network for each further NIC of the machine type. It needs google provider 7.31.
   * @default - one NIC, and one for each of the `network`'s extra networks
   */
  readonly acceleratorNetworkProfile?: string;
  /**
   * The GKE version that the nodes start with, such as `1.34`. GKE may upgrade them from there.
   * @default - that of the control plane
   */
  readonly nodeVersion?: string;
  /**
   * How GKE upgrades the nodes.
   * @default - GKE's choice
   */
  readonly upgradeSettings?: UpgradeSettings;
  /**
   * 1 turns simultaneous multithreading off, and 2 on.
   * @default - as the machine type
   */
  readonly threadsPerCore?: number;
  /**
   * Huge pages to set aside.
   * @default - none
   */
  readonly hugepagesConfig?: HugepagesConfig;
  /**
   * Keeps the CPUs, memory and chips of a Guaranteed pod's container on one NUMA node. It needs google provider 7.3.
   * @default - as the pool was created, at first off
   */
  readonly enableNumaAwareScheduling?: boolean;
}

export const maxPodsPerNode = integer(8, 256);

export const nodeTuningFields: Readers<NodeTuningProps> = {
  maxPodsPerNode,
  acceleratorNetworkProfile: lowerCaseWord,
  nodeVersion: gkeVersion,
  upgradeSettings: refine(
    objectOf<UpgradeSettings>({ maxSurge: integer(0), maxUnavailable: integer(0) }),
    ({ maxSurge = 0, maxUnavailable = 1 }, problems) =>
      maxSurge === 0 && maxUnavailable === 0
        ? problems
            .at('maxUnavailable')
            .refuse(
              'INVALID_VALUE',
              0,
              'With no surge either, no node could be upgraded. Raise one of the two.',
            )
        : { maxSurge, maxUnavailable },
  ),
  threadsPerCore: integer(1, 2),
  hugepagesConfig: objectOf<HugepagesConfig>({ hugepageSize2m: integer(0), hugepageSize1g: integer(0) }),
  enableNumaAwareScheduling: plainFlag,
};

export function tunedNodeConfig(
  props: NodeTuningProps & { readonly sysctls?: Record<string, string> },
): ContainerNodePoolNodeConfig {
  const { threadsPerCore, sysctls, hugepagesConfig: pages, enableNumaAwareScheduling: isNumaAware } = props;
  const hugepagesConfig = pages && {
    hugepageSize2M: pages.hugepageSize2m,
    hugepageSize1G: pages.hugepageSize1g,
  };
  return {
    advancedMachineFeatures: threadsPerCore === undefined ? undefined : { threadsPerCore },
    linuxNodeConfig: (sysctls ?? hugepagesConfig) && { sysctls, hugepagesConfig },
    kubeletConfig:
      isNumaAware === undefined ? undefined : { cpuManagerPolicy: isNumaAware ? 'static' : 'none' },
  };
}

/** The bindings were generated from provider 6.50, so what came later is written as overrides. */
export function addNewerSettings(
  scope: Construct,
  pools: TerraformResource[],
  props: NodeTuningProps & TpuProps,
): void {
  const add = (prop: keyof NodeTuningProps, minor: number, overrides: Record<string, unknown>): void => {
    if (!props[prop]) return;
    for (const [path, value] of Object.entries(overrides))
      pools.forEach((pool) => pool.addOverride(path, value));
    const need = {
      from: version(7, minor),
      below: Infinity,
      reason: `${prop} needs 7.${minor} or later`,
      example: '~> 7.31',
    };
    StackChecks.of(scope).add((review) =>
      checkProviderVersion(googleProviderFor(scope, props.provider), need, () => review.problemsOf(scope)),
    );
  };
  add('acceleratorNetworkProfile', 31, {
    'network_config.accelerator_network_profile': props.acceleratorNetworkProfile,
  });
  add('enableNumaAwareScheduling', 3, {
    'node_config.kubelet_config.topology_manager': { policy: 'restricted' },
    'node_config.kubelet_config.memory_manager': { policy: 'Static' },
  });
}
