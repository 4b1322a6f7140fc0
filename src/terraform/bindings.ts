/* eslint-disable @typescript-eslint/no-require-imports -- each module loads when a construct first needs it */
import type { ArtifactRegistryRepositoryIamMember } from '@cdktf/provider-google/lib/artifact-registry-repository-iam-member';
import type { CloudRunV2Job } from '@cdktf/provider-google/lib/cloud-run-v2-job';
import type { CloudRunV2JobIamMember } from '@cdktf/provider-google/lib/cloud-run-v2-job-iam-member';
import type { CloudSchedulerJob } from '@cdktf/provider-google/lib/cloud-scheduler-job';
import type { ComputeAddress } from '@cdktf/provider-google/lib/compute-address';
import type { ComputeDisk } from '@cdktf/provider-google/lib/compute-disk';
import type { ComputeFirewall } from '@cdktf/provider-google/lib/compute-firewall';
import type { ComputeGlobalAddress } from '@cdktf/provider-google/lib/compute-global-address';
import type { ComputeInstance } from '@cdktf/provider-google/lib/compute-instance';
import type { ComputeInstanceGroupManager } from '@cdktf/provider-google/lib/compute-instance-group-manager';
import type { ComputeInstanceTemplate } from '@cdktf/provider-google/lib/compute-instance-template';
import type { ComputeNetwork } from '@cdktf/provider-google/lib/compute-network';
import type { ComputeResourcePolicy } from '@cdktf/provider-google/lib/compute-resource-policy';
import type { ComputeRouter } from '@cdktf/provider-google/lib/compute-router';
import type { ComputeRouterNat } from '@cdktf/provider-google/lib/compute-router-nat';
import type { ComputeSubnetwork } from '@cdktf/provider-google/lib/compute-subnetwork';
import type { ComputeSubnetworkIamMember } from '@cdktf/provider-google/lib/compute-subnetwork-iam-member';
import type { ContainerCluster } from '@cdktf/provider-google/lib/container-cluster';
import type { ContainerNodePool } from '@cdktf/provider-google/lib/container-node-pool';
import type { DataGoogleClientConfig } from '@cdktf/provider-google/lib/data-google-client-config';
import type { DataGoogleComputeInstanceGroup } from '@cdktf/provider-google/lib/data-google-compute-instance-group';
import type { DataGoogleContainerCluster } from '@cdktf/provider-google/lib/data-google-container-cluster';
import type { DataGoogleFilestoreInstance } from '@cdktf/provider-google/lib/data-google-filestore-instance';
import type { DataGoogleLustreInstance } from '@cdktf/provider-google/lib/data-google-lustre-instance';
import type { DataGoogleProject } from '@cdktf/provider-google/lib/data-google-project';
import type { DataGoogleStorageBucket } from '@cdktf/provider-google/lib/data-google-storage-bucket';
import type { FilestoreInstance } from '@cdktf/provider-google/lib/filestore-instance';
import type { LustreInstance } from '@cdktf/provider-google/lib/lustre-instance';
import type { MonitoringAlertPolicy } from '@cdktf/provider-google/lib/monitoring-alert-policy';
import type { MonitoringDashboard } from '@cdktf/provider-google/lib/monitoring-dashboard';
import type { MonitoringNotificationChannel } from '@cdktf/provider-google/lib/monitoring-notification-channel';
import type { ProjectIamMember } from '@cdktf/provider-google/lib/project-iam-member';
import type { ProjectService } from '@cdktf/provider-google/lib/project-service';
import type { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import type { SecretManagerSecretIamMember } from '@cdktf/provider-google/lib/secret-manager-secret-iam-member';
import type { ServiceAccount } from '@cdktf/provider-google/lib/service-account';
import type { ServiceAccountIamMember } from '@cdktf/provider-google/lib/service-account-iam-member';
import type { ServiceNetworkingConnection } from '@cdktf/provider-google/lib/service-networking-connection';
import type { StorageBucket } from '@cdktf/provider-google/lib/storage-bucket';
import type { StorageBucketIamMember } from '@cdktf/provider-google/lib/storage-bucket-iam-member';
import type { StorageBucketObject } from '@cdktf/provider-google/lib/storage-bucket-object';
import type { TpuNode } from '@cdktf/provider-google/lib/tpu-node';
import type { GoogleTpuV2QueuedResource } from '@cdktf/provider-google-beta/lib/google-tpu-v2-queued-resource';
import type { GoogleTpuV2Vm } from '@cdktf/provider-google-beta/lib/google-tpu-v2-vm';
import type { DataHelmTemplate } from '@cdktf/provider-helm/lib/data-helm-template';
import type { Release } from '@cdktf/provider-helm/lib/release';

type Binding<T = unknown> = (() => T) & { readonly apis: readonly string[] };

/** `apis` are those that `TpuApis` enables before a resource of the class is created. */
const needing = <T>(apis: readonly string[], load: () => T): Binding<T> => Object.assign(load, { apis });

export const googleProviderClass = (): typeof GoogleProvider =>
  require('@cdktf/provider-google/lib/provider').GoogleProvider;

/** The generated classes of the google provider. */
export const google = {
  TpuNode: needing(
    ['tpu', 'compute'],
    (): typeof TpuNode => require('@cdktf/provider-google/lib/tpu-node').TpuNode,
  ),
  ComputeDisk: needing(
    ['compute'],
    (): typeof ComputeDisk => require('@cdktf/provider-google/lib/compute-disk').ComputeDisk,
  ),
  ComputeFirewall: needing(
    ['compute'],
    (): typeof ComputeFirewall => require('@cdktf/provider-google/lib/compute-firewall').ComputeFirewall,
  ),
  ComputeInstance: needing(
    ['compute'],
    (): typeof ComputeInstance => require('@cdktf/provider-google/lib/compute-instance').ComputeInstance,
  ),
  ComputeInstanceGroupManager: needing(
    ['compute'],
    (): typeof ComputeInstanceGroupManager =>
      require('@cdktf/provider-google/lib/compute-instance-group-manager').ComputeInstanceGroupManager,
  ),
  ComputeInstanceTemplate: needing(
    ['compute'],
    (): typeof ComputeInstanceTemplate =>
      require('@cdktf/provider-google/lib/compute-instance-template').ComputeInstanceTemplate,
  ),
  ComputeNetwork: needing(
    ['compute'],
    (): typeof ComputeNetwork => require('@cdktf/provider-google/lib/compute-network').ComputeNetwork,
  ),
  ComputeResourcePolicy: needing(
    ['compute'],
    (): typeof ComputeResourcePolicy =>
      require('@cdktf/provider-google/lib/compute-resource-policy').ComputeResourcePolicy,
  ),
  ComputeRouter: needing(
    ['compute'],
    (): typeof ComputeRouter => require('@cdktf/provider-google/lib/compute-router').ComputeRouter,
  ),
  ComputeRouterNat: needing(
    ['compute'],
    (): typeof ComputeRouterNat => require('@cdktf/provider-google/lib/compute-router-nat').ComputeRouterNat,
  ),
  ComputeSubnetwork: needing(
    ['compute'],
    (): typeof ComputeSubnetwork =>
      require('@cdktf/provider-google/lib/compute-subnetwork').ComputeSubnetwork,
  ),
  ComputeSubnetworkIamMember: needing(
    ['compute'],
    (): typeof ComputeSubnetworkIamMember =>
      require('@cdktf/provider-google/lib/compute-subnetwork-iam-member').ComputeSubnetworkIamMember,
  ),
  ContainerCluster: needing(
    ['container'],
    (): typeof ContainerCluster => require('@cdktf/provider-google/lib/container-cluster').ContainerCluster,
  ),
  ContainerNodePool: needing(
    ['container'],
    (): typeof ContainerNodePool =>
      require('@cdktf/provider-google/lib/container-node-pool').ContainerNodePool,
  ),
  DataGoogleClientConfig: needing(
    [],
    (): typeof DataGoogleClientConfig =>
      require('@cdktf/provider-google/lib/data-google-client-config').DataGoogleClientConfig,
  ),
  DataGoogleComputeInstanceGroup: needing(
    [],
    (): typeof DataGoogleComputeInstanceGroup =>
      require('@cdktf/provider-google/lib/data-google-compute-instance-group').DataGoogleComputeInstanceGroup,
  ),
  DataGoogleContainerCluster: needing(
    [],
    (): typeof DataGoogleContainerCluster =>
      require('@cdktf/provider-google/lib/data-google-container-cluster').DataGoogleContainerCluster,
  ),
  DataGoogleProject: needing(
    [],
    (): typeof DataGoogleProject =>
      require('@cdktf/provider-google/lib/data-google-project').DataGoogleProject,
  ),
  ProjectIamMember: needing(
    ['cloudresourcemanager'],
    (): typeof ProjectIamMember => require('@cdktf/provider-google/lib/project-iam-member').ProjectIamMember,
  ),
  ProjectService: needing(
    [],
    (): typeof ProjectService => require('@cdktf/provider-google/lib/project-service').ProjectService,
  ),
  ServiceAccount: needing(
    ['iam'],
    (): typeof ServiceAccount => require('@cdktf/provider-google/lib/service-account').ServiceAccount,
  ),
  ServiceAccountIamMember: needing(
    [],
    (): typeof ServiceAccountIamMember =>
      require('@cdktf/provider-google/lib/service-account-iam-member').ServiceAccountIamMember,
  ),
  StorageBucket: needing(
    ['storage'],
    (): typeof StorageBucket => require('@cdktf/provider-google/lib/storage-bucket').StorageBucket,
  ),
  StorageBucketIamMember: needing(
    ['storage'],
    (): typeof StorageBucketIamMember =>
      require('@cdktf/provider-google/lib/storage-bucket-iam-member').StorageBucketIamMember,
  ),
  StorageBucketObject: needing(
    ['storage'],
    (): typeof StorageBucketObject =>
      require('@cdktf/provider-google/lib/storage-bucket-object').StorageBucketObject,
  ),
  SecretManagerSecretIamMember: needing(
    ['secretmanager'],
    (): typeof SecretManagerSecretIamMember =>
      require('@cdktf/provider-google/lib/secret-manager-secret-iam-member').SecretManagerSecretIamMember,
  ),
  ArtifactRegistryRepositoryIamMember: needing(
    ['artifactregistry'],
    (): typeof ArtifactRegistryRepositoryIamMember =>
      require('@cdktf/provider-google/lib/artifact-registry-repository-iam-member')
        .ArtifactRegistryRepositoryIamMember,
  ),
  CloudRunV2Job: needing(
    ['run'],
    (): typeof CloudRunV2Job => require('@cdktf/provider-google/lib/cloud-run-v2-job').CloudRunV2Job,
  ),
  CloudRunV2JobIamMember: needing(
    ['run'],
    (): typeof CloudRunV2JobIamMember =>
      require('@cdktf/provider-google/lib/cloud-run-v2-job-iam-member').CloudRunV2JobIamMember,
  ),
  CloudSchedulerJob: needing(
    ['cloudscheduler'],
    (): typeof CloudSchedulerJob =>
      require('@cdktf/provider-google/lib/cloud-scheduler-job').CloudSchedulerJob,
  ),
  DataGoogleStorageBucket: needing(
    [],
    (): typeof DataGoogleStorageBucket =>
      require('@cdktf/provider-google/lib/data-google-storage-bucket').DataGoogleStorageBucket,
  ),
  MonitoringAlertPolicy: needing(
    ['monitoring'],
    (): typeof MonitoringAlertPolicy =>
      require('@cdktf/provider-google/lib/monitoring-alert-policy').MonitoringAlertPolicy,
  ),
  MonitoringDashboard: needing(
    ['monitoring'],
    (): typeof MonitoringDashboard =>
      require('@cdktf/provider-google/lib/monitoring-dashboard').MonitoringDashboard,
  ),
  MonitoringNotificationChannel: needing(
    ['monitoring'],
    (): typeof MonitoringNotificationChannel =>
      require('@cdktf/provider-google/lib/monitoring-notification-channel').MonitoringNotificationChannel,
  ),
  ComputeAddress: needing(
    ['compute'],
    (): typeof ComputeAddress => require('@cdktf/provider-google/lib/compute-address').ComputeAddress,
  ),
  ComputeGlobalAddress: needing(
    ['compute'],
    (): typeof ComputeGlobalAddress =>
      require('@cdktf/provider-google/lib/compute-global-address').ComputeGlobalAddress,
  ),
  DataGoogleFilestoreInstance: needing(
    [],
    (): typeof DataGoogleFilestoreInstance =>
      require('@cdktf/provider-google/lib/data-google-filestore-instance').DataGoogleFilestoreInstance,
  ),
  DataGoogleLustreInstance: needing(
    [],
    (): typeof DataGoogleLustreInstance =>
      require('@cdktf/provider-google/lib/data-google-lustre-instance').DataGoogleLustreInstance,
  ),
  FilestoreInstance: needing(
    ['file'],
    (): typeof FilestoreInstance =>
      require('@cdktf/provider-google/lib/filestore-instance').FilestoreInstance,
  ),
  LustreInstance: needing(
    ['lustre'],
    (): typeof LustreInstance => require('@cdktf/provider-google/lib/lustre-instance').LustreInstance,
  ),
  ServiceNetworkingConnection: needing(
    ['servicenetworking', 'cloudresourcemanager'],
    (): typeof ServiceNetworkingConnection =>
      require('@cdktf/provider-google/lib/service-networking-connection').ServiceNetworkingConnection,
  ),
} satisfies Record<string, Binding>;

/** The generated classes of the optional google-beta provider. */
export const googleBeta = {
  GoogleTpuV2Vm: needing(
    ['tpu', 'compute'],
    (): typeof GoogleTpuV2Vm => require('@cdktf/provider-google-beta/lib/google-tpu-v2-vm').GoogleTpuV2Vm,
  ),
  GoogleTpuV2QueuedResource: needing(
    ['tpu', 'compute'],
    (): typeof GoogleTpuV2QueuedResource =>
      require('@cdktf/provider-google-beta/lib/google-tpu-v2-queued-resource').GoogleTpuV2QueuedResource,
  ),
} satisfies Record<string, Binding>;

/** The generated classes of the optional helm provider. */
export const helm = {
  Release: (): typeof Release => require('@cdktf/provider-helm/lib/release').Release,
  DataHelmTemplate: (): typeof DataHelmTemplate =>
    require('@cdktf/provider-helm/lib/data-helm-template').DataHelmTemplate,
};
