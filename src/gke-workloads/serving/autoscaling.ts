/** Scaling by a metric that the server reports to Prometheus. */
import type { Fields } from '../../gke/kubernetes/fields';
import { integer, knownAtSynth, number, objectOf, refine, word } from '../../validation/readers';
import { durationOrNone } from '../../validation/values';
import { periodUpTo, secondsIn } from './rollout-props';

/** How a service's count of copies follows its load. */
export interface Autoscaling {
  /** The most copies. The pool must have slices for them, and a budget counts them all. */
  readonly maxReplicas: number;
  /** A gauge that the server reports, such as `vllm:num_requests_waiting`. One that ends in `_total` counts by the second. */
  readonly metric: string;
  /** The value of the metric that each copy should have, on average. */
  readonly target: number;
  /**
   * The fewest copies. It cannot be 0, since no copy would be left to report the metric.
   * @default 1
   */
  readonly minReplicas?: number;
  /**
   * The path, on the service's port, of its metrics in Prometheus' format.
   * @default '/metrics'
   */
  readonly metricsPath?: string;
  /**
   * How long the load must stay low before a copy is stopped, up to an hour.
   * @default '10m'
   */
  readonly scaleDownAfter?: string;
}

const RENAMED: Readonly<Record<string, string>> = { 'vllm:gpu_cache_usage_perc': 'vllm:kv_cache_usage_perc' };

// Google's samples write the name as the autoscaler has it.
const metric = refine(knownAtSynth(word), (value, problems) => {
  const name = value.replace(/^prometheus\.googleapis\.com[|/](.*)[|/](gauge|counter)$/, '$1');
  if (!/^[A-Za-z_:][\w:]*$/.test(name))
    return problems.refuse(
      'INVALID_VALUE',
      value,
      "Pass a metric's name alone, such as vllm:num_requests_waiting.",
    );
  if (Object.hasOwn(RENAMED, name))
    return problems.refuse('INVALID_VALUE', value, `vLLM no longer reports it. Use ${RENAMED[name]}.`);
  return /_bucket$|^vllm:\w+_seconds$/.test(name)
    ? problems.refuse(
        'INVALID_VALUE',
        value,
        'That is a histogram. Use a gauge, such as the requests that wait.',
      )
    : name;
});

const copies = knownAtSynth(integer(1, 100_000));

export const autoscaling = refine(
  objectOf<Autoscaling>(
    {
      maxReplicas: copies,
      metric,
      target: knownAtSynth(number(0.001, 1e12)),
      minReplicas: (value, problems) =>
        value === 0
          ? problems.refuse(
              'INVALID_VALUE',
              0,
              'No copy would be left to report the metric. Pass at least 1.',
            )
          : copies(value, problems),
      metricsPath: refine(word, (path) => path.replace(/^\/?/, '/')),
      scaleDownAfter: periodUpTo(3600, durationOrNone),
    },
    { required: { maxReplicas: '4', metric: "'vllm:num_requests_waiting'", target: '10' } },
  ),
  (read, problems) =>
    (read.minReplicas ?? 1) > read.maxReplicas
      ? problems
          .at('minReplicas')
          .refuse(
            'CONFLICTING_PROPS',
            read.minReplicas,
            `It is above maxReplicas, ${read.maxReplicas}. Lower it.`,
          )
      : read,
);

/** `servers` are the labels of the pods that report the metric. */
export function autoscalingObjects(
  { minReplicas = 1, maxReplicas, metric: name, target, metricsPath, scaleDownAfter = '10m' }: Autoscaling,
  { apiVersion, kind }: Fields,
  metadata: Fields,
  servers: Record<string, string>,
): Fields[] {
  const pods = {
    metric: { name: `prometheus.googleapis.com|${name}|${name.endsWith('_total') ? 'counter' : 'gauge'}` },
    target: {
      type: 'AverageValue',
      averageValue: Number.isInteger(target) ? `${target}` : `${Math.round(target * 1000)}m`,
    },
  };
  return [
    {
      apiVersion: 'monitoring.googleapis.com/v1',
      kind: 'PodMonitoring',
      metadata,
      spec: {
        selector: { matchLabels: servers },
        endpoints: [{ port: 'http', path: metricsPath ?? '/metrics', interval: '15s' }],
      },
    },
    {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata,
      spec: {
        scaleTargetRef: { apiVersion, kind, name: metadata.name },
        minReplicas,
        maxReplicas,
        metrics: [{ type: 'Pods', pods }],
        behavior: { scaleDown: { stabilizationWindowSeconds: secondsIn(scaleDownAfter) } },
      },
    },
  ];
}
