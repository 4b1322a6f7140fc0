/** What makes a job start again, and what ends it. */
import { type Fields, itemsOf, plain, valueAt } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import { mainOf, podsOf } from './pod';

// As in xpk, a program that a signal ended, or that exits with 42, was interrupted.
const INTERRUPTED = [42, ...Array.from({ length: 129 }, (_, index) => 127 + index)];

export const POD_FAILURE_POLICY = {
  rules: [
    { action: 'Count', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
    { action: 'FailJob', onExitCodes: { containerName: CONTAINER, operator: 'NotIn', values: INTERRUPTED } },
  ],
};

export const NO_RESTART_AFTER_A_BUG = [
  { name: 'failedByItself', action: 'FailJobSet', onJobFailureReasons: ['PodFailurePolicy'] },
];

export const FIRST_JOB = ['spec', 'replicatedJobs', 0, 'template', 'spec'];
export const RULES = ['spec', 'failurePolicy', 'rules'];

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const hasOwnPolicy = (jobSet: Fields): boolean =>
  isSame(valueAt(jobSet, [...FIRST_JOB, 'podFailurePolicy']), POD_FAILURE_POLICY);

/** Whether the rules that end a job at a bug are there, and no patch builds on them. */
export function hasOnlyOwnRules(jobSet: Fields): boolean {
  const others = itemsOf(valueAt(jobSet, ['spec', 'replicatedJobs']) as Fields[]).slice(1);
  return (
    hasOwnPolicy(jobSet) &&
    isSame(valueAt(jobSet, RULES), NO_RESTART_AFTER_A_BUG) &&
    !others.some((job) => valueAt(job, ['template', 'spec', 'podFailurePolicy']))
  );
}

/**
 * A host that has lost a peer may exit as it would at a bug, and do so first. And under a pod failure policy an evicted
 * pod counts by its exit code, so one that saves and exits 0 has succeeded.
 */
export function dropOwnRules(jobSet: Fields): void {
  delete (valueAt(jobSet, FIRST_JOB) as Fields).podFailurePolicy;
  delete (valueAt(jobSet, RULES.slice(0, -1)) as Fields).rules;
}

const NOTICE_SECONDS = 2;

/** The Job controller looks once a second. It must see an evicted pod before that can exit 0. */
export function outlastEviction(jobSet: Fields): void {
  for (const { pod, path } of podsOf(jobSet)) {
    const main = mainOf(pod);
    const hasTime = Number(plain(pod.spec.terminationGracePeriodSeconds ?? Infinity)) > NOTICE_SECONDS;
    const hasPolicy = valueAt(jobSet, [...path.slice(0, -1), 'podFailurePolicy']) !== undefined;
    if (main && hasTime && !hasPolicy && plain(main.lifecycle ?? {}))
      main.lifecycle = { preStop: { sleep: { seconds: NOTICE_SECONDS } }, ...main.lifecycle };
  }
}
