/** The variables that point Terraform, its providers and the command at the emulator. */

/** By the API's name in `GOOGLE_…_CUSTOM_ENDPOINT`. Providers 6 and 7 name some differently. */
const PATHS = {
  ARTIFACT_REGISTRY: 'artifactregistry/v1',
  BACKEND_STORAGE: 'storage/v1',
  CLOUD_BILLING: 'billing/v1',
  CLOUD_RUN_V2: 'run/v2',
  CLOUD_SCHEDULER: 'cloudscheduler/v1',
  COMPUTE: 'compute/v1',
  CONTAINER: 'container/v1',
  FILESTORE: 'file/v1',
  IAM: 'iam/v1',
  IAM_BETA: 'iam/v1',
  LUSTRE: 'lustre/v1',
  // The provider adds the version, since dashboards have another than alert policies.
  MONITORING: 'monitoring',
  RESOURCE_MANAGER: 'resourcemanager/v1',
  SECRET_MANAGER: 'secretmanager/v1',
  SERVICE_NETWORKING: 'servicenetworking/v1',
  SERVICE_USAGE: 'serviceusage/v1',
  STORAGE: 'storage/v1',
  TPU: 'v1',
  TPU_V2: 'v2alpha1',
};

export const isApi = (name: string): boolean =>
  ['download', ...Object.values(PATHS)].some((path) => path.split('/')[0] === name);

/** Each would be used in place of the access token, or refused beside it. */
const LOGINS = [
  'GOOGLE_CREDENTIALS',
  'GOOGLE_CLOUD_KEYFILE_JSON',
  'GCLOUD_KEYFILE_JSON',
  'GOOGLE_IMPERSONATE_SERVICE_ACCOUNT',
  'GOOGLE_BACKEND_CREDENTIALS',
  'GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT',
];

export const environmentFor = (endpoint: string): Record<string, string> => ({
  ...Object.fromEntries(
    Object.entries(PATHS).map(([api, path]) => [`GOOGLE_${api}_CUSTOM_ENDPOINT`, `${endpoint}/${path}/`]),
  ),
  TPU_KEEPER_RELEASES: `${endpoint}/releases`,
  CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU: `${endpoint}/`,
  CLOUDSDK_AUTH_ACCESS_TOKEN: 'emulator',
  ...Object.fromEntries(LOGINS.map((name) => [name, ''])),
  // A remote run would have none of these variables, and the real credentials.
  TF_FORCE_LOCAL_BACKEND: '1',
  CHECKPOINT_DISABLE: '1',
  DISABLE_VERSION_CHECK: '1',
});
