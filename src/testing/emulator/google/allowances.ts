/**
 * What a project may use: the states of its APIs, its quotas and the zones' machine types. Nothing is limited, unless
 * `projects/P/quotas/METRIC` has `{ buckets: [{ limit, zone, region, tpu_family }] }`, or a machine type's path has
 * `{ isOffered: false }`. No create is held to these.
 */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { link } from './compute';
import { visibleProject } from './permissions';
import type { Request, Service } from './routes';
import { check, idIn, last, projectOf, Refusal } from './service';

/** The metrics that projects' listings have shown. */
const METRICS = [
  /^tpu\.googleapis\.com\/tpu-(v2s|v3s|v3s-pod|v4s-pod|v5s-litepod|v5s-litepod-serving|v5p|v6e)(-preemptible)?$/,
  /^compute\.googleapis\.com\/((preemptible_)?tpu_(lite_podslice_v5|v5p)|preemptible_tpu(_v6e|7x)|tpus_per_tpu_family)$/,
];
const UNLIMITED = -1;

function batchGet(cloud: Cloud, { path, query }: Request): Json {
  const parent = `projects/${visibleProject(cloud, path).projectNumber}`;
  const names = query.getAll('names');
  check(names.length > 0 && names.length <= 30, 'A request takes between 1 and 30 services.');
  const services = names.map((name) => {
    check(projectOf(name) === path, `${name} is not below ${path}.`);
    return {
      name: `${parent}/services/${last(name)}`,
      parent,
      config: { name: last(name) },
      state: cloud.find(name)?.state ?? 'DISABLED',
    };
  });
  return { services };
}

/** Its buckets go from the least specific to the most, and a limit of 0 is left out. */
function limitFor(scope: 'zone' | 'region', byFamily: boolean, given: Json[]): Json {
  const own = given.filter((bucket) => ('zone' in bucket ? 'zone' : 'region') === scope);
  const hasDefault = own.some((bucket) => Object.keys(bucket).length === 1);
  return {
    unit: `1/{project}/{${scope}}${byFamily ? '/{tpu_family}' : ''}`,
    isPrecise: true,
    quotaBuckets: [...(hasDefault ? [] : [{ limit: UNLIMITED }]), ...own]
      .sort((a, b) => Object.keys(a).length - Object.keys(b).length)
      .map(({ limit, ...dimensions }) => ({
        ...(limit !== 0 && { effectiveLimit: String(limit), defaultLimit: String(limit) }),
        ...(Object.keys(dimensions).length > 0 && { dimensions }),
      })),
  };
}

function quotaMetric(cloud: Cloud, { path }: Request): Json {
  const project = projectOf(path);
  const { projectNumber } = visibleProject(cloud, project);
  const metric = path.split('/consumerQuotaMetrics/')[1];
  const { buckets = [], isVisible = true } = cloud.find(`${project}/quotas/${last(metric)}`) ?? {};
  const service = idIn('services', path);
  if (!isVisible || !metric.startsWith(`${service}/`) || !METRICS.some((each) => each.test(metric)))
    throw new Refusal(404, 'notFound', `Quota metric '${metric}' was not found.`);
  const byFamily = metric.endsWith('_family');
  const scopes = byFamily ? (['region'] as const) : (['zone', 'region'] as const);
  return {
    name: `projects/${projectNumber}/services/${service}/consumerQuotaMetrics/${encodeURIComponent(metric)}`,
    metric,
    unit: '1',
    consumerQuotaLimits: scopes.map((scope) => ({ metric, ...limitFor(scope, byFamily, buckets) })),
  };
}

function machineType(cloud: Cloud, { path }: Request): Json {
  if (cloud.find(path)?.isOffered === false)
    throw new Refusal(404, 'notFound', `The resource '${path}' was not found`);
  return { kind: 'compute#machineType', name: last(path), zone: idIn('zones', path), selfLink: link(path) };
}

export const allowances: Service = {
  routes: [
    ['GET', /^serviceusage\/v1\/(projects\/[^/]+)\/services:batchGet$/, batchGet],
    [
      'GET',
      /^serviceusage\/v1beta1\/(projects\/[^/]+\/services\/[^/]+\/consumerQuotaMetrics\/.+)$/,
      quotaMetric,
    ],
    ['GET', /^compute\/v1\/(projects\/[^/]+\/zones\/[^/]+\/machineTypes\/[^/]+)$/, machineType],
  ],
};
