import { LONGEST_POLL_MS } from '../../../tpu-api/deadline';
import { ApiError, type Diagnosis, explain } from '../../../tpu-api/errors';
import { huntIdIn } from '../../../tpu-api/owner-label';
import { hasEnded, isGranted } from '../../../tpu-api/status';
import type { TpuModel } from '../../resources/resource-type';
import { type Action, FEW_RETRIES } from '../action';
import { Attempt } from '../attempt';
import { type Candidate, candidateFor } from '../candidates';
import { giveBack } from '../give-back';
import { newLabel } from '../ownership';
import { bestOf } from '../ranking';
import type { Notice } from '../session';
import { decide, type Order } from './decide';
import { inherit } from './inheritance';
import { Itinerary } from './itinerary';
import {
  describeWait,
  grantedUnwanted,
  type HuntLog,
  nameStillHeld,
  waitedInVain,
  zoneNotRead,
} from './messages';
import { send } from './send';
import { settle } from './settle';
import { Slot } from './slot';
import { claimOn, lookIn, nameTaken } from './survey';

/** How long the first ask waits for every zone to say what an earlier deploy left in it. */
const SURVEY_MS = 10_000;
/** How long a zone may be unavailable before the hunt ends without it. */
const PATIENCE_MS = 60_000;
/** How often a member of a fleet looks whether another has its answer from a zone. */
const VERDICT_POLL_MS = 500;

/**
 * Asks the candidates in turn until one grants the TPU, and leaves nothing in the others. `decide` has the rules, and
 * this makes the calls. Whatever may exist is in `attempts` at every moment, and in the journal before it is sent.
 */
export class Hunt<M extends TpuModel> {
  /** The label of every TPU that it has met. */
  public readonly labels = new Set<string>();
  private readonly slots = new Set<Slot<M>>();
  private readonly itinerary: Itinerary<M>;
  private readonly over = new AbortController();
  private readonly calls: Action<M>;
  private readonly patienceMs: number;
  private readonly notices: Notice[] = [];
  /** For each zone, the read of what has the name there. It gives what stands in the way of a create. */
  private readonly surveys = new Map<string, Promise<Diagnosis | undefined>>();
  private readonly unread = new Map<string, Error>();
  private wake = new AbortController();
  private fatal?: Error;
  private noted = '[]';

  constructor(
    private readonly action: Action<M>,
    private readonly candidates: readonly Candidate<M>[],
    private readonly prior: M | undefined,
    private readonly huntId: string,
  ) {
    const hasOthers = candidates.length > 1 || (prior?.attempts?.length ?? 1) > 1;
    this.calls = action.fork({ retries: hasOthers ? FEW_RETRIES : undefined, cancel: this.over.signal });
    this.patienceMs =
      hasOthers && action.session.provider.settings.maxRetries === undefined ? PATIENCE_MS : 0;
    this.itinerary = new Itinerary(action, candidates);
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
    const unread = [...this.unread].map(([zone, error]) => zoneNotRead(this.action.nameIn(zone), error));
    return [...this.notices, ...(this.log.isHunt ? unread : [])];
  }

  /** The attempt that won, or undefined if all failed and are gone. If it throws, `attempts` says what is left. */
  public async run(): Promise<Attempt<M> | undefined> {
    try {
      await this.resume();
      for (;;) {
        if (this.fatal) throw this.fatal;
        settle(this.slots, this.itinerary, this.candidates);
        this.writeNote();
        const standings = [...this.slots].map((slot) => slot.standing(this.candidates));
        const { kept, orders, ask, outcome } = decide(standings, this.itinerary.rounds);
        if (outcome) return this.conclude(outcome, kept?.slot);
        const before = this.slots.size;
        orders.forEach((order, { slot }) => this.give(slot, order, kept?.slot));
        const due = ask === undefined ? [] : this.itinerary.take(ask);
        due?.forEach((candidate) => this.begin(candidate));
        if (!due) await this.pause(VERDICT_POLL_MS);
        else if (ask === undefined && this.slots.size === before) await this.pause(LONGEST_POLL_MS);
      }
    } finally {
      this.over.abort();
      await Promise.all([...this.slots].map(({ work }) => work));
      this.itinerary.close();
      this.writeNote();
    }
  }

  /** Call it when Terraform is about to get the result. */
  public release(): void {
    this.action.session.invocation.journal.release(this.huntId);
  }

