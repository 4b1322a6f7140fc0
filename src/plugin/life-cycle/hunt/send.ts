/** Sends a slot's create, and sees to a name that is taken. */
import type { TpuModel } from '../../../contract/state';
import { ApiError } from '../../../tpu-api/errors';
import { optionFor } from '../../resources/hardware';
import { Attempt } from '../attempt';
import { giveBack } from '../give-back';
import type { Slot } from './slot';
import { claimOn, nameTaken } from './survey';

/** How long to wait for a name that is taken, since another resource of the same apply may be about to delete its holder. */
const NAME_GRACE_MS = 3000;

/** A refusal becomes the attempt's failure. A create that may have arrived is kept in doubt. */
export async function send<M extends TpuModel>(slot: Slot<M>, huntId: string): Promise<void> {
  const { attempt, candidate } = slot;
  const { action, record, target } = attempt;
  const { type, values } = action;
  // One that an earlier deploy sent is sent again as it was, whatever its option says now.
  const asked =
    values.capacityOptions && record.option
      ? {
          ...type.withOption(values, optionFor(type, values, record.option, record.hardware)!),
          zone: target.zone,
        }
      : candidate!.values;
  slot.askedAt = action.now;
  try {
    await attempt.send(asked);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status.code === 409) return resolveConflict(slot, huntId, error);
    if (!attempt.isInDoubt) return attempt.fail(error.diagnosis);
    slot.unanswered = error;
    await attempt.look();
  }
}

async function resolveConflict<M extends TpuModel>(
  slot: Slot<M>,
  huntId: string,
  error: ApiError,
): Promise<void> {
  const { attempt } = slot;
  const { action, target } = attempt;
  const graceEnds = action.now + NAME_GRACE_MS;
  let holder: Attempt<M> | undefined;
  for (await attempt.look(); attempt.otherOfSameName; await attempt.look()) {
    if (holder?.record.createTime === attempt.otherOfSameName.createTime) holder.see(attempt.otherOfSameName);
    else holder = Attempt.of(action, target.zone, attempt.otherOfSameName);
    const claim = await claimOn(holder, huntId);
    if (claim === 'own') return void Object.assign(slot, { attempt: holder, isHistory: true });
    if (claim === 'remains') await giveBack(holder, { is: 'ended-of-same-name' });
    else if (holder.phase !== 'deleting' && action.now > graceEnds)
      return attempt.fail(nameTaken(holder, claim));
    await action.deadline.poll();
  }
  if (attempt.remote) return;
  if (holder) return send(slot, huntId);
  if (!attempt.isInDoubt) attempt.fail(error.diagnosis);
}
