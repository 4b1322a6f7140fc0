import type { TpuModel } from '../../../contract/state';
import { regionOfZone } from '../../../formats/resource-paths';
import type { Diagnosis } from '../../../tpu-api/errors';
import { isSameHardware } from '../../resources/hardware';
import type { Action } from '../action';
import type { Candidate } from '../candidates';
import { HuntLog } from './messages';

/** The candidates that a hunt has still to ask, and why the others failed. */
export class Itinerary<M extends TpuModel> {
  public readonly log: HuntLog;
  /** An error came that only the user can fix, so nothing more is asked for. */
  public isStopped = false;
  private unasked: Candidate<M>[] = [];
  private readonly retried = new Set<Candidate<M>>();

  constructor(
    private readonly action: Action<M>,
    private readonly candidates: readonly Candidate<M>[],
  ) {
    this.log = new HuntLog(candidates.length > 1);
  }

  public get rounds(): number[] {
    return this.isStopped ? [] : this.unasked.map(({ round }) => round);
  }

  /** Goes on from the round that an earlier deploy reached. The candidates of earlier rounds are tried last. */
  public startAt(first: number, taken: readonly (Candidate<M> | undefined)[]): void {
    const others = this.candidates.filter((each) => !taken.includes(each));
    this.unasked = [
      ...others.filter(({ round }) => round >= first),
      ...others.filter(({ round }) => round < first),
    ];
  }

  /** The candidates to ask now. Undefined if it has to wait for another fleet member's answer from the zone. */
  public take(round: number): Candidate<M>[] | undefined {
    const due = this.unasked.filter((each) => each.round === round);
    const verdict = this.sharesVerdicts
      ? this.action.session.verdicts.consult(this.keyOf(due[0]), this)
      : 'ask';
    if (verdict === 'wait') return undefined;
    this.unasked = this.unasked.filter((each) => !due.includes(each));
    if (verdict === 'ask') return due;
    this.moveOn(due[0], verdict);
    return [];
  }

  /** The next round's candidate for the very same request, if it has one. To ask it anew would lose the place in the queue. */
  public takeSameAs(candidate: Candidate<M>): Candidate<M> | undefined {
    const [round] = this.rounds;
    const same = this.unasked.find(
      (each) => each.round === round && this.keyOf(each) === this.keyOf(candidate),
    );
    this.unasked = this.unasked.filter((each) => each !== same);
    return same;
  }

  public putBack(candidate: Candidate<M>): void {
    if (!this.unasked.includes(candidate)) this.unasked.unshift(candidate);
  }

  /** `state` is what the request was left in, if it came to exist. */
  public fail(candidate: Candidate<M>, cause: Diagnosis, state?: string): void {
    const isWorthRetry = this.log.isHunt && cause.cause === 'internal' && !this.retried.has(candidate);
    if (!isWorthRetry && cause.next !== 'stop') this.tellFleet(candidate, cause);
    this.moveOn(candidate, cause, state);
    if (!isWorthRetry) return;
    this.retried.add(candidate);
    this.putBack(candidate);
  }

  /** Without a refusal, the zone granted the node. */
  public tellFleet(candidate: Candidate<M>, refusal?: Diagnosis): void {
    if (this.sharesVerdicts) this.action.session.verdicts.record(this.keyOf(candidate), refusal);
  }

  public close(): void {
    this.action.session.verdicts.leave(this);
  }

  private moveOn(candidate: Candidate<M>, cause: Diagnosis, state?: string): void {
    const line = this.log.add(candidate, cause, state);
    if (this.log.isHunt) this.action.report(line);
    // Another generation has a quota of its own, and a smaller slice may fit in what is left.
    const sharesQuota = (other: Candidate<M>): boolean =>
      other.capacityType === candidate.capacityType &&
      isSameHardware(other.hardware, candidate.hardware) &&
      regionOfZone(other.zone) === regionOfZone(candidate.zone);
    if (cause.next === 'other-region') this.unasked = this.unasked.filter((each) => !sharesQuota(each));
    this.isStopped ||= cause.next === 'stop';
  }

  /** A node's create takes minutes to fail, so nodes with several candidates share each zone's answer. */
  private get sharesVerdicts(): boolean {
    return this.log.isHunt && this.action.type.collection === 'nodes';
  }

  private keyOf({ values }: Candidate<M>): string {
    return JSON.stringify([values.project, values.zone, this.action.type.meaning(values)]);
  }
}
