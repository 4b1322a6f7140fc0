/** Create, update and delete. */
import type { Defaults, PrivateData } from '../../contract/private-data';
import type { TpuModel } from '../../contract/state';
import { hasEnded } from '../../tpu-api/status';
import { phaseInState, type ResourceType } from '../resources/resource-type';
import { Action } from './action';
import { Attempt } from './attempt';
import { destroy } from './destroy';
import { describeWait } from './hunt/messages';
import { finished, obtain } from './obtain';
import type { Outcome } from './outcome';
import { nodesOf } from './outputs';
import { changesLabels, outdatedLabels, writeLabels } from './safeguard-labels';
import type { Session } from './session';

interface Change<M> {
  readonly prior?: M;
  /** What the plan left unknown is missing from it. */
  readonly planned?: M;
  readonly privateData: PrivateData;
  readonly huntId: string;
  readonly defaults: Defaults;
}

/** Never throws: after a failure Terraform is given the prior state back, so that the TPU stays owned. */
export async function apply<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  { prior, planned, privateData, huntId, defaults }: Change<M>,
): Promise<Outcome<M>> {
  const verb = !planned ? 'delete' : prior ? 'update' : 'create';
  const values = planned ?? prior!;
  try {
    const action = new Action(session, type, values, verb, { defaults });
    if (!planned) return await destroy(action, privateData);
    if (session.invocation.isDestroy)
      throw new Error('Terraform was started to destroy, so no guard has seen this change.');
    if (prior && planned.state !== undefined) return await update(action, prior);
    // A TPU that an earlier deploy finished with, or that is being imported, is waited for and never deleted.
    const isFinished = prior && (privateData.observed || (!prior.pending && !planned.capacityOptions));
    return await (isFinished && !session.invocation.restores
      ? awaitRunning(action, prior)
      : obtain(action, prior, huntId));
  } catch (error) {
    return {
      state: prior,
      error: { summary: `Could not ${verb} ${values.name}`, detail: (error as Error).message },
    };
  }
}

async function awaitRunning<M extends TpuModel>(action: Action<M>, prior: M): Promise<Outcome<M>> {
  const { type, values, deadline } = action;
  const [attempt] = Attempt.recordedIn(action, prior);
  for (await attempt.look(); attempt.phase !== 'running'; await attempt.look()) {
    const { state, reason, phase } = attempt.status;
    if (attempt.hasDoneItsJob && phase === 'ended') break;
    if (attempt.isGone) throw new Error(`${values.name} was deleted while the deploy waited for it.`);
    if (phase === 'ended' || phase === 'deleting') throw new Error(`${values.name} is ${state}. ${reason}`);
    if (!type.waitsUntilRunning(values) && ['queued', 'provisioning'].includes(phase)) break;
    action.report(describeWait(attempt));
    await deadline.poll();
  }
  return finished(prior, { ...values, grantedOption: prior.grantedOption }, attempt);
}

/** Terraform requires planned values to come back unchanged, so only the outputs that were unknown are read again. */
async function update<M extends TpuModel>(action: Action<M>, prior: M): Promise<Outcome<M>> {
  const { type, values, api } = action;
  const phase = phaseInState(type, prior);
  const relabels = changesLabels(type, prior, values);
  // An earlier release wrote no label for the protection, so any update makes up for that.
  const checksLabels = relabels || (values.deletionProtection === true && phase === 'running');
  if (hasEnded(phase) || !(type.inPlace || checksLabels))
    return { state: { ...type.outputs(values, undefined), labelsOutdated: prior.labelsOutdated, ...values } };
  const [attempt] = Attempt.recordedIn(action, prior);
  await attempt.look();
  if (!attempt.remote) throw new Error(`${values.name} has been deleted since the plan. Deploy again.`);
  if (await type.inPlace?.update(api, attempt.target, prior, values, attempt.remote)) await attempt.look();
  const labelsOutdated = checksLabels ? await writeLabels(attempt, await nodesOf(attempt)) : undefined;
  const state = {
    ...type.outputs(values, attempt.remote),
    ...values,
    labelsOutdated: relabels ? labelsOutdated : prior.labelsOutdated,
  };
  return { state, warnings: outdatedLabels(state) };
}
