import { setMaxListeners } from 'node:events';
import type { TpuModel } from '../../../contract/state';
import { LONGEST_POLL_MS } from '../../../tpu-api/deadline';
import { type Diagnosis, explain } from '../../../tpu-api/errors';
import { hasEnded } from '../../../tpu-api/status';
import { type Action, FEW_RETRIES } from '../action';
import { Attempt } from '../attempt';
import { type Candidate, candidateFor } from '../candidates';
import type { Notice } from '../outcome';
import { newLabel } from '../ownership';
import { bestOf } from '../ranking';
import { decide, type Decision, type Order } from './decide';
import { inherit } from './inheritance';
import { Itinerary } from './itinerary';
import {
  describeLoser,
  describeWait,
  describeWinner,
  grantedUnwanted,
  type HuntLog,
  nameStillHeld,
  zoneNotRead,
} from './messages';
import { Note } from './note';
import { type Board, carryOut } from './orders';
import { settle } from './settle';
import { Slot } from './slot';
import { Surveys } from './survey';

/** How long the first ask waits for every zone to say what an earlier deploy left in it. */
const SURVEY_MS = 10_000;
/** How long a zone may be unavailable before the hunt ends without it. */
const PATIENCE_MS = 60_000;
/** How often a member of a fleet looks whether another has its answer from a zone. */
const VERDICT_POLL_MS = 500;

/**
 * Asks the candidates in turn until one grants the TPU, and leaves nothing in the others. `decide` has the rules, and
 * `orders.ts` the calls. Whatever may exist is in `attempts` at every moment, and in the journal before it is sent.
 */
export class Hunt<M extends TpuModel> implements Board<M> {
  /** The label of every TPU that it has had. */
  public readonly labels = new Set<string>();
  public readonly slots = new Set<Slot<M>>();
  public readonly itinerary: Itinerary<M>;
  public readonly surveys: Surveys<M>;
  public readonly note: Note<M>;
  private readonly over = new AbortController();
  /** The action for the slots' calls, which end with the hunt. */
  private readonly calls: Action<M>;
  private readonly patienceMs: number;
  private readonly notices: Notice[] = [];
  private wake = new AbortController();
  private fatal?: Error;

  constructor(
    private readonly action: Action<M>,
    private readonly candidates: readonly Candidate<M>[],
    private readonly prior: M | undefined,
    public readonly huntId: string,
  ) {
    setMaxListeners(0, this.over.signal);
    const hasOthers = candidates.length > 1 || (prior?.attempts?.length ?? 1) > 1;
    this.calls = action.fork({ retries: hasOthers ? FEW_RETRIES : undefined, cancel: this.over.signal });
    this.patienceMs =
      hasOthers && action.session.provider.settings.maxRetries === undefined ? PATIENCE_MS : 0;
    this.itinerary = new Itinerary(action, candidates);
    const hasEntry = prior !== undefined;
    this.note = new Note(action, huntId, hasEntry);
    this.surveys = new Surveys(this.calls, {
      huntId,
      hasEntry,
      attempts: () => [...this.slots].map(({ attempt }) => attempt),
      join: (found) => this.give(this.takeIn(found), 'look'),
    });
    if (prior) Attempt.knownTo(this.calls, prior, huntId).forEach((attempt) => this.takeIn(attempt));
  }

  public get log(): HuntLog {
    return this.itinerary.log;
  }

  /** Everything that may exist for it at Google, and under `runOnce` what may have run. */
  public get attempts(): Attempt<M>[] {
    const attempts = [...this.slots].filter(({ mayExist }) => mayExist).map(({ attempt }) => attempt);
    return attempts.filter(({ isGone, hasDoneItsJob }) => !isGone || hasDoneItsJob);
  }

  public get warnings(): Notice[] {
    const unread = [...this.surveys.unread].map(([zone, error]) =>
      zoneNotRead(this.action.nameIn(zone), error),
    );
    return [...this.notices, ...(this.log.isHunt ? unread : [])];
  }

  /** The attempt that won, or undefined if all failed and are gone. If it throws, `attempts` says what is left. */
  public async run(): Promise<Attempt<M> | undefined> {
    try {
      await this.resume();
      for (;;) {
        if (this.fatal) throw this.fatal;
        const decidedAt = this.action.now;
        settle(this.slots, this.itinerary, this.candidates);
        this.note.update(this.slots);
        const standings = [...this.slots].map((slot) => slot.standing(this.candidates));
        const { kept, orders, ask, outcome } = decide(standings, this.itinerary.rounds);
        if (outcome) return this.conclude(outcome, kept?.slot);
        const before = this.slots.size;
        orders.forEach((order, { slot }) => this.give(slot, order, kept?.slot));
        const due = ask === undefined ? [] : this.itinerary.take(ask);
        due?.forEach((candidate) => this.begin(candidate));
        if (!due) await this.pause(decidedAt, VERDICT_POLL_MS);
        else if (ask === undefined && this.slots.size === before)
          await this.pause(decidedAt, LONGEST_POLL_MS);
      }
    } finally {
      this.over.abort();
      await Promise.all([...this.slots].map(({ work }) => work));
      this.itinerary.close();
      this.note.update(this.slots);
    }
  }

