import type { ITerraformDependable, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { ITpuIdentity, ITpuNetwork } from '../../app/interfaces';
import { instance, type Reader } from '../../validation/readers';
import { isTpuCluster } from '../common/cluster-details';
import type { TpuNodePoolOptions } from '../node-pool/node-pool-props';
import type { TpuNodePool } from '../node-pool/tpu-node-pool';

/** A GKE cluster that TPUs can run in, created or existing. */
export interface ITpuCluster extends IConstruct, ITerraformDependable {
  /** The cluster's name. */
  readonly name: string;
  /** The cluster's region or zone. */
  readonly location: string;
  /** The project that holds it. */
  readonly project: string;
  /** The address of its control plane, without `https://`. */
  readonly endpoint: string;
  /** The command that points `kubectl` at it. */
  readonly credentialsCommand: string;
  /** The network that its pools join, if it is known. */
  readonly network?: ITpuNetwork;
  /** The account that its nodes run as, if it is known. */
  readonly identity?: ITpuIdentity;
  /** Adds TPU slices, as a `TpuNodePool` below the cluster. */
  addNodePool(id: string, options: TpuNodePoolOptions): TpuNodePool;
  /** Lets another stack reach the cluster, which it must to remove the last of its workloads there. The JobSet controller then outlasts the app's jobs. */
  connectFrom(stack: TerraformStack): void;
}

export const tpuCluster: Reader<ITpuCluster> = instance(
  isTpuCluster,
  'a TpuCluster, or TpuCluster.fromExisting(...) for one that exists',
);
