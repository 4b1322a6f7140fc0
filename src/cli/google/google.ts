/** Google's APIs, called with the provider's client and credentials. */
import type { Route } from '../../contract/route';
import { RUN_FORMAT_VERSION } from '../../contract/run';
import { lastSegment } from '../../formats/resource-paths';
import { TpuApi } from '../../tpu-api/client';
import { Connection, type Transport } from '../../tpu-api/connection';
import { Deadline, systemClock } from '../../tpu-api/deadline';
import { ApiError, consumerOf } from '../../tpu-api/errors';
import { lazyTransport } from '../../tpu-api/lazy-transport';
import { GOOGLE_ENDPOINT, type Settings, settingsOf } from '../../tpu-api/settings';
import { StorageFolder, storageSettings } from '../../tpu-api/storage-folder';
import { UsageError } from '../run';
import { oneLine } from '../terminal';

const APIS = {
  'cloud-tpu': { title: 'Cloud TPU API', service: 'tpu', role: 'tpu.viewer', variable: 'TPUAPI_ENDPOINT' },
  compute: {
    title: 'Compute Engine',
    service: 'compute',
    role: 'compute.viewer',
    variable: 'GOOGLE_COMPUTE_CUSTOM_ENDPOINT',
  },
  gke: {
    title: 'GKE',
    service: 'container',
    role: 'container.clusterViewer',
    variable: 'GOOGLE_CONTAINER_CUSTOM_ENDPOINT',
  },
  run: {
    title: 'Cloud Run',
    service: 'run',
    role: 'run.viewer',
    variable: 'GOOGLE_CLOUD_RUN_V2_CUSTOM_ENDPOINT',
  },
  'service-usage': {
    title: 'Service Usage',
    service: 'serviceusage',
    role: 'serviceusage.serviceUsageViewer',
    variable: 'GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT',
  },
  'resource-manager': {
    title: 'Resource Manager',
    service: 'cloudresourcemanager',
    role: 'browser',
    variable: 'GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT',
  },
  iam: {
    title: 'IAM',
    service: 'iam',
    role: 'iam.serviceAccountViewer',
    variable: 'GOOGLE_IAM_CUSTOM_ENDPOINT',
  },
  storage: {
    title: 'Cloud Storage',
    service: 'storage',
    role: 'storage.objectViewer',
    variable: 'GOOGLE_STORAGE_CUSTOM_ENDPOINT',
  },
} as const;
export type Api = keyof typeof APIS;
const BASE_URLS = {
  compute: 'https://compute.googleapis.com/compute/v1',
  gke: 'https://container.googleapis.com/v1',
  run: 'https://run.googleapis.com/v2',
  // Services and quotas are in different versions of it, so its calls name theirs.
  'service-usage': 'https://serviceusage.googleapis.com',
  'resource-manager': 'https://cloudresourcemanager.googleapis.com/v1',
  iam: 'https://iam.googleapis.com/v1',
};
const OPENID_URL = 'https://openidconnect.googleapis.com/v1';

/** A part of the project that a listing lacks. */
export interface NotRead {
  readonly route: Route;
  /** Unset when it is the whole API. */
  readonly zone?: string;
  readonly reason: string;
  /** It was not asked, because the settings point away from Google. */
  readonly wasSkipped?: boolean;
}

/** A person is waiting, so an outage is reported after seconds and not after the provider's minute. */
const RETRIES = 3;
export const LOG_IN = 'Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS.';

export class Google {
  /** With the settings that a provider block without any would have. */
  public static fromEnvironment(project: string | undefined, stop?: AbortSignal): Google {
    const settings = settingsOf({ project }, process.env);
    if (settings.project) return new Google(settings, settings.project, stop);
    throw new UsageError('No project is set. Pass --project, or set GOOGLE_PROJECT.');
  }

  /** One for each endpoint, since a transport holds its login. */
  private readonly transports = new Map<string, Transport>();

  /** `environment` has the variables of the custom endpoints. */
  constructor(
    public readonly settings: Settings,
    public readonly project: string,
    private readonly stop: AbortSignal = new AbortController().signal,
    private readonly environment: NodeJS.ProcessEnv = process.env,
  ) {}

