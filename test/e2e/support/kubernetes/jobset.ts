/** Stand-ins for JobSet's definition, chart and controller, written from its API reference. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { anyObject, definition, integer, listOf, object, oneOf, string } from './schema';

// The API server checks a template when it becomes a Job, so `jobsOf` is what tests it.
export const JOBSETS = definition(
  'jobset.x-k8s.io/v1alpha2',
  'JobSet',
  'jobsets',
  'Namespaced',
  object({
    'replicatedJobs!': listOf(object({ 'name!': string, replicas: integer(0), 'template!': anyObject })),
    failurePolicy: object({
      maxRestarts: integer(0),
      rules: listOf(
        object({
          'name!': string,
          'action!': oneOf('FailJobSet', 'RestartJobSet', 'RestartJobSetAndIgnoreMaxRestarts'),
          onJobFailureReasons: listOf(oneOf('PodFailurePolicy', 'BackoffLimitExceeded', 'DeadlineExceeded')),
        }),
      ),
    }),
    ttlSecondsAfterFinished: integer(0),
  }),
);

/** A chart with the definition alone. The real one has a webhook that nothing here would serve. */
export function writeJobSetChart(folder: string) {
  mkdirSync(join(folder, 'crds'), { recursive: true });
  writeFileSync(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: jobset\nversion: 0.0.1\n');
  writeFileSync(join(folder, 'crds/jobsets.json'), JSON.stringify(JOBSETS));
  return folder;
}

const JOB_KEY = 'jobset.sigs.k8s.io/job-key';

/** Exclusive placement draws a Job's pods together, and keeps those of every other Job away. */
function exclusiveAffinity(key: string, topologyKey: string) {
  const term = (...matchExpressions: object[]) => ({
    requiredDuringSchedulingIgnoredDuringExecution: [
      { topologyKey, namespaceSelector: {}, labelSelector: { matchExpressions } },
    ],
  });
  return {
    podAffinity: term({ key: JOB_KEY, operator: 'In', values: [key] }),
    podAntiAffinity: term(
      { key: JOB_KEY, operator: 'Exists' },
      { key: JOB_KEY, operator: 'NotIn', values: [key] },
    ),
  };
}

/** The Jobs that the controller would create. */
export function jobsOf({ metadata: { name: jobSet, namespace, annotations }, spec }: any) {
  const topologyKey = annotations?.['alpha.jobset.sigs.k8s.io/exclusive-topology'];
  return spec.replicatedJobs.flatMap(({ name: replicated, replicas, template }) =>
    Array.from({ length: replicas }, (_, index) => {
      const name = `${jobSet}-${replicated}-${index}`;
      const job = structuredClone({
        apiVersion: 'batch/v1',
        kind: 'Job',
        ...template,
        metadata: { name, namespace },
      });
      const pod = job.spec.template;
      Object.assign(((pod.metadata ??= {}).labels ??= {}), {
        [JOB_KEY]: name,
        'jobset.sigs.k8s.io/jobset-name': jobSet,
        'jobset.sigs.k8s.io/job-index': `${index}`,
      });
      Object.assign(
        pod.spec,
        { subdomain: jobSet },
        topologyKey && { affinity: exclusiveAffinity(name, topologyKey) },
      );
      return job;
    }),
  );
}
