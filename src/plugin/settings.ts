/** The provider block, completed from the variables that the Google provider reads. */
import { type Attributes, BOOL, NUMBER, STRING, STRINGS } from './protocol/schema';
import { holdsUnknown, type Values } from './protocol/values';

export const PROVIDER_ATTRIBUTES: Attributes = {
  project: STRING,
  zone: STRING,
  credentials: { ...STRING, sensitive: true },
  access_token: { ...STRING, sensitive: true },
  scopes: STRINGS,
  impersonate_service_account: STRING,
  impersonate_service_account_delegates: STRINGS,
  billing_project: STRING,
  user_project_override: BOOL,
  endpoint: STRING,
  max_retries: NUMBER,
};

export interface Settings {
  readonly project?: string;
  readonly zone?: string;
  readonly credentials?: string;
  readonly accessToken?: string;
  readonly scopes: string[];
  readonly impersonateServiceAccount?: string;
  readonly delegates?: string[];
  readonly iamCredentialsEndpoint?: string;
  readonly billingProject?: string;
  readonly endpoint: string;
  readonly maxRetries: number;
  /** The attributes that come from resources which do not exist yet. */
  readonly unknown: string[];
}

export function settingsOf(config: Values, environment: NodeJS.ProcessEnv): Settings {
  const unknown = Object.keys(config).filter((name) => holdsUnknown(config[name]));
  const own = (name: string): Values[string] =>
    unknown.includes(name) ? undefined : (config[name] ?? undefined);
  const variable = (...names: string[]): string | undefined =>
    names.map((name) => environment[name]?.trim()).find(Boolean);
  const text = (name: string, ...variables: string[]): string | undefined =>
    unknown.includes(name) ? undefined : own(name)?.trim() || variable(...variables);
  const hasOwnLogin = text('credentials') ?? text('access_token');
  const billsOtherProject =
    own('user_project_override') ?? /^(1|t|true)$/i.test(variable('USER_PROJECT_OVERRIDE') ?? '');
  return {
    project: text(
      'project',
      'GOOGLE_PROJECT',
      'GOOGLE_CLOUD_PROJECT',
      'GCLOUD_PROJECT',
      'CLOUDSDK_CORE_PROJECT',
    ),
    zone: text('zone', 'GOOGLE_ZONE', 'GCLOUD_ZONE', 'CLOUDSDK_COMPUTE_ZONE'),
    credentials: hasOwnLogin
      ? text('credentials')
      : variable('GOOGLE_CREDENTIALS', 'GOOGLE_CLOUD_KEYFILE_JSON', 'GCLOUD_KEYFILE_JSON'),
    accessToken: hasOwnLogin ? text('access_token') : variable('GOOGLE_OAUTH_ACCESS_TOKEN'),
    scopes: own('scopes') ?? ['https://www.googleapis.com/auth/cloud-platform'],
    impersonateServiceAccount: text('impersonate_service_account', 'GOOGLE_IMPERSONATE_SERVICE_ACCOUNT'),
    delegates: own('impersonate_service_account_delegates')?.map((each: string) =>
      each.includes('/') ? each : `projects/-/serviceAccounts/${each}`,
    ),
    iamCredentialsEndpoint: variable('GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT')?.replace(/(\/v1)?\/?$/, ''),
    billingProject: billsOtherProject ? text('billing_project', 'GOOGLE_BILLING_PROJECT') : undefined,
    endpoint: (text('endpoint', 'TPUAPI_ENDPOINT') ?? 'https://tpu.googleapis.com').replace(/\/+$/, ''),
    maxRetries: own('max_retries') ?? 8,
    unknown,
  };
}
