/** The output of a job's or a service's pod, which Kubernetes keeps only as long as the pod. */
import { WORKLOAD_LABEL } from '../../contract/helm-releases';
import { COPY_LABELS } from '../../contract/job-labels';
import { systemClock } from '../../tpu-api/deadline';
import { badValue } from '../flags';
import type { Scope } from './find-workloads';
import { JOBSET_LABEL, type Pod, readJobs } from './jobs';

export interface Workload extends Scope {
  readonly name: string;
  readonly namespace: string;
}

const POLL_MS = 2000;

/** In the order of their hosts: a job's by slice and index, with any Pathways head first, and a service's by copy and host, or by age. */
async function podsOf({ plane, namespace, name }: Workload): Promise<Pod[]> {
  const list = (label: string): Promise<Pod[]> =>
    plane.list<Pod>('/api/v1', 'pods', namespace, { labelSelector: `${label}=${name}` });
  const ofJob = await list(JOBSET_LABEL);
  const numberIn = ({ metadata }: Pod, label: string): number => Number(metadata.labels?.[label] ?? 0);
  const attempt = Math.max(...ofJob.map((pod) => numberIn(pod, 'jobset.sigs.k8s.io/restart-attempt')));
  const pods =
    ofJob.length > 0
      ? ofJob.filter((pod) => numberIn(pod, 'jobset.sigs.k8s.io/restart-attempt') === attempt)
      : await list(WORKLOAD_LABEL);
  const by = (label: string, a: Pod, b: Pod): number => numberIn(a, label) - numberIn(b, label);
  return pods.sort(
    (a, b) =>
      by('jobset.sigs.k8s.io/job-global-index', a, b) ||
      by('batch.kubernetes.io/job-completion-index', a, b) ||
      by(COPY_LABELS.copy, a, b) ||
      by(COPY_LABELS.host, a, b) ||
      a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp),
  );
}

/** Kubernetes leaves the last zeros out of a line's time. */
const sortable = (time: string): string =>
  time.replace(/(?:\.(\d+))?Z$/, (_, fraction = '') => `.${fraction.padEnd(9, '0')}Z`);

/** Returns why there was no output, if there was none. With `stop` it follows the host through restarts, to the job's end. */
export async function printPodLogs(
  workload: Workload,
  host: number,
  print: (attempt: number, text: string) => void,
  stop?: AbortSignal,
): Promise<string | undefined> {
  const { plane, namespace, name } = workload;
  let last: { pod: string; time: string } | undefined;
  for (;;) {
    // A job that has ended has written all its output, so this comes before the reading.
    const job = (await readJobs(plane, namespace)).find((each) => each.name === name);
    const pods = await podsOf(workload);
    const pod = pods.at(host);
    if (!pod && pods.length > 0 && (job?.state ?? 'RUNNING') === 'RUNNING')
      throw badValue('--host', String(host), `The hosts of ${name} are 0 to ${pods.length - 1}.`);
    if (pod) {
      const since = last?.pod === pod.metadata.uid ? last.time : '';
      const { containers } = pod.spec;
      const container = (containers.find((each) => each.name === 'main') ?? containers[0]).name;
      const text = await plane.log(pod, {
        container,
        timestamps: 'true',
        ...(since && { sinceTime: since }),
      });
      for (const line of text?.split('\n').filter(Boolean) ?? []) {
        const time = sortable(line.split(' ', 1)[0]);
        if (time <= since) continue;
        print((job?.restarts ?? 0) + 1, `${line.slice(line.indexOf(' ') + 1)}\n`);
        last = { pod: pod.metadata.uid, time };
      }
    }
    const hasEnded = job ? ['SUCCEEDED', 'FAILED'].includes(job.state) : pods.length === 0;
    if (stop && !hasEnded) await systemClock(stop).sleep(POLL_MS);
    if (stop && !hasEnded && !stop.aborted) continue;
    if (last) return undefined;
    const state = job ? ` It is ${job.state}. ${job.reason ?? ''}` : '';
    return `Host ${host} of ${name} has ${pod ? 'written nothing' : 'no pod'}.${state}`;
  }
}
