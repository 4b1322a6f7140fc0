/** The parts of a JobSet that Kubernetes can change under a running job, such as its priority in Kueue. */
import { TerraformLocal, type TerraformResource } from 'cdktf';
import { type Fields, valueAt } from '../gke/kubernetes/fields';
import type { Patches } from '../gke/kubernetes/patches/patches';
import { mergeLifecycle } from '../terraform/lifecycle';
import { literal } from '../terraform/literal';
import { addressOf } from '../terraform/stack-index';

export const QUEUE_LABEL = 'kueue.x-k8s.io/queue-name';
export const EXCLUSIVE_TOPOLOGY = 'alpha.jobset.sigs.k8s.io/exclusive-topology';

/** Kueue refuses a change of these labels, and JobSet reads the annotation only when it creates the pods. */
const FIXED = [
  ['labels', QUEUE_LABEL],
  ['labels', 'kueue.x-k8s.io/max-exec-time-seconds'],
  ['annotations', EXCLUSIVE_TOPOLOGY],
];

/**
 * Keeps an edit of what patches have put there from replacing the job. Terraform can ignore only the whole metadata, so
 * a condition guards the entries that need a new job.
 */
export function editInPlace(revision: TerraformResource, patches: Patches, jobSet: () => Fields): void {
  if (patches.touch('JobSet', 'spec', 'ttlSecondsAfterFinished'))
    revision.lifecycle = mergeLifecycle(revision.lifecycle, {
      ignoreChanges: ['triggers_replace[0].spec.ttlSecondsAfterFinished'],
    });
  if (!patches.touch('JobSet', 'metadata') || revision.node.tryFindChild('Fixed')) return;
  const { metadata } = jobSet();
  const values = FIXED.map((path) => literal(String(valueAt(metadata, path) ?? '')));
  const wanted = new TerraformLocal(revision, 'Fixed', values);
  const postcondition = FIXED.map(([map, key], index) => ({
    condition: `\${try(self.triggers_replace[0].metadata.${map}["${key}"], "") == local.${wanted.friendlyUniqueId}[${index}]}`,
    errorMessage: `${literal(revision.node.scope!.node.path)}: a job cannot change its ${key}. Undo the edit, or to start the job again with it, apply with -replace=${addressOf(revision)}.`,
  }));
  revision.lifecycle = mergeLifecycle(revision.lifecycle, {
    ignoreChanges: ['triggers_replace[0].metadata'],
    postcondition,
  });
}