  /** It reads through v2alpha1, which has every field. Take one for each task, since its polls slow down as it is used. */
  public get tpus(): TpuApi {
    return new TpuApi(this.connectionTo(this.settings.endpoint), 'v2alpha1');
  }

  /** Undefined while TPUs go to an emulator and this API has no endpoint of its own, so that Google is not called. */
  public connectionFor(api: Api): Connection | undefined {
    const endpoint = this.endpointOf(api);
    return endpoint ? this.connectionTo(endpoint) : undefined;
  }

  /** It tells whose a token is. The google provider has no other endpoint for it, so an emulator's user is not known. */
  public get openId(): Connection | undefined {
    return this.settings.endpoint === GOOGLE_ENDPOINT ? this.connectionTo(OPENID_URL) : undefined;
  }

  public runFolder(url: string): StorageFolder {
    return this.folderAt(url, RUN_FORMAT_VERSION);
  }

  public folderAt(url: string, version?: number): StorageFolder {
    return new StorageFolder(url, this.connectionTo(storageSettings(this.settings).endpoint), version);
  }

  /** The cause and the remedy, in one line. `role` is what the call needs, if that is more than reading. */
  public explain(error: unknown, route: Api, role: string = APIS[route].role): string {
    const { message } = error as Error;
    const [summary] = message.split('\n\n');
    if (message.startsWith('Could not log in')) return oneLine(`${summary} ${LOG_IN}`);
    if (!(error instanceof ApiError)) return oneLine(message);
    const { cause, remedy } = error.diagnosis;
    // The API must be enabled in the project that the call is charged to, which may be another.
    const consumer = lastSegment(consumerOf(error.status) ?? this.project);
    const remedies: Partial<Record<typeof cause, string>> = {
      'api-disabled': `Run \`gcloud services enable ${APIS[route].service}.googleapis.com --project=${consumer}\`.`,
      permission: `The account needs roles/${role} on project ${this.project}.`,
      credentials: LOG_IN,
      'rate-limit': 'Try again in a minute.',
      internal: 'Try again.',
    };
    return oneLine(`${error.diagnosis.message.replace(/[^.]$/, '$&.')} ${remedies[cause] ?? remedy}`);
  }

  private endpointOf(api: Api): string | undefined {
    if (api === 'cloud-tpu') return this.settings.endpoint;
    if (api === 'storage') return this.settings.storageEndpoint;
    const custom = this.environment[APIS[api].variable]?.trim().replace(/\/+$/, '');
    if (custom) return api === 'service-usage' ? custom.replace(/\/v1$/, '') : custom;
    return this.settings.endpoint === GOOGLE_ENDPOINT ? BASE_URLS[api] : undefined;
  }

  private connectionTo(endpoint: string): Connection {
    const transport = this.transports.get(endpoint) ?? lazyTransport({ ...this.settings, endpoint });
    this.transports.set(endpoint, transport);
    const deadline = new Deadline(systemClock(this.stop), Infinity);
    return new Connection(transport, deadline, this.settings.maxRetries ?? RETRIES);
  }
}

export const serviceOf = (api: Api): string => APIS[api].service;

export const whyDenied = (api: Api, project: string): string =>
  `Reading ${APIS[api].service}.googleapis.com needs roles/${APIS[api].role} on project ${project}.`;

export const whySkipped = (api: Api): string =>
  `TPUAPI_ENDPOINT is not Google's, and ${APIS[api].variable} is not set.`;

export const skipped = (route: Route): NotRead => ({ route, reason: whySkipped(route), wasSkipped: true });

export const unreachable = (route: Route, zone: string): NotRead => ({
  route,
  zone,
  reason: 'Google could not reach it. Try again later.',
});

export const describeNotRead = ({ route, zone, reason }: NotRead): string =>
  `Not read: ${APIS[route].title}${zone ? ` in ${zone}` : ''}. ${reason}`;

/** The zones of a listing, where none stands for all. */
export const isIn = (zones: readonly string[] | undefined, zone: string): boolean =>
  zones?.includes(zone) ?? true;
