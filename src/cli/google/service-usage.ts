/** Which APIs a project has enabled, and its quotas. */
import { regionOfZone } from '../../formats/resource-paths';
import type { Connection } from '../../tpu-api/connection';
import { ApiError } from '../../tpu-api/errors';

interface ServiceStates {
  readonly services: { readonly name: string; readonly state?: string }[];
}

export interface QuotaMetric {
  readonly metric: string;
  readonly consumerQuotaLimits?: {
    /** Such as `1/{project}/{zone}`. */
    readonly unit: string;
    readonly quotaBuckets?: {
      /** Left out when it is 0, and -1 when there is no limit. */
      readonly effectiveLimit?: string;
      readonly dimensions?: Readonly<Record<string, string>>;
    }[];
  }[];
}

export interface QuotaLimit {
  /** The zone or the region that it limits. */
  readonly location: string;
  readonly limit: number;
}

/** Takes up to 30 names, such as `tpu.googleapis.com`. */
export async function disabledAmong(
  connection: Connection,
  project: string,
  services: string[],
): Promise<string[]> {
  const query = new URLSearchParams(
    services.map((service): [string, string] => ['names', `projects/${project}/services/${service}`]),
  );
  const answer = await connection.call<ServiceStates>(
    { method: 'GET', url: `/v1/projects/${encodeURIComponent(project)}/services:batchGet?${query}` },
    { accepts: (states) => Array.isArray(states.services) },
  );
  // The answer names the project by its number.
  return services.filter((service) =>
    answer.services.some(({ name, state }) => name.endsWith(`/${service}`) && state === 'DISABLED'),
  );
}

/** Undefined if the project has no such metric. Its name starts with that of its service. */
export async function quotaMetric(
  connection: Connection,
  project: string,
  name: string,
): Promise<QuotaMetric | undefined> {
  const path = ['projects', project, 'services', name.split('/')[0], 'consumerQuotaMetrics', name];
  try {
    return await connection.call<QuotaMetric>(
      { method: 'GET', url: `/v1beta1/${path.map(encodeURIComponent).join('/')}` },
      { accepts: ({ metric }) => metric === name },
    );
  } catch (error) {
    if (error instanceof ApiError && error.status.code === 404) return undefined;
    throw error;
  }
}

/** A metric may limit both a zone and its region. In each limit, the bucket that names the most dimensions counts. */
export function limitsIn(
  { consumerQuotaLimits = [] }: QuotaMetric,
  zone: string,
  family?: string,
): QuotaLimit[] {
  const here: Partial<Record<string, string>> = { zone, region: regionOfZone(zone), tpu_family: family };
  return consumerQuotaLimits.flatMap(({ unit, quotaBuckets = [] }) => {
    const location = here[/\{(zone|region)\}/.exec(unit)?.[1] ?? ''];
    const [bucket] = quotaBuckets
      .map(({ effectiveLimit = '0', dimensions = {} }) => ({
        limit: Number(effectiveLimit),
        named: Object.entries(dimensions),
      }))
      .filter(({ named }) => named.every(([key, value]) => here[key]?.toLowerCase() === value.toLowerCase()))
      .sort((a, b) => b.named.length - a.named.length);
    return location && bucket ? { location, limit: bucket.limit < 0 ? Infinity : bucket.limit } : [];
  });
}
