/** What is in the scopes of a command line. */
import { WORKLOAD_LABEL } from '../../contract/helm-releases';
import { COPY_LABELS } from '../../contract/job-labels';
import type { KubernetesObject } from './control-plane';
import type { Scope } from './find-workloads';
import { type JobStatus, readJobs } from './jobs';
import type { Workload } from './pod-logs';

const unique = <T>(items: T[], keyOf: (item: T) => string): T[] => [
  ...new Map(items.map((each) => [keyOf(each), each])).values(),
];

/** Each namespace is read once. One that cannot be read is named, and never passes for empty. */
export async function jobsIn(scopes: readonly Scope[]): Promise<{ jobs: JobStatus[]; notRead: string[] }> {
  const keyOf = ({ plane, namespace }: Scope): string => `${plane.cluster}/${namespace}`;
  const wanted = new Set(scopes.map((each) => `${keyOf(each)}/${each.name}`));
  const results = await Promise.allSettled(
    unique([...scopes], keyOf).map(async (scope) =>
      (await readJobs(scope.plane, scope.namespace)).filter(({ name }) =>
        [name, undefined].some((each) => wanted.has(`${keyOf(scope)}/${each}`)),
      ),
    ),
  );
  const jobs = results.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  return {
    jobs: unique(jobs, ({ cluster, namespace, name }) => `${cluster}/${namespace}/${name}`),
    notRead: [
      ...new Set(
        results.flatMap((each) => (each.status === 'rejected' ? (each.reason as Error).message : [])),
      ),
    ],
  };
}

/** The jobs and services by name. A cluster is asked only for a scope that has none. */
export async function workloadsIn(scopes: readonly Scope[]): Promise<Workload[]> {
  const found = scopes.map(async (scope): Promise<Workload[]> => {
    const { plane, namespace } = scope;
    if (scope.name !== undefined) return [scope as Workload];
    const [jobs, deployments, leaders] = await Promise.all([
      readJobs(plane, namespace),
      plane.list<KubernetesObject>('/apis/apps/v1', 'deployments', namespace, {
        labelSelector: WORKLOAD_LABEL,
      }),
      // A team's members may list pods, and not LeaderWorkerSets.
      plane.list<KubernetesObject>('/api/v1', 'pods', namespace, {
        labelSelector: `${WORKLOAD_LABEL},${COPY_LABELS.host}=0`,
      }),
    ]);
    const services = [
      ...deployments.map(({ metadata }) => metadata),
      ...leaders.map(({ metadata }) => ({ ...metadata, name: metadata.labels![WORKLOAD_LABEL] })),
    ];
    return [...jobs, ...services].map((each) => ({ plane, namespace: each.namespace, name: each.name }));
  });
  return unique(
    (await Promise.all(found)).flat(),
    ({ plane, namespace, name }) => `${plane.cluster}/${namespace}/${name}`,
  );
}
