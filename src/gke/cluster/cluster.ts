import type { TerraformProvider, TerraformResource, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { ITpuIdentity, ITpuNetwork } from '../../app/surroundings';
import { instance, type Reader } from '../../validation/readers';
import type { TpuNodePoolOptions } from '../node-pool-props';
import type { TpuNodePool } from '../tpu-node-pool';
import type { ClusterOptions } from './cluster-props';

/** A GKE cluster that TPUs can run in, created or existing. */
export interface ITpuCluster extends IConstruct {
  /** The cluster's name. */
  readonly name: string;
  /** Its region or zone. */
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

/** The resource or the data source that has a cluster's attributes. */
export type ClusterSource = Pick<
  TerraformResource,
  'getStringAttribute' | 'interpolationForAttribute' | 'fqn' | 'friendlyUniqueId'
>;

/** What pools, classes and workloads need to know of their cluster. Names are as the code gives them, not attributes. */
export interface ClusterDetails extends ClusterOptions {
  readonly name: string;
  readonly location: string;
  readonly source: ClusterSource;
  /** Set for a cluster that this app creates. */
  readonly created?: { readonly resource: TerraformResource; readonly systemPool: TerraformResource };
  readonly version?: string;
  readonly autoprovisioningScopes?: string[];
}

export type Cluster = ITpuCluster & { readonly _details: ClusterDetails };

export const isTpuCluster = (value: unknown): value is Cluster =>
  typeof value === 'object' && value !== null && '_details' in value && 'addNodePool' in value;

export const tpuCluster: Reader<ITpuCluster> = instance(
  isTpuCluster,
  'a TpuCluster, or TpuCluster.fromExisting(...) for one that exists',
);

export const detailsOf = (cluster: ITpuCluster): ClusterDetails => (cluster as Cluster)._details;

/** What must exist before anything is added to the cluster. */
export function readinessOf(cluster: ITpuCluster): TerraformResource[] {
  const { created } = detailsOf(cluster);
  return created ? [created.systemPool] : [];
}

/** A provider serves only the stack that declares it. */
export function providerIn(stack: IConstruct, cluster: ITpuCluster): TerraformProvider | undefined {
  const { provider } = detailsOf(cluster);
  return provider?.cdktfStack === stack ? provider : undefined;
}
