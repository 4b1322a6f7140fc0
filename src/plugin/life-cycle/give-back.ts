/** The provider's one way to delete a TPU. A lint rule keeps every other file from sending a delete. */
import type { TpuModel } from '../../contract/state';
import { ApiError } from '../../tpu-api/errors';
import { labelBearerOf, safeguardsOn } from '../../tpu-api/safeguards';
import { BUSY_STATES, hasEnded, isGranted } from '../../tpu-api/status';
import { holdsTpu } from '../resources/resource-type';
import type { Attempt } from './attempt';
import { existing, nodesOf } from './outputs';

/** What entitles the provider to delete an attempt. Only the first two reach a TPU that Google has granted. */
export type Warrant<M extends TpuModel> =
  /** It is in a state entry whose destroy or replacement the plan showed. */
  | { readonly is: 'planned' }
  /** It is the later of two grants of one hunt. */
  | { readonly is: 'later-grant'; readonly kept: Attempt<M> }
  /** It is this hunt's own, and is queued or has ended. */
  | { readonly is: 'not-granted' }
  /** A killed deploy asked for it with other settings, and it is queued or has ended. */
  | { readonly is: 'outdated' }
  /** It has ended and holds a name that is needed. Only its label says that it is ours. */
  | { readonly is: 'ended-of-same-name' };

export const protectedFrom = (what: string, { name }: TpuModel): Error =>
  new Error(
    `${name} has deletionProtection, so it cannot be ${what}. Deploy with deletionProtection: false first.`,
  );

export const isAbandoned = ({ deletionPolicy }: TpuModel): boolean => deletionPolicy === 'ABANDON';

export const isProtected = (entry: TpuModel): boolean =>
  entry.deletionProtection === true && holdsTpu(entry) && !isAbandoned(entry);

/** The gRPC and HTTP codes with which Google says "not now" or "not there". */
const REFUSALS = [5, 9, 400, 404, 409];

/**
 * Sends one delete if the warrant covers the attempt as it was last seen, and throws if it is protected. Google's refusal
 * is thrown at the next call, if the state is unchanged and is not one that passes by itself.
 */
export async function giveBack<M extends TpuModel>(attempt: Attempt<M>, warrant: Warrant<M>): Promise<void> {
  const { type, api, deadline } = attempt.action;
  const { state, phase } = attempt.status;
  if (!attempt.remote || phase === 'deleting' || !(await isCovered(attempt, warrant))) return;
  const { refusal } = attempt;
  attempt.refusal = undefined;
  if (refusal?.state === state && !BUSY_STATES[type.collection].includes(state)) throw refusal.error;
  // Without force Google itself refuses a request that it has granted since the last look.
  const force = warrant.is === 'planned' || warrant.is === 'later-grant';
  try {
    // Google may allow more than its docs say, so the delete is asked for in any other state.
    await api.follow(await api.startDelete(type.collection, attempt.target, force));
    attempt.isDeleted = true;
    deadline.restartPolling();
  } catch (error) {
    if (!(error instanceof ApiError && REFUSALS.includes(error.status.code!))) throw error;
    attempt.refusal = { error, state };
  }
}

async function isCovered<M extends TpuModel>(attempt: Attempt<M>, warrant: Warrant<M>): Promise<boolean> {
  const { values } = attempt.action;
  switch (warrant.is) {
    case 'planned':
      if (await isProtectedFromPlan(attempt)) throw protectedFrom('destroyed', values);
      return true;
    case 'later-grant':
      // Every request of a hunt carries its protection, which is for the one that is kept.
      await warrant.kept.look();
      return warrant.kept.path !== attempt.path && warrant.kept.phase === 'running';
    case 'not-granted':
      return !isGranted(attempt.phase);
    case 'outdated':
      if (!hasEnded(attempt.phase)) checkProtectionLabel(attempt);
      return !isGranted(attempt.phase);
    case 'ended-of-same-name':
      checkProtectionLabel(attempt);
      return hasEnded(attempt.phase);
  }
}

function checkProtectionLabel<M extends TpuModel>({ action, remote, path, status }: Attempt<M>): void {
  if (!safeguardsOn(action.type.firstNode(remote!)).deletionProtection) return;
  throw new Error(
    `${path} is ${status.state} and has deletionProtection, so it is left alone. To lift that, import it with deletionProtection: false.`,
  );
}

async function isProtectedFromPlan<M extends TpuModel>(attempt: Attempt<M>): Promise<boolean> {
  const { values, session } = attempt.action;
  if (isProtected(values)) return true;
  if (isAbandoned(values) || !isGranted(attempt.phase)) return false;
  if (values.deletionProtection) return true;
  // The label may be from another copy of the state, unless this one knows that it is its own and out of date.
  if (values.labelsOutdated) return false;
  const nodes = existing(await nodesOf(attempt, session.listings));
  return safeguardsOn(labelBearerOf(nodes)).deletionProtection === true;
}
