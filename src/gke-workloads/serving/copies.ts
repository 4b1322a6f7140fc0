/** The object that keeps a service's copies: a Deployment, or for slices of several hosts a LeaderWorkerSet. */
import { WORKLOAD_LABEL } from '../../contract/helm-releases';
import { COPY_LABELS, ONE_POOL_FOR_EACH_COPY } from '../../contract/job-labels';
import { copyOf, type Fields } from '../../gke/kubernetes/fields';
import { type Escape, unexpanded } from '../../gke/kubernetes/text';
import { mainOf, type Pod, PROBES } from '../pod';
import { labelsOf, METRICS_PORT, podTemplate } from '../pod-template';
import type { ResolvedWorkload } from '../resolve-workload';
import { PROBE_PERIOD_SECONDS, startupSeconds } from './pod-life';
import { secondsIn } from './rollout-props';
import { DEFAULT_PORT, type TpuServiceProps } from './service-props';

export type Service = ResolvedWorkload<TpuServiceProps>;

export const isMultiHost = ({ nodes }: Service): boolean => nodes.shape.hosts > 1;

/** The labels of the pods that take requests. */
export const serversOf = (service: Service): Record<string, string> => ({
  ...labelsOf(service.name),
  ...(isMultiHost(service) && { [COPY_LABELS.host]: '0' }),
});

/** LeaderWorkerSet makes a headless Service of its own name. */
export const serviceNameOf = (service: Service): string =>
  isMultiHost(service) ? `${service.name}-leader` : service.name;

export function serverPod(service: Service, escape: Escape): Fields {
  const { port = DEFAULT_PORT, readinessPath: path } = service.props;
  const probe = path === undefined ? { tcpSocket: { port: 'http' } } : { httpGet: { path, port: 'http' } };
  const container = {
    ports: [{ name: 'http', containerPort: port }, METRICS_PORT],
    readinessProbe: { ...probe, initialDelaySeconds: 15, periodSeconds: PROBE_PERIOD_SECONDS },
  };
  return podTemplate(service, { container, spec: {} }, escape);
}

export function copiesOf(service: Service, metadata: Fields, pod: Fields, escape: Escape): Fields {
  const { props, nodes, name } = service;
  const { replicas = 1, rollout: { surge = 0, waitUntilReady = '0s' } = {} } = props;
  // Unless the user has allowed for it, a copy beyond the replicas would wait for chips that the old ones hold.
  const pace = { maxSurge: surge, maxUnavailable: surge > 0 ? 0 : 1 };
  if (!isMultiHost(service)) {
    const spec = {
      replicas,
      selector: { matchLabels: labelsOf(name) },
      strategy: { type: 'RollingUpdate', rollingUpdate: pace },
      progressDeadlineSeconds: Math.max(3600, startupSeconds(props), secondsIn(waitUntilReady)),
      template: pod,
    };
    return { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec };
  }
  return {
    apiVersion: 'leaderworkerset.x-k8s.io/v1',
    kind: 'LeaderWorkerSet',
    metadata: { ...metadata, annotations: ONE_POOL_FOR_EACH_COPY },
    spec: {
      replicas,
      rolloutStrategy: { type: 'RollingUpdate', rollingUpdateConfiguration: pace },
      leaderWorkerTemplate: {
        size: nodes.shape.hosts,
        // A slice cannot go on without one of its hosts.
        restartPolicy: 'RecreateGroupOnPodRestart',
        leaderTemplate: pod,
        workerTemplate: workerPod(pod, props, escape),
      },
    },
  };
}

/** A worker answers no requests, and so no probe. It drains as its leader does, which needs it until then. */
function workerPod(leader: Fields, { workerCommand }: TpuServiceProps, escape: Escape): Fields {
  const pod = copyOf(leader);
  const main = (mainOf(pod as unknown as Pod) ?? {}) as Fields;
  for (const probe of PROBES) delete main[probe];
  if (workerCommand)
    Object.assign(main, { command: workerCommand.map((each) => escape(unexpanded(each))), args: undefined });
  return pod;
}

export function serviceOf(service: Service, metadata: Fields, spec: Fields = { type: 'ClusterIP' }): Fields {
  const ports = [{ name: 'http', port: service.props.port ?? DEFAULT_PORT, targetPort: 'http' }];
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata,
    spec: { ...spec, selector: serversOf(service), ports },
  };
}

/** The loss of any pod takes its whole copy, whose pods then block every further eviction until it is ready. */
export const disruptionBudgetOf = ({ name }: Service, metadata: Fields): Fields => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { ...metadata, name: `${name}-copies` },
  spec: {
    selector: { matchLabels: { [WORKLOAD_LABEL]: name } },
    maxUnavailable: 1,
    // A copy that never gets ready would otherwise hold up its node.
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
  },
});
