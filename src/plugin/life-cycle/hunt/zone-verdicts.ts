import type { Clock } from '../../../tpu-api/deadline';
import type { Diagnosis } from '../../../tpu-api/errors';

const REMEMBERED_MS = 300_000;

/** Each zone's latest answer to a create of one kind of node, so that a fleet's members need not each wait for it. */
export class ZoneVerdicts {
  private readonly verdicts = new Map<string, { refusal?: Diagnosis; at: number }>();
  private readonly askers = new Map<string, object>();

  constructor(private readonly clock: Clock) {}

  /** While nothing recent is known, the first member to come asks and the others wait for its answer. */
  public consult(key: string, member: object): Diagnosis | 'ask' | 'wait' {
    const verdict = this.verdicts.get(key);
    if (verdict && this.clock.now() - verdict.at < REMEMBERED_MS) return verdict.refusal ?? 'ask';
    if (!this.askers.has(key)) this.askers.set(key, member);
    return this.askers.get(key) === member ? 'ask' : 'wait';
  }

  /** Without a refusal, the zone granted the node. */
  public record(key: string, refusal?: Diagnosis): void {
    // A success may come from a create that began before a recorded refusal, so it counts only while a member is asking.
    if (refusal || this.askers.has(key)) this.verdicts.set(key, { refusal, at: this.clock.now() });
    this.askers.delete(key);
  }

  /** Lets another member ask where this one has stopped without an answer. */
  public leave(member: object): void {
    for (const [key, asker] of this.askers) if (asker === member) this.askers.delete(key);
  }
}
