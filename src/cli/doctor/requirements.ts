/** What Google demands of whoever creates each type of resource. Each role is a predefined one that has the permissions. */
import type { Block } from './resources';

export interface Requirement {
  /** Those that must be enabled in its project, without `.googleapis.com`. */
  readonly apis: readonly string[];
  readonly role: string;
  readonly permissions: readonly string[];
  /** For what is done to another resource: the argument that names it. A grant on that alone is enough. */
  readonly on?: string;
  /** The service accounts that it runs as, where undefined stands for Compute Engine's default one. */
  readonly runsAs?: (block: Block) => (string | undefined)[];
}

/** Terraform takes a nested block both as an object and as a list of one. */
export const nested = (block: Block | Block[] | undefined): Block => [block].flat()[0] ?? {};

const needs = (apis: string[], role: string, ...permissions: string[]): Requirement => ({
  apis,
  role,
  permissions,
});
const instances = (permission: string): Requirement =>
  needs(['compute'], 'compute.instanceAdmin.v1', `compute.${permission}`);
const networks = (permission: string): Requirement =>
  needs(['compute'], 'compute.networkAdmin', `compute.${permission}`);
const monitoring = (permission: string): Requirement =>
  needs(['monitoring'], 'monitoring.editor', `monitoring.${permission}`);

const ownAccount = (block: Block): (string | undefined)[] => [nested(block.service_account).email];
/** A host of Compute Engine that has no such block has no account at all. */
const hostAccount = (block: Block): (string | undefined)[] =>
  block.service_account ? ownAccount(block) : [];
const nodeAccount = (block: Block): (string | undefined)[] => [
  nested(block.node_config).service_account ??
    nested(nested(block.cluster_autoscaling).auto_provisioning_defaults).service_account,
];

// Queued resources have no permissions of their own.
const TPU = needs(['tpu', 'compute'], 'tpu.admin', 'tpu.nodes.create', 'tpu.nodes.get');

