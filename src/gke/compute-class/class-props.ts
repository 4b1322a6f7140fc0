import type { ITerraformDependable } from 'cdktf';
import { identity, type ITpuIdentity } from '../../app/interfaces';
import type { Accelerator } from '../../hardware/accelerator';
import { type CapacityOption, capacityOptions } from '../../tpu/capacity-options';
import { machineFields } from '../../tpu/machine-props';
import { dependsOn } from '../../validation/meta-arguments';
import { rfc1035Name } from '../../validation/names';
import { objectOf, plainFlag, refine } from '../../validation/readers';
import { resourceLink, zone } from '../../validation/values';
import { type ITpuCluster, tpuCluster } from '../cluster/cluster';
import { maxPodsPerNode } from '../node-pool/node-tuning';

/** The props of `TpuComputeClass`. */
export interface TpuComputeClassProps {
  /** The cluster in which GKE creates the nodes. */
  readonly cluster: ITpuCluster;
  /**
   * The class's name, of up to 40 characters.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * The slice, such as `v6e-8`. See `AcceleratorType`.
   * @default - what `machineType` and `topology` say
   */
  readonly acceleratorType?: string | Accelerator;
  /**
   * Chips per side, such as `4x4x8`.
   * @default - the accelerator type's usual one, or one host of `machineType`
   */
  readonly topology?: string;
  /**
   * The machine type of each host, such as `ct6e-standard-4t`.
   * @default - the accelerator type's
   */
  readonly machineType?: string;
  /**
   * Where and how GKE asks for nodes, best first. A class cannot carry `race`, `network`, `acceleratorType` or
   * `runtimeVersion`, and carries `waitFor` only for a slice of several hosts.
   * @default - on demand in `zone`
   */
  readonly capacityOptions?: CapacityOption[];
  /**
   * The zone of each option that names none.
   * @default - that of a zonal cluster, or else the provider's
   */
  readonly zone?: string;
  /**
   * Lets GKE evict pods to move them when a better option has room again. It suits a service, not a job.
   * @default false
   */
  readonly optimizeRulePriority?: boolean;
  /**
   * The account that the nodes run as.
   * @default - the cluster's `identity`
   */
  readonly identity?: ITpuIdentity;
  /**
   * An existing placement or workload policy, by name, for a slice of several hosts.
   * @default - GKE's placement through v6e; for later generations a workload policy is created
   */
  readonly placementPolicyName?: string;
  /**
   * The most pods on a node, from 8 to 256.
   * @default - as the cluster
   */
  readonly maxPodsPerNode?: number;
  /**
   * Whether Terraform installs the Kubernetes objects. False leaves applying `manifests` to you.
   * @default true
   */
  readonly deploy?: boolean;
  /**
   * Resources and constructs that must exist before this one.
   * @default - only the cluster, and the nodes' grants
   */
  readonly dependsOn?: ITerraformDependable[];
}

export const hasReservedPrefix = (name: string): boolean => /^(gke|autopilot)/.test(name);

const IN_AN_OPTION = 'Say it in one of the capacityOptions.';

export const computeClassProps = objectOf<TpuComputeClassProps>(
  {
    cluster: tpuCluster,
    name: refine(rfc1035Name(40), (name, problems) =>
      hasReservedPrefix(name)
        ? problems.refuse(
            'INVALID_NAME',
            name,
            'GKE keeps names that start with gke or autopilot for its own classes. Rename it.',
          )
        : name,
    ),
    acceleratorType: machineFields.acceleratorType,
    topology: machineFields.topology,
    machineType: machineFields.machineType,
    capacityOptions,
    zone,
    optimizeRulePriority: plainFlag,
    identity,
    placementPolicyName: resourceLink,
    maxPodsPerNode,
    deploy: plainFlag,
    dependsOn,
  },
  {
    required: { cluster: "new TpuCluster(this, 'cluster')" },
    misplacedProps: {
      spot: IN_AN_OPTION,
      reservationName: IN_AN_OPTION,
      flexStart: IN_AN_OPTION,
      zones: IN_AN_OPTION,
      sliceCount: 'A class has as many slices as its jobs and services ask for.',
    },
  },
);