  private conclude(outcome: string, kept: Slot<M> | undefined): Attempt<M> | undefined {
    if (outcome === 'unwanted') throw grantedUnwanted(kept!.attempt.path);
    if (outcome === 'stuck') {
      const lines = [...this.slots].flatMap(({ attempt, trouble }) =>
        trouble ? `${attempt.target.zone}: ${trouble.error.message}` : [],
      );
      throw new Error(lines.join('\n\n'));
    }
    if (kept?.candidate && kept.attempt.phase === 'running') this.itinerary.tellFleet(kept.candidate);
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
      this.writeNote();
      session.leftovers.forget(records.map(({ label }) => label));
      session.leftovers.forgetReplacements(values.ownerKey);
    }
    const looks = [...this.slots].map((slot) => this.give(slot, 'look'));
    const obstacles: Diagnosis[] = [];
    const surveys = [...new Set(this.candidates.map(({ zone }) => zone))].map(async (zone) => {
      const obstacle = await this.survey(zone);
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

  /** Reads a zone once, or again after a failure. What has this hunt's id joins the hunt. */
  private survey(zone: string): Promise<Diagnosis | undefined> {
    const read = async (): Promise<Diagnosis | undefined> => {
      const remote = await lookIn(this.calls, zone);
      this.unread.delete(zone);
      const found = remote && Attempt.of(this.calls, zone, remote);
      const isKnown = ({ attempt: { record } }: Slot<M>): boolean =>
        record.createTime === remote!.createTime ||
        (record.label !== undefined && record.label === found!.record.label);
      if (!found || [...this.slots].some(isKnown)) return undefined;
      const claim = await claimOn(found, this.huntId);
      if (claim === 'own') await this.give(this.takeIn(found), 'look');
      this.labels.add(found.record.label ?? '');
      // An entry knows its hunt's id, so for it a label with another id is no hint at all.
      const mayBeOwn = claim === 'unproven' && !(this.prior && huntIdIn(found.record.label ?? ''));
      return mayBeOwn ? nameTaken(found, claim) : undefined;
    };
    const failed = (error: Error): never => {
      this.surveys.delete(zone);
      if (error instanceof ApiError) this.unread.set(zone, error);
      throw error;
    };
    if (!this.surveys.has(zone)) this.surveys.set(zone, read().catch(failed));
    return this.surveys.get(zone)!;
  }

  private takeIn(attempt: Attempt<M>): Slot<M> {
    return this.add(new Slot(attempt, candidateFor(attempt.record, this.candidates), true));
  }

  private begin(candidate: Candidate<M>): void {
    const { zone, capacityType, option, round, values } = candidate;
    const record = { zone, capacityType, option, round, label: newLabel(this.action, values, this.huntId) };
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
    if (slot.mayExist) this.action.report(describeWait(slot.attempt, slot.candidate?.waitMs));
    if (order === 'wait' || !slot.isDueFor(order)) return undefined;
    slot.work = slot
      .carryOut(order, () => this.carryOut(slot, order, kept), this.patienceMs)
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

  private async carryOut(slot: Slot<M>, order: Order, kept: Slot<M> | undefined): Promise<void> {
    const { attempt, candidate } = slot;
    if (order === 'send') return this.send(slot);
    const wasBehind = kept !== undefined && kept !== slot && kept.attempt.phase === 'running';
    const look = async (): Promise<void> => {
      await attempt.look({ skipsWhileCreating: !slot.isHistory, timesGrant: this.slots.size > 1 });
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
    this.writeNote();
    const warrant =
      order === 'delete'
        ? { is: 'later-grant' as const, kept: kept!.attempt }
        : { is: 'not-granted' as const };
    await giveBack(attempt, warrant).finally(look);
  }

  private async send(slot: Slot<M>): Promise<void> {
    const { attempt } = slot;
    const obstacle = await this.survey(attempt.target.zone);
    // The survey may have taken a while, or have found an earlier request there. Then the hunt decides anew.
    const isBlocked = [...this.slots].some(
      (other) => other !== slot && other.mayExist && other.attempt.target.zone === attempt.target.zone,
    );
    if (!this.slots.has(slot) || (isBlocked && !slot.mayExist)) return;
    if (obstacle && !slot.mayExist) {
      this.slots.delete(slot);
      return this.itinerary.fail(slot.candidate!, obstacle);
    }
    [slot.isUnsent, slot.sendingSince] = [false, new Date(this.action.now).toISOString()];
    this.writeNote();
    await send(slot, this.huntId).finally(() => (slot.sendingSince = undefined));
    // With no other candidate, the error is reported at once. The attempt stays in state, in case the create arrives.
    if (!this.log.isHunt && slot.unanswered && slot.attempt.isUnanswered) throw slot.unanswered;
  }

  private writeNote(): void {
    const { session, type, values } = this.action;
    const attempts = [...this.slots].flatMap(({ note }) => note ?? []);
    const text = JSON.stringify(attempts);
    if (text === this.noted) return;
    this.noted = text;
    session.leftovers.supersede(this.huntId);
    const { ownerKey = '', project = '', name = '' } = values;
    const place = { state: session.leftovers.state, ownerKey, collection: type.collection, project, name };
    const { journal } = session.invocation;
    if (attempts.length === 0) journal.remove(this.huntId);
    else journal.write({ huntId: this.huntId, ...place, hasEntry: this.prior !== undefined, attempts });
  }

  /** Waits until a slot is due or its calls have ended. */
  private async pause(mostMs: number): Promise<void> {
    const { now, deadline } = this.action;
    const times = [...this.slots].flatMap((slot) => [slot.work ? Infinity : slot.dueAt, slot.queuesUntil]);
    const until = Math.min(now + mostMs, ...times.filter((time) => time > now));
    this.wake = new AbortController();
    await deadline.pause(until - now, this.wake.signal);
  }
}
