export { TpuChecks } from './app/tpu-checks';
export { CapacityType } from './formats/capacity-type';
export type { SupportProps } from './validation/meta-arguments';
export { type TpuProblem, TpuValidationError } from './validation/problem';
export { ProviderVersions } from './app/provider-versions';
export type { ITpuBucket, ITpuIdentity, ITpuNetwork } from './app/surroundings';

export { Accelerator, TpuRoute } from './hardware/accelerator';
export { AcceleratorType } from './hardware/accelerator-type';
export type { CustomAcceleratorProps } from './hardware/custom-accelerator';
export { StartupScript } from './surroundings/startup/startup-script';
export type {
  FetchSecretOptions,
  MountBucketOptions,
  MountDiskOptions,
  MountOptions,
  PipInstallOptions,
} from './surroundings/startup/step-options';
export { TpuNetworkBase } from './surroundings/network/network-base';
export {
  type ExistingNetworkProps,
  NatMode,
  type SharedVpc,
  type TpuNetworkOptions,
  type TpuNetworkProps,
} from './surroundings/network/network-props';
export { TpuNetwork } from './surroundings/network/tpu-network';
export { TpuIdentityBase } from './surroundings/identity/identity-base';
export { TpuIdentity, type TpuIdentityProps } from './surroundings/identity/tpu-identity';
export { TpuBucketBase } from './surroundings/storage/bucket-base';
export type { ExistingBucketProps } from './surroundings/storage/existing-bucket';
export { TpuBucket, type TpuBucketProps } from './surroundings/storage/tpu-bucket';
export { TpuApis } from './surroundings/apis/tpu-apis';

export type {
  AttachedDisk,
  BootDiskConfig,
  ComputeBootDiskConfig,
  CustomerEncryptionKey,
  HostProps,
  NetworkConfig,
  ServiceAccount,
  ShieldedInstanceConfig,
  VmProps,
} from './tpu/host-props';
export type { FlexStart } from './tpu/capacity';
export type { CapacityOption } from './tpu/capacity-options';
export type { MachineProps } from './tpu/machine-props';
export type { SingleTpuProps, TpuProps, TpuTimeouts } from './tpu/tpu-props';
export { SingleTpuConstruct, TpuConstruct } from './tpu/tpu-construct';

export { NetworkEndpoint, NetworkEndpointList } from './cloud-tpu/vm/network-endpoints';
export type { AcceleratorConfig, NodeConfig, SchedulingConfig } from './cloud-tpu/node/node-config';
export type { TpuGuards } from './cloud-tpu/guards';
export { QueuedResource } from './cloud-tpu/queued/queued-resource';
export type {
  Guaranteed,
  Interval,
  MultisliceParams,
  NodeSpec,
  QueuedResourceProps,
  QueueingPolicy,
} from './cloud-tpu/queued/queued-resource-props';
export { TpuApiProvider, type TpuApiProviderProps } from './cloud-tpu/providers/tpu-api-provider';
export { type FleetDataDisk, TpuFleet, type TpuFleetProps } from './cloud-tpu/vm/tpu-fleet';
export { TpuNode, type TpuNodeProps, type TpuNodeSchedulingConfig } from './cloud-tpu/legacy-node/tpu-node';
export { TpuVm, type TpuVmProps } from './cloud-tpu/vm/tpu-vm';
export type { TpuVmConfig } from './cloud-tpu/vm/vm-resource';
export type { TpuSliceProps } from './compute/slice-props';
export { TpuSlice } from './compute/tpu-slice';
export type { SliceAutoscaling, Taint, TpuNodePoolOptions, TpuNodePoolProps } from './gke/node-pool-props';
export type { HugepagesConfig, NodeTuningProps, UpgradeSettings } from './gke/node-tuning';
export type { Toleration } from './gke/scheduling';
export { TpuNodePool } from './gke/tpu-node-pool';
export type { ITpuNodes } from './gke/tpu-nodes';
export type { ITpuCluster } from './gke/cluster/cluster';
export { TpuClusterBase } from './gke/cluster/cluster-base';
export {
  type ClusterOptions,
  ControlPlaneEndpoint,
  type ExistingClusterProps,
  type JobSetController,
  type SystemPool,
  type TpuClusterProps,
} from './gke/cluster/cluster-props';
export type { MaintenanceExclusion, MaintenanceWindow } from './gke/cluster/maintenance';
export { TpuCluster } from './gke/cluster/tpu-cluster';
export type { TpuComputeClassProps } from './gke/compute-class/class-props';
export { TpuComputeClass } from './gke/compute-class/tpu-compute-class';
export { KubernetesObjects } from './gke/kubernetes/kubernetes-objects';

export type { PatchOptions } from './gke/kubernetes/patches/patches';
export type { TpuJobProps } from './workloads/job-props';
export { TpuJob } from './workloads/tpu-job';
export { TpuService, type TpuServiceProps } from './workloads/tpu-service';
export { TpuWorkload } from './workloads/tpu-workload';
export type { BucketMount, SecretKeyRef, WorkloadProps } from './workloads/workload-props';

export type { TpuRate } from './report/prices';
export { TpuBudget, type TpuBudgetProps } from './report/tpu-budget';
export { TpuReport, type TpuReportOptions, type TpuReportRow } from './report/tpu-report';
export { TpuReservation, type TpuReservationProps } from './report/tpu-reservation';

// Python and Java see only this entry point.
export { type SynthResult, TpuTesting } from './testing/tpu-testing';
