import type { AttemptRecord } from '../../../contract/attempt-record';
import type { TpuModel } from '../../../contract/state';
import { FIRST_POLL_MS, pollAfter } from '../../../tpu-api/deadline';
import { ApiError, type Diagnosis } from '../../../tpu-api/errors';
import { hasEnded, isGranted } from '../../../tpu-api/status';
import type { Attempt } from '../attempt';
import { type Candidate, mayStayQueued } from '../candidates';
import type { Order, Standing } from './decide';

/** How long the next zone waits for a request to go. A failing one spends about a minute in SUSPENDING. */
const LEAVING_MS = 120_000;

/** One request's place in a hunt. It makes its calls one at a time and at its own pace, so no zone waits for another. */
export class Slot<M extends TpuModel> {
  /** The call in flight. It never rejects. */
  public work?: Promise<void>;
  public order?: Order;
  public dueAt = 0;
  /** Its create is still to be sent. */
  public isUnsent: boolean;
  /** An earlier deploy sent it, and this one has not seen it alive. Its end says nothing of the zone as it is now. */
  public isHistory: boolean;
  /** Why the hunt has asked Google to take it back. */
  public withdrawal?: Diagnosis | 'beaten';
  /** What its create was last answered with, if that left open whether it arrived. */
  public unanswered?: ApiError;
  public trouble?: { readonly error: ApiError; readonly lastsFrom: number };
  public askedAt?: number;
  /** Set while its create is in flight. */
  public sendingSince?: string;
  private leavingSince?: number;
  private pollMs = FIRST_POLL_MS;

  constructor(
    public attempt: Attempt<M>,
    /** Unset when no option wants it. */
    public candidate: Candidate<M> | undefined,
    public readonly isInherited: boolean,
  ) {
    this.isHistory = isInherited;
    this.isUnsent = !isInherited;
  }

  public get mayExist(): boolean {
    return this.isInherited || !this.isUnsent;
  }

  public get queuesUntil(): number {
    const { record, action } = this.attempt;
    const since = this.askedAt ?? Date.parse(record.createTime ?? '');
    return action.type.collection === 'nodes' ? Infinity : since + (this.candidate?.waitMs ?? Infinity);
  }

  /** What the journal is to say of it. A create in flight may arrive whether or not this process lives to hear of it. */
  public get note(): AttemptRecord | undefined {
    const { record, isGone, hasDoneItsJob } = this.attempt;
    if (!this.mayExist || !record.label) return undefined;
    if (this.sendingSince) return { ...record, doubtfulSince: this.sendingSince };
    return isGone && !hasDoneItsJob ? undefined : record;
  }

  public standing(candidates: readonly Candidate<M>[]): Standing & { readonly slot: Slot<M> } {
    const { attempt, candidate, trouble, isUnsent, mayExist } = this;
    const { now, type, values } = attempt.action;
    // While a create is in flight, that nothing has been seen does not mean that it is gone.
    const isSending = this.sendingSince !== undefined;
    const phase = isSending || isUnsent ? 'creating' : attempt.phase;
    const hasDoneItsJob = phase !== 'creating' && attempt.hasDoneItsJob;
    const isOverdue = !isGranted(phase) && now >= this.queuesUntil;
    const isLeaving = isOverdue || !candidate || hasEnded(phase);
    this.leavingSince = isLeaving ? (this.leavingSince ?? now) : undefined;
    const mayLeave = candidate && !type.waitsUntilRunning(values) && mayStayQueued(candidate, candidates);
    // Whether its job has run is told only when SUSPENDING is over, and until then no other may begin it.
    const mayHaveRun = phase === 'ending' && (values.runOnce || values.replaceWhenEnded === false);
    const isSlow = now >= (this.leavingSince ?? Infinity) + LEAVING_MS && !mayHaveRun;
    const isLostSightOf = attempt.isUnanswered || (attempt.isInDoubt && attempt.isGivenUp);
    return {
      slot: this,
      zone: attempt.target.zone,
      round: candidate?.round,
      phase,
      hasDoneItsJob,
      isOutrun: attempt.isOutrun,
      grantTime: attempt.grantTime,
      isGivenUp: attempt.isGivenUp,
      isUnsent,
      mayExist,
      isSeen: attempt.hasLooked && !isSending,
      isEnough: hasDoneItsJob
        ? phase === 'ended'
        : candidate !== undefined &&
          (phase === 'running' || Boolean(mayLeave && ['queued', 'provisioning'].includes(phase))),
      isOverdue,
      isStalled: isSlow || (isLostSightOf && !isSending && !isUnsent),
      trouble: !trouble ? 'none' : now >= trouble.lastsFrom ? 'lasting' : 'recent',
    };
  }

  /** A new order is carried out at once, and the same one again only after a pause. */
  public isDueFor(order: Order): boolean {
    return (
      !this.work && ((order !== this.order && order !== 'look') || this.attempt.action.now >= this.dueAt)
    );
  }

  /** `patienceMs` is how long a zone that is unavailable may still come back. Any error but Google's is thrown. */
  public async carryOut(order: Order, call: () => Promise<void>, patienceMs: number): Promise<void> {
    const { action } = this.attempt;
    this.pollMs = pollAfter(order === this.order || order === 'look' ? this.pollMs : FIRST_POLL_MS);
    this.order = order;
    try {
      await call();
      this.trouble = undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const lastsFrom = error.isAmbiguous ? (this.trouble?.lastsFrom ?? action.now + patienceMs) : action.now;
      this.trouble = { error, lastsFrom };
    } finally {
      this.dueAt = action.now + this.pollMs;
    }
  }
}
