/**
 * Kubernetes cannot change a JobSet's spec. So a job's release keeps the objects that it was installed with, whatever
 * defaults come later, and is replaced with a `Revision` that holds what the program asks for. A plan shows only that.
 */
import { Lazy, TerraformLocal, type TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { setUnprinted } from '../gke/kubernetes/deliveries';
import { copyOf, type Fields, valueAt } from '../gke/kubernetes/fields';
import type { Patches } from '../gke/kubernetes/patches/patches';
import type { Delivery } from '../gke/kubernetes/release';
import { beforeSynth } from '../terraform/dependencies';
import { type LifecycleAdditions, mergeLifecycle } from '../terraform/lifecycle';
import { literal } from '../terraform/literal';
import { replacementOf } from '../terraform/references';
import { addressOf } from '../terraform/stack-index';
import { TerraformData } from '../terraform/terraform-data';
import { jsonOf } from '../terraform/locals';
import { EXCLUSIVE_TOPOLOGY, PRIORITY_LABEL, QUEUE_LABEL } from '../contract/job-labels';
import type { Path } from './pod';
import { FIRST_JOB, hasOnlyOwnRules, hasOwnPolicy, RULES } from './restarts';

interface Job {
  readonly patches: Patches;
  /** Whether the rules that end it at a bug are dropped from what is asked for. */
  readonly dropsRules: boolean;
  /** Whether a prop gives it a priority. */
  readonly hasPriority: boolean;
}

/** The `input` of a Revision whose release has its objects in `set_sensitive`. Earlier ones have them in `values`. */
const INSTALL_FORM = 'unprinted';

const METADATA = ['metadata'];
const PRIORITY = ['metadata', 'labels', PRIORITY_LABEL];
const TTL = ['spec', 'ttlSecondsAfterFinished'];

/** Kueue refuses a change of these labels, and JobSet reads the annotation only when it creates the pods. */
const FIXED = [
  ['labels', QUEUE_LABEL],
  ['labels', 'kueue.x-k8s.io/max-exec-time-seconds'],
  ['annotations', EXCLUSIVE_TOPOLOGY],
];

const inRevision = (path: Path): string =>
  `triggers_replace[0]${path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('')}`;

function setAt(object: Fields, path: Path, value: unknown): void {
  (valueAt(object, path.slice(0, -1)) as Fields)[path.at(-1)!] = value;
}

/** Words that stand in a plan for what is long, or is not installed. A Revision that has the whole keeps it. */
function abridgements(jobSet: Fields, { dropsRules }: Job): [Path, string][] {
  const policy = [...FIRST_JOB, 'podFailurePolicy'];
  if (dropsRules && hasOnlyOwnRules(jobSet)) return [policy, RULES].map((path) => [path, 'none']);
  return hasOwnPolicy(jobSet) ? [[[...policy, 'rules', 1, 'onExitCodes', 'values'], '42, 127 to 255']] : [];
}

function shownForm(asked: Fields[], job: Job): Fields[] {
  const shown = copyOf(asked);
  const [jobSet] = shown;
  for (const [path, words] of abridgements(jobSet, job)) setAt(jobSet, path, words);
  // Kueue lets a running job change its priority, but neither gain nor lose one.
  if (job.hasPriority && valueAt(jobSet, PRIORITY)) setAt(jobSet, PRIORITY, 'changes in place');
  return shown;
}

export const asRevisions =
  (job: Job): Delivery =>
  (release, { forms, corrected }) => {
    const scope = release.node.scope as Construct;
    const lazyLocal = (id: string, produce: () => unknown): TerraformLocal =>
      new TerraformLocal(scope, id, Lazy.anyValue({ produce }));
    const revision = new TerraformData(scope, 'Revision');
    const address = addressOf(revision);
    revision.addOverride(
      'triggers_replace',
      lazyLocal('Asked', () => shownForm(forms().asked, job)).expression,
    );
    revision.addOverride('input', INSTALL_FORM);

    // Where the provider has lost sight of an earlier release, this takes it over without a change.
    const isEarlier = `${address}.input != "${INSTALL_FORM}"`;
    release.addOverride(
      'values',
      `\${${isEarlier} ? [jsonencode({"objects" = ${address}.triggers_replace})] : null}`,
    );
    setUnprinted(release, jsonOf(corrected), isEarlier);
    release.lifecycle = {
      replaceTriggeredBy: [replacementOf(revision)],
      ignoreChanges: ['values', 'set_sensitive'],
    };

    beforeSynth(revision, () => {
      const [jobSet] = forms().asked;
      const patched = [METADATA, TTL].filter((path) => job.patches.touch('JobSet', ...path));
      const ignored = [...abridgements(jobSet, job).map(([path]) => path), ...patched];
      revision.lifecycle = mergeLifecycle(revision.lifecycle, {
        ignoreChanges: ['input', ...ignored.map(inRevision)],
        postcondition:
          patched.includes(METADATA) && !scope.node.tryFindChild('Fixed')
            ? guardsOf(
                revision,
                lazyLocal('Fixed', () => FIXED.map((path) => valueAt(forms().asked[0].metadata, path) ?? '')),
              )
            : undefined,
      });
      const editable = job.hasPriority && !patched.includes(METADATA) ? [PRIORITY, ...patched] : patched;
      if (editable.length > 0) sendEdits(release, address, corrected, editable);
    });
  };

/** Sends what can change under a running job, while that differs from the Revision's. */
function sendEdits(
  release: TerraformResource,
  revision: string,
  corrected: TerraformLocal,
  paths: Path[],
): void {
  const editsIn = (objects: string): string => {
    const valueOf = (path: Path): string =>
      `try(${objects}[0]${path.map((step) => `["${step}"]`).join('')}, null)`;
    return `jsonencode({${paths.map((path) => `"${path.at(-1)}" = ${valueOf(path)}`).join(', ')}})`;
  };
  const [now, then] = [`local.${corrected.friendlyUniqueId}`, `${revision}.triggers_replace`].map(editsIn);
  release.addOverride(
    'set',
    `\${${now} == ${then} ? null : [{name = "edits", type = "literal", value = ${now}}]}`,
  );
}

/** Terraform can ignore only the whole metadata, so conditions guard the entries that need a new job. */
function guardsOf(revision: TerraformResource, wanted: TerraformLocal): LifecycleAdditions['postcondition'] {
  return FIXED.map(([map, key], index) => ({
    condition: `\${try(self.triggers_replace[0].metadata.${map}["${key}"], "") == local.${wanted.friendlyUniqueId}[${index}]}`,
    errorMessage: `${literal(revision.node.scope!.node.path)}: a job cannot change its ${key}. Undo the edit, or to start the job again with it, apply with -replace=${addressOf(revision)}.`,
  }));
}
