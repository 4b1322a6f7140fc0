export { TpuChecks } from './core/checks';
export { CapacityType } from './core/inventory';
export type { SupportProps } from './core/meta-arguments';
export { type TpuProblem, TpuValidationError } from './core/problem';
export { ProviderVersions } from './core/provider-versions';
export type { ITpuBucket, ITpuIdentity, ITpuNetwork } from './core/surroundings';

export { Accelerator, TpuRoute } from './hardware/accelerator';
export { AcceleratorType } from './hardware/accelerator-type';
export type { CustomAcceleratorProps } from './hardware/custom-accelerator';
export {
  type FetchSecretOptions,
  type MountDiskOptions,
  type MountOptions,
  StartupScript,
} from './startup/startup-script';
export { TpuNetworkBase } from './network/network-base';
export {
  type ExistingNetworkProps,
  NatMode,
  type SharedVpc,
  type TpuNetworkOptions,
  type TpuNetworkProps,
} from './network/network-props';
export { TpuNetwork } from './network/tpu-network';
export { TpuIdentityBase } from './identity/identity-base';
export { TpuIdentity, type TpuIdentityProps } from './identity/tpu-identity';
export { TpuBucketBase } from './storage/bucket-base';
export type { ExistingBucketProps } from './storage/existing-bucket';
export { TpuBucket, type TpuBucketProps } from './storage/tpu-bucket';
export { TpuApis } from './services/tpu-apis';

export type {
  AttachedDisk,
  BootDiskConfig,
  ComputeBootDiskConfig,
  CustomerEncryptionKey,
  FlexStart,
  HostProps,
  NetworkConfig,
  ServiceAccount,
  ShieldedInstanceConfig,
  VmProps,
} from './common/host-props';
export type { MachineProps } from './common/machine-props';
export type { SingleTpuProps, TpuProps, TpuTimeouts } from './common/props';
export { SingleTpuConstruct, TpuConstruct } from './common/tpu-construct';

export { NetworkEndpoint, NetworkEndpointList } from './cloud-tpu/network-endpoints';
export type { AcceleratorConfig, NodeConfig, SchedulingConfig } from './cloud-tpu/node-config';
export { QueuedResource } from './cloud-tpu/queued-resource';
export type {
  Guaranteed,
  Interval,
  MultisliceParams,
  NodeSpec,
  QueuedResourceProps,
  QueueingPolicy,
} from './cloud-tpu/queued-resource-props';
export { TpuApiProvider, type TpuApiProviderProps } from './cloud-tpu/tpu-api-provider';
export { type FleetDataDisk, TpuFleet, type TpuFleetProps } from './cloud-tpu/tpu-fleet';
export { TpuNode, type TpuNodeProps, type TpuNodeSchedulingConfig } from './cloud-tpu/tpu-node';
export { TpuVm, type TpuVmProps } from './cloud-tpu/tpu-vm';
export type { TpuVmConfig } from './cloud-tpu/vm-resource';
export type { TpuSliceProps } from './compute/slice-props';
export { TpuSlice } from './compute/tpu-slice';
export type { SliceAutoscaling, Taint, TpuNodePoolProps } from './gke/node-pool-props';
export { type Toleration, TpuNodePool } from './gke/tpu-node-pool';

export type { TpuRate } from './report/prices';
export { TpuBudget, type TpuBudgetProps } from './report/tpu-budget';
export { TpuReport, type TpuReportOptions, type TpuReportRow } from './report/tpu-report';
export { TpuReservation, type TpuReservationProps } from './report/tpu-reservation';