  private conclude(outcome: Decision<unknown>['outcome'], kept: Slot<M> | undefined): Attempt<M> | undefined {
    if (outcome === 'unwanted') throw grantedUnwanted(kept!.attempt.path);
    if (outcome === 'stuck') {
      const lines = [...this.slots].flatMap(({ attempt, trouble }) =>
        trouble ? `${attempt.target.zone}: ${trouble.error.message}` : [],
      );
      throw new Error(lines.join('\n\n'));
    }
    if (kept?.candidate && kept.attempt.phase === 'running') this.itinerary.tellFleet(kept.candidate);
    if (kept && this.log.isHunt) this.action.report(describeWinner(kept.attempt));
    return kept?.attempt;
  }

  /** Learns what earlier deploys left, before anything is asked for. */
  private async resume(): Promise<void> {
    const { session, values } = this.action;
    if (!this.prior) {
      const { records, warnings } = await inherit(this.calls, this.candidates);
      this.notices.push(...warnings);
      for (const record of records) this.takeIn(new Attempt(this.calls.fork(), record));
      for (const { label } of records) session.adopted.add(label);
      this.note.update(this.slots);
      session.leftovers.forget(records.map(({ label }) => label));
      session.leftovers.forgetReplacements(values.ownerKey);
    }
    const looks = [...this.slots].map((slot) => this.give(slot, 'look'));
    const obstacles: Diagnosis[] = [];
    const surveys = [...new Set(this.candidates.map(({ zone }) => zone))].map(async (zone) => {
      const obstacle = await this.surveys.of(zone);
      if (obstacle) obstacles.push(obstacle);
    });
    const surveyed = Promise.allSettled([...looks, ...surveys]);
    await (this.log.isHunt
      ? this.calls.deadline.limit(SURVEY_MS, () => surveyed)
      : Promise.all([...looks, ...surveys]));
    this.action.deadline.check();

    const live = [...this.slots].filter(({ attempt }) => !hasEnded(attempt.phase) || attempt.hasDoneItsJob);
    if (live.length === 0 && obstacles.length > 0) throw new Error(obstacles.map(explain).join('\n\n'));
    // A create that went unanswered is sent again. Its request id makes it count once.
    for (const slot of live) slot.isUnsent = slot.attempt.hasLooked && slot.attempt.isUnanswered;
    const best = bestOf(live.map(({ attempt }) => attempt));
    const round = live.find(({ attempt }) => attempt === best)?.candidate?.round;
    for (const slot of this.slots) if (!live.includes(slot)) slot.candidate = undefined;
    this.itinerary.startAt(
      round ?? 0,
      live.map(({ candidate }) => candidate),
    );
  }

  private takeIn(attempt: Attempt<M>): Slot<M> {
    return this.add(new Slot(attempt, candidateFor(attempt.record, this.candidates), true));
  }

  private begin(candidate: Candidate<M>): void {
    const { zone, capacityType, hardware, option, round, values } = candidate;
    const label = newLabel(this.action, values, this.huntId);
    const record = { zone, capacityType, hardware, option, round, label };
    this.add(new Slot(new Attempt(this.calls.fork(), record), candidate, false));
  }

  private add(slot: Slot<M>): Slot<M> {
    this.slots.add(slot);
    this.labels.add(slot.attempt.record.label ?? '');
    return slot;
  }

  /** Starts the order's calls, if the slot is ready for them. */
  private give(slot: Slot<M>, order: Order, kept?: Slot<M>): Promise<void> | undefined {
    if (order === 'drop') return void this.drop(slot, kept);
    const { attempt, mayExist, candidate } = slot;
    if (order === 'delete') this.action.report(describeLoser(attempt, kept!.attempt));
    else if (mayExist) this.action.report(describeWait(attempt, candidate?.waitMs));
    if (order === 'wait' || !slot.isDueFor(order)) return undefined;
    slot.work = slot
      .carryOut(order, () => carryOut(this, slot, order, kept), this.patienceMs)
      .catch((error: Error) => void (this.fatal ??= error))
      .finally(() => {
        slot.work = undefined;
        this.wake.abort();
      });
    return slot.work;
  }

  private drop(slot: Slot<M>, kept: Slot<M> | undefined): void {
    const { candidate, trouble } = slot;
    this.slots.delete(slot);
    if (!candidate) return;
    if (kept) this.itinerary.putBack(candidate);
    else this.itinerary.fail(candidate, trouble?.error.diagnosis ?? nameStillHeld());
  }

  /** Waits until a slot is due or its calls have ended. */
  private async pause(decidedAt: number, mostMs: number): Promise<void> {
    const { now, deadline } = this.action;
    const times = [...this.slots].flatMap((slot) => [slot.work ? Infinity : slot.dueAt, slot.queuesUntil]);
    const until = Math.min(now + mostMs, ...times.filter((time) => time > decidedAt));
    this.wake = new AbortController();
    await deadline.pause(Math.max(until - now, 0), this.wake.signal);
  }
}