export const REQUIREMENTS: Readonly<Partial<Record<string, Requirement>>> = {
  tpuapi_node: { ...TPU, runsAs: ownAccount },
  tpuapi_queued_resource: {
    ...TPU,
    runsAs: (block) => [block.node_specs].flat().flatMap((spec) => ownAccount(spec?.node ?? {})),
  },
  // The keeper's grant on the same bucket asks for more.
  tpuapi_keeper_bundle: needs([], ''),
  google_tpu_node: TPU,
  google_tpu_v2_vm: { ...TPU, runsAs: ownAccount },
  google_tpu_v2_queued_resource: { ...TPU, runsAs: () => [undefined] },

  google_compute_disk: instances('disks.create'),
  google_compute_instance: { ...instances('instances.create'), runsAs: hostAccount },
  google_compute_instance_group_manager: instances('instanceGroupManagers.create'),
  google_compute_instance_template: { ...instances('instanceTemplates.create'), runsAs: hostAccount },
  google_compute_resource_policy: instances('resourcePolicies.create'),
  'data.google_compute_instance_group': instances('instanceGroups.get'),

  google_compute_address: networks('addresses.createInternal'),
  google_compute_global_address: networks('globalAddresses.createInternal'),
  google_compute_network: networks('networks.create'),
  google_compute_router: networks('routers.create'),
  google_compute_router_nat: networks('routers.update'),
  google_compute_subnetwork: networks('subnetworks.create'),
  google_compute_subnetwork_iam_member: { ...networks('subnetworks.setIamPolicy'), on: 'subnetwork' },
  google_compute_firewall: needs(['compute'], 'compute.securityAdmin', 'compute.firewalls.create'),
  google_service_networking_connection: needs(
    ['servicenetworking', 'cloudresourcemanager'],
    'compute.networkAdmin',
    'servicenetworking.services.addPeering',
  ),

  google_container_cluster: {
    ...needs(['container'], 'container.clusterAdmin', 'container.clusters.create'),
    runsAs: nodeAccount,
  },
  google_container_node_pool: {
    ...needs(['container'], 'container.clusterAdmin', 'container.clusters.update'),
    runsAs: nodeAccount,
  },
  'data.google_container_cluster': needs(['container'], 'container.clusterViewer', 'container.clusters.get'),

  'data.google_client_config': needs([], ''),
  'data.google_project': needs([], 'browser', 'resourcemanager.projects.get'),
  google_project_iam_member: needs(
    ['cloudresourcemanager'],
    'resourcemanager.projectIamAdmin',
    'resourcemanager.projects.setIamPolicy',
  ),
  google_project_service: needs([], 'serviceusage.serviceUsageViewer', 'serviceusage.services.list'),
  google_service_account: needs(['iam'], 'iam.serviceAccountAdmin', 'iam.serviceAccounts.create'),
  google_service_account_iam_member: {
    ...needs([], 'iam.serviceAccountAdmin', 'iam.serviceAccounts.setIamPolicy'),
    on: 'service_account_id',
  },

  google_storage_bucket: needs(['storage'], 'storage.admin', 'storage.buckets.create'),
  google_storage_bucket_iam_member: {
    ...needs(['storage'], 'storage.admin', 'storage.buckets.setIamPolicy'),
    on: 'bucket',
  },
  google_storage_bucket_object: {
    ...needs(['storage'], 'storage.objectUser', 'storage.objects.create'),
    on: 'bucket',
  },
  'data.google_storage_bucket': { ...needs([], 'storage.bucketViewer', 'storage.buckets.get'), on: 'name' },
  google_filestore_instance: needs(['file'], 'file.editor', 'file.instances.create'),
  'data.google_filestore_instance': needs(['file'], 'file.viewer', 'file.instances.get'),
  google_lustre_instance: needs(['lustre'], 'lustre.admin', 'lustre.instances.create'),
  'data.google_lustre_instance': needs(['lustre'], 'lustre.viewer', 'lustre.instances.get'),

  google_secret_manager_secret_iam_member: {
    ...needs(['secretmanager'], 'secretmanager.admin', 'secretmanager.secrets.setIamPolicy'),
    on: 'secret_id',
  },
  google_artifact_registry_repository_iam_member: {
    ...needs(['artifactregistry'], 'artifactregistry.admin', 'artifactregistry.repositories.setIamPolicy'),
    on: 'repository',
  },

  google_cloud_run_v2_job: {
    ...needs(['run'], 'run.admin', 'run.jobs.create'),
    runsAs: (block) => [nested(nested(block.template).template).service_account],
  },
  google_cloud_run_v2_job_iam_member: { ...needs(['run'], 'run.admin', 'run.jobs.setIamPolicy'), on: 'name' },
  google_cloud_scheduler_job: {
    ...needs(['cloudscheduler'], 'cloudscheduler.admin', 'cloudscheduler.jobs.create'),
    runsAs: (block) => [nested(nested(block.http_target).oauth_token).service_account_email ?? []].flat(),
  },
  google_monitoring_alert_policy: monitoring('alertPolicies.create'),
  google_monitoring_dashboard: monitoring('dashboards.create'),
  google_monitoring_notification_channel: monitoring('notificationChannels.create'),
};

export const ACT_AS = needs([], 'iam.serviceAccountUser', 'iam.serviceAccounts.actAs');
/** The provider enables an API only if it is not enabled yet. */
export const ENABLE = needs([], 'serviceusage.serviceUsageAdmin', 'serviceusage.services.enable');
/** A new cluster has no role bindings yet, so only IAM can let Helm install there. */
export const INSTALL = needs([], 'container.admin', 'container.secrets.create');
/** An alert on a log also makes a rule in Cloud Logging. */
export const LOG_ALERT = needs([], 'logging.configWriter', 'logging.notificationRules.create');
