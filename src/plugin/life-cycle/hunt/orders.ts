/** The calls with which a slot carries out an order. */
import type { TpuModel } from '../../../contract/state';
import { hasEnded, isGranted } from '../../../tpu-api/status';
import { giveBack, type Warrant } from '../give-back';
import type { Order } from './decide';
import type { Itinerary } from './itinerary';
import { waitedInVain } from './messages';
import type { Note } from './note';
import { send } from './send';
import type { Slot } from './slot';
import type { Surveys } from './survey';

/** The parts of a hunt that its calls read and change. */
export interface Board<M extends TpuModel> {
  readonly huntId: string;
  readonly slots: Set<Slot<M>>;
  readonly itinerary: Itinerary<M>;
  readonly surveys: Surveys<M>;
  readonly note: Note<M>;
}

export async function carryOut<M extends TpuModel>(
  board: Board<M>,
  slot: Slot<M>,
  order: Order,
  kept: Slot<M> | undefined,
): Promise<void> {
  const { attempt, candidate } = slot;
  if (order === 'send') return surveyAndSend(board, slot);
  const wasBehind = kept !== undefined && kept !== slot && kept.attempt.phase === 'running';
  const look = async (): Promise<void> => {
    await attempt.look({ skipsWhileCreating: !slot.isHistory, timesGrant: board.slots.size > 1 });
    attempt.isOutrun ||= wasBehind && attempt.phase !== 'running';
  };
  if (order === 'look') {
    // The reason to withdraw it has passed, as when the grant that beat it has failed.
    if (slot.withdrawal && candidate && attempt.phase === 'queued')
      attempt.note({ capacityType: candidate.capacityType });
    return look();
  }
  if (!hasEnded(attempt.phase))
    slot.withdrawal = candidate && !kept ? waitedInVain(candidate.waitMs) : 'beaten';
  if (!isGranted(attempt.phase)) attempt.giveUp();
  board.note.update(board.slots);
  const warrant: Warrant<M> =
    order === 'delete' ? { is: 'later-grant', kept: kept!.attempt } : { is: 'not-granted' };
  await giveBack(attempt, warrant).finally(look);
}

async function surveyAndSend<M extends TpuModel>(board: Board<M>, slot: Slot<M>): Promise<void> {
  const { huntId, slots, itinerary, surveys, note } = board;
  const { target, action } = slot.attempt;
  const obstacle = await surveys.of(target.zone);
  if (!slot.mayExist) {
    // The survey may have taken a while, or have found an earlier request there. Then the hunt decides anew.
    const isBlocked = [...slots].some(
      ({ mayExist, attempt }) => mayExist && attempt.target.zone === target.zone,
    );
    if (isBlocked || !slots.has(slot)) return;
    if (obstacle) {
      slots.delete(slot);
      return itinerary.fail(slot.candidate!, obstacle);
    }
  }
  [slot.isUnsent, slot.sendingSince] = [false, new Date(action.now).toISOString()];
  note.update(slots);
  await send(slot, huntId).finally(() => (slot.sendingSince = undefined));
  // With no other candidate, the error is reported at once. The attempt stays in state, in case the create arrives.
  if (!itinerary.log.isHunt && slot.unanswered && slot.attempt.isUnanswered) throw slot.unanswered;
}
