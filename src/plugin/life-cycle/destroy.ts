import { OWNER_LABEL } from '../../contract/labels';
import type { PrivateData, Succession } from '../../contract/private-data';
import type { TpuModel } from '../../contract/state';
import { ABANDONED, newHuntId } from '../../tpu-api/owner-label';
import { hasEnded, isGranted } from '../../tpu-api/status';
import { type Action, failuresOf } from './action';
import { Attempt } from './attempt';
import { giveBack, isAbandoned, isProtected, protectedFrom } from './give-back';
import { describeOpen, describeWait } from './hunt/messages';
import type { Notice, Outcome } from './outcome';
import { nodesOf } from './outputs';
import { huntIdOf } from './ownership';
import { bestOf } from './ranking';

/** Deletes everything that the entry asked for. A zone that fails does not keep it from the others. */
export async function destroy<M extends TpuModel>(
  action: Action<M>,
  privateData: PrivateData,
): Promise<Outcome<M>> {
  const { values, session } = action;
  const { succession = {} } = privateData;
  if (isProtected(values)) throw protectedFrom('destroyed', values);
  const handedOver = new Set(succession.handsOver?.map(({ label }) => label));
  const attempts = Attempt.knownTo(action, values, huntIdOf(values, privateData)).filter(
    ({ record }) => !session.adopted.has(record.label) && !handedOver.has(record.label),
  );
  const warnings: Notice[] = [];
  const kept = isAbandoned(values) ? await bestLive(attempts) : undefined;
  if (kept) warnings.push(await abandon(kept));
  const doomed = attempts.filter((each) => each !== kept);
  const failures = await failuresOf(doomed, (attempt) => deleteFully(action, attempt, succession, warnings));
  if (failures.size > 0) {
    const causes = new Set([...failures.values()].map(({ message }) => message));
    throw new Error([...causes, describeOpen([...failures.keys()])].join('\n\n'));
  }
  session.leftovers.forget(attempts.map(({ record }) => record.label));
  if (privateData.succession) noteSuccession(action, succession);
  return { warnings };
}

async function bestLive<M extends TpuModel>(attempts: Attempt<M>[]): Promise<Attempt<M> | undefined> {
  const [failure] = (await failuresOf(attempts, (attempt) => attempt.look({ timesGrant: true }))).values();
  if (failure) throw failure;
  const best = bestOf(attempts);
  return best?.remote && !hasEnded(best.phase) ? best : undefined;
}

/** From here until the create, no state has the entry. If the deploy ends in between, the note is all that remains. */
function noteSuccession<M extends TpuModel>(
  { session, type, values }: Action<M>,
  { ownerKey = '', handsOver: attempts = [] }: Succession,
): void {
  if (session.createsBeforeDestroying(ownerKey)) return;
  const { leftovers } = session;
  const place = { collection: type.collection, project: values.project!, name: values.name! };
  leftovers.forget(attempts.map(({ label }) => label));
  leftovers.add({
    huntId: newHuntId(),
    state: leftovers.state,
    ownerKey,
    ...place,
    hasEntry: false,
    attempts,
  });
}

/** Returns only once Google says that the TPU is gone, or that another TPU has its name. */
async function deleteFully<M extends TpuModel>(
  action: Action<M>,
  attempt: Attempt<M>,
  { sparesGrant }: Succession,
  warnings: Notice[],
): Promise<void> {
  let toldState = action.values.state;
  for (await attempt.look(); !attempt.isGone;) {
    const { state, reason, phase } = attempt.status;
    if (sparesGrant && isGranted(phase))
      throw new Error(
        `${attempt.target.name} has been granted since the plan, and allowReplacement is false, so it is kept. Undo the edit, or set allowReplacement: true.`,
      );
    // It failed after the plan, and the delete erases Google's reason, so this is the last chance to show it.
    if (state === 'FAILED' && toldState !== state)
      warnings.push({ summary: `${attempt.target.name} had failed`, detail: reason });
    toldState = state;
    action.report(`To be deleted. ${describeWait(attempt)}`);
    await giveBack(attempt, { is: sparesGrant ? 'not-granted' : 'planned' });
    await attempt.look();
    if (attempt.isGone || attempt.status.state !== state) continue;
    await attempt.action.deadline.poll();
    await attempt.look();
  }
}

/** Sets the owner label of one node to ABANDONED, so that the TPU is not later taken for an orphan of this stack. */
async function abandon<M extends TpuModel>(attempt: Attempt<M>): Promise<Notice> {
  const { target, path, action } = attempt;
  const summary = `${target.name} is left running, and Terraform forgets it`;
  const stillLabelled = `${path} still has this stack's label, so \`prune\` will list it.`;
  if (attempt.phase !== 'running') return { summary, detail: stillLabelled };
  const nodes = await nodesOf(attempt);
  const [name, node] = nodes.find(([, each]) => each) ?? nodes[0];
  const orExpires = action.values.expiresAfter ? ', as `prune` will once it is past its expiresAfter' : '';
  return action.api
    .updateNode({ ...target, name }, ['labels'], { labels: { ...node?.labels, [OWNER_LABEL]: ABANDONED } })
    .then(
      () => ({ summary, detail: `${path} goes on billing until someone deletes it${orExpires}.` }),
      (error: Error) => ({ summary, detail: `${stillLabelled}\n\n${error.message}` }),
    );
}
