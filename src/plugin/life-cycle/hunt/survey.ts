/** What holds a hunt's name in a zone, and whose it is. */
import type { TpuModel } from '../../../contract/state';
import { ApiError, type Diagnosis } from '../../../tpu-api/errors';
import { ABANDONED, huntIdIn, ownerLabelOn } from '../../../tpu-api/owner-label';
import { hasEnded } from '../../../tpu-api/status';
import type { Remote } from '../../resources/resource-type';
import type { Action } from '../action';
import { Attempt } from '../attempt';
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

interface Surveyor<M extends TpuModel> {
  readonly huntId: string;
  readonly hasEntry: boolean;
  attempts(): Attempt<M>[];
  /** Takes in what has the hunt's id and was not known. */
  join(found: Attempt<M>): Promise<void> | undefined;
}

/** No create is sent to a zone that has not been read, so a zone that is down leaves nothing in doubt. */
export class Surveys<M extends TpuModel> {
  /** The zones whose last read failed. */
  public readonly unread = new Map<string, Error>();
  private readonly reads = new Map<string, Promise<Diagnosis | undefined>>();

  constructor(
    private readonly action: Action<M>,
    private readonly hunt: Surveyor<M>,
  ) {}

  /** Reads a zone once, or again after a failure, and gives what stands in the way of a create there. */
  public of(zone: string): Promise<Diagnosis | undefined> {
    const failed = (error: Error): never => {
      this.reads.delete(zone);
      if (error instanceof ApiError) this.unread.set(zone, error);
      throw error;
    };
    if (!this.reads.has(zone)) this.reads.set(zone, this.read(zone).catch(failed));
    return this.reads.get(zone)!;
  }

  private async read(zone: string): Promise<Diagnosis | undefined> {
    const { action, hunt } = this;
    const remote = await lookIn(action, zone);
    this.unread.delete(zone);
    if (!remote) return undefined;
    const found = Attempt.of(action, zone, remote);
    const { createTime, label = '' } = found.record;
    if (hunt.attempts().some(({ record }) => record.createTime === createTime || record.label === label))
      return undefined;
    const claim = await claimOn(found, hunt.huntId);
    if (claim === 'own') await hunt.join(found);
    // An entry knows its hunt's id, so for it a label with another id is no hint at all.
    return claim === 'unproven' && !(hunt.hasEntry && huntIdIn(label)) ? nameTaken(found, claim) : undefined;
  }
}

async function lookIn<M extends TpuModel>(action: Action<M>, zone: string): Promise<Remote | undefined> {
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
