/** What holds a hunt's name in a zone, and whose it is. */
import { ApiError, type Diagnosis } from '../../../tpu-api/errors';
import { ABANDONED, huntIdIn, ownerLabelOn } from '../../../tpu-api/owner-label';
import { hasEnded } from '../../../tpu-api/status';
import type { Remote, TpuModel } from '../../resources/resource-type';
import type { Action } from '../action';
import type { Attempt } from '../attempt';
import { nodesOf } from '../outputs';
import { looksOwn } from '../ownership';
import { foreignName, unprovenName } from './messages';

/** `own` has this hunt's id. `remains` has ended and looks own. `unproven` looks own, and may be another state's. */
export type Claim = 'own' | 'remains' | 'unproven' | 'foreign';

export async function claimOn<M extends TpuModel>(found: Attempt<M>, huntId: string): Promise<Claim> {
  const { action, record, remote, phase } = found;
  const { runOnce, replaceWhenEnded, ownerKey } = action.values;
  if (huntIdIn(record.label ?? '') === huntId) return 'own';
  if (!looksOwn(action, remote!)) return 'foreign';
  if (hasEnded(phase)) {
    // With it gone, its job would run again. A predecessor that Terraform has deposed was planned to go.
    const staysEnded = (runOnce || replaceWhenEnded === false) && phase !== 'deleting';
    return staysEnded && !action.session.createsBeforeDestroying(ownerKey) ? 'unproven' : 'remains';
  }
  // A queued resource cannot be updated, so `abandon` changes the label on one of its nodes.
  return (await nodesOf(found)).some(([, node]) => ownerLabelOn(node) === ABANDONED) ? 'foreign' : 'unproven';
}

export const nameTaken = <M extends TpuModel>({ path, status }: Attempt<M>, claim: Claim): Diagnosis =>
  claim === 'unproven' ? unprovenName(path, status.state) : foreignName(path);

export async function lookIn<M extends TpuModel>(
  action: Action<M>,
  zone: string,
): Promise<Remote | undefined> {
  try {
    return await action.api.get(action.type.collection, action.nameIn(zone));
  } catch (error) {
    // Nothing can have been made in a zone that is closed to the project. Its create will say so too.
    if (
      error instanceof ApiError &&
      ['location-policy', 'no-access', 'not-offered'].includes(error.diagnosis.cause)
    )
      return undefined;
    throw error;
  }
}
