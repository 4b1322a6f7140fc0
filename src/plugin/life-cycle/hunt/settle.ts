/** Draws the consequences of what the last calls showed. It makes no call itself. */
import type { TpuModel } from '../../../contract/state';
import type { Diagnosis } from '../../../tpu-api/errors';
import { hasEnded, isGranted } from '../../../tpu-api/status';
import { type Candidate, candidateFor } from '../candidates';
import type { Itinerary } from './itinerary';
import { deletedMeanwhile, neverAnswered } from './messages';
import type { Slot } from './slot';

export function settle<M extends TpuModel>(
  slots: Set<Slot<M>>,
  itinerary: Itinerary<M>,
  candidates: readonly Candidate<M>[],
): void {
  const isAnyGranted = [...slots].some(({ attempt }) => isGranted(attempt.phase));
  for (const slot of slots) {
    const { attempt, candidate, trouble, unanswered } = slot;
    if (slot.work) continue;
    const first = [...slots].find((each) => each.attempt.isSameAs(attempt)) ?? slot;
    if (first !== slot) {
      first.candidate ??= candidate;
      slots.delete(slot);
      continue;
    }
    const silence = trouble?.error ?? (attempt.isUnanswered ? unanswered : undefined);
    if (candidate && silence?.isAmbiguous) itinerary.tellFleet(candidate, silence.diagnosis);
    if (slot.isUnsent && !attempt.remote && (!slot.mayExist || attempt.isUnanswered)) continue;
    slot.isUnsent = false;
    if (attempt.remote && !hasEnded(attempt.phase)) slot.isHistory = false;
    if (isGranted(attempt.phase)) {
      slot.candidate ??= candidateFor(attempt.record, candidates);
      if (slot.order !== 'delete') slot.withdrawal = undefined;
    } else if (!attempt.hasDoneItsJob || isAnyGranted) {
      if (candidate) settleUngranted(slot, candidate, itinerary);
      if (attempt.isGone) slots.delete(slot);
    }
  }
  // What has been granted is kept, and so is a place in a queue that an earlier deploy has waited for.
  for (const slot of itinerary.isStopped ? slots : [])
    if (!slot.isInherited && !isGranted(slot.attempt.phase)) slot.candidate = undefined;
}

function settleUngranted<M extends TpuModel>(
  slot: Slot<M>,
  candidate: Candidate<M>,
  itinerary: Itinerary<M>,
): void {
  const { attempt } = slot;
  const cause = causeOfEnd(slot);
  if (cause) {
    slot.candidate = undefined;
    attempt.giveUp();
    if (cause === 'beaten' || slot.isHistory) itinerary.putBack(candidate);
    else itinerary.fail(candidate, cause, attempt.remote && attempt.status.state);
    return;
  }
  const isOverdue =
    attempt.phase === 'queued' && !attempt.isGivenUp && attempt.action.now >= slot.queuesUntil;
  const next = isOverdue && itinerary.takeSameAs(candidate);
  if (!next) return;
  [slot.candidate, slot.askedAt] = [next, attempt.action.now];
  attempt.note({ round: next.round });
}

function causeOfEnd<M extends TpuModel>({
  attempt,
  withdrawal,
  unanswered,
}: Slot<M>): Diagnosis | 'beaten' | undefined {
  const cause = attempt.failure ?? attempt.status.diagnosis;
  if (cause || !(attempt.isGone || attempt.phase === 'deleting')) return cause;
  const { createTime, acceptedAt } = attempt.record;
  return (
    withdrawal ??
    ((createTime ?? acceptedAt) ? deletedMeanwhile() : (unanswered?.diagnosis ?? neverAnswered()))
  );
}
