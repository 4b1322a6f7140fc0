export { TpuChecks } from './app/tpu-checks';
export { CapacityType } from './contract/capacity-type';
export type { SupportProps } from './validation/support-props';
export { type TpuProblem, TpuValidationError } from './validation/problem';
export { ProviderVersions } from './app/provider-versions';
export { TpuOutputs } from './app/tpu-outputs';
export { type GoogleProviderOptions, TpuProviders } from './app/tpu-providers';
export type { ITpuBucket, ITpuIdentity, ITpuNetwork, ITpuStorage } from './app/interfaces';

export { Accelerator, TpuRoute } from './hardware/accelerator';
export { AcceleratorType } from './hardware/accelerator-type';
export type { CustomAcceleratorProps } from './hardware/custom-accelerator';
export { StartupScript } from './surroundings/startup/startup-script';
export type {
  FetchSecretOptions,
  MountBucketOptions,
  MountDiskOptions,
  MountOptions,
  MountStorageOptions,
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
export { MountProfile } from './surroundings/storage/fuse';
export { TpuVolumeBase } from './surroundings/storage/volume-base';
export {
  type ExistingFileSystemProps,
  FilestoreTier,
  FileSystemType,
  type TpuFileSystemProps,
} from './surroundings/storage/file-system-props';
export { TpuFileSystem } from './surroundings/storage/tpu-file-system';
export type { ExistingDiskProps, TpuDiskProps } from './surroundings/storage/disk-props';
export { TpuDisk } from './surroundings/storage/tpu-disk';
export type { Notify } from './surroundings/monitoring/notify';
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
export type { ITpuHosts } from './tpu/tpu-hosts';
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
export type { SliceAutoscaling, TpuNodePoolOptions } from './gke/node-pool/node-pool-props';
export type { Taint, Toleration } from './gke/common/scheduling';
export type { HugepagesConfig, NodeTuningProps, UpgradeSettings } from './gke/node-pool/node-tuning';
export { type ExistingPoolProps, TpuNodePool, type TpuNodePoolProps } from './gke/node-pool/tpu-node-pool';
export type { ExistingPoolOptions } from './gke/node-pool/existing-pool';
export { CpuPool, type CpuPoolOptions, type ICpuNodes } from './gke/node-pool/cpu-pool';
export type { ITpuNodes } from './gke/common/tpu-nodes';
export type { ITpuCluster } from './gke/cluster/cluster';
export { TpuClusterBase } from './gke/cluster/cluster-base';
export {
  type ExistingClusterProps,
  type SystemPool,
  type TpuClusterProps,
} from './gke/cluster/cluster-props';
export {
  type ClusterOptions,
  ControlPlaneEndpoint,
  type JobSetController,
  type KueueController,
  type LeaderWorkerSetController,
} from './gke/common/cluster-options';
export type { MaintenanceExclusion, MaintenanceWindow } from './gke/cluster/maintenance';
export { TpuCluster } from './gke/cluster/tpu-cluster';
export type { TpuComputeClassProps } from './gke/compute-class/class-props';
export { TpuComputeClass } from './gke/compute-class/tpu-compute-class';
export { KubernetesObjects } from './gke/kubernetes/kubernetes-objects';
export type { ManifestsOptions } from './gke/kubernetes/kubernetes-manifests';
export { HelmChart, type HelmChartOptions } from './gke/kubernetes/helm-chart';

export { type TpuRunProps, WhenDone } from './runs/run-props';
export { TpuRun } from './runs/tpu-run';
export type { TpuKeeperProps } from './runs/keeper/keeper-props';
export { TpuKeeper } from './runs/keeper/tpu-keeper';

export type { PatchOptions } from './gke/kubernetes/patches/patches';
export type { TpuJobProps } from './gke-workloads/job-props';
export { TpuJob } from './gke-workloads/tpu-job';
export type { Autoscaling } from './gke-workloads/serving/autoscaling';
export { type Expose, ExposeType } from './gke-workloads/serving/expose-props';
export type { Probes, Rollout } from './gke-workloads/serving/rollout-props';
export type { ServiceOptions, TpuServiceProps } from './gke-workloads/serving/service-props';
export { TpuService } from './gke-workloads/serving/tpu-service';
export type { VllmServiceProps } from './gke-workloads/serving/vllm-props';
export { VllmService } from './gke-workloads/serving/vllm-service';
export { type ExistingClaimProps, TpuClaim, type TpuClaimProps } from './gke-workloads/tpu-claim';
export { TpuWorkload } from './gke-workloads/tpu-workload';
export type { WorkloadOptions, WorkloadProps } from './gke-workloads/workload-props';
export type { BucketMount, PodMountOptions, StorageMount } from './gke-workloads/mounts';
export type { SecretKeyRef } from './gke-workloads/variables';
export type { Resources } from './gke-workloads/resources';
export type { Pathways } from './gke-workloads/pathways-props';
export type { TpuQueuesProps, TpuTeamOptions } from './gke-workloads/queues/queue-props';
export type { PoolQuota, TeamShare } from './gke-workloads/queues/quotas';
export type { ITpuTeam } from './gke-workloads/queues/team';
export { TpuQueues } from './gke-workloads/queues/tpu-queues';
export { TpuTeam } from './gke-workloads/queues/tpu-team';

export type { TpuAlertsProps } from './report/alerts/alerts-props';
export { TpuAlerts } from './report/alerts/tpu-alerts';
export type { TpuRate } from './report/prices';
export { TpuBudget, type TpuBudgetProps } from './report/tpu-budget';
export { TpuReport, type TpuReportOptions } from './report/tpu-report';
export { type TpuReportRow, type TpuRunningCost } from './report/report-row';
export { TpuReservation, type TpuReservationProps } from './report/tpu-reservation';

// Python and Java see only this entry point.
export { type MatcherType, type SynthResult, TpuTesting } from './testing/tpu-testing';
