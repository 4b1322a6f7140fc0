export interface Clock {
  now(): number;
  /** Returns early when Terraform is interrupted. */
  sleep(milliseconds: number): Promise<void>;
  isInterrupted(): boolean;
}

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 15_000;

/** The time that one create, update, delete or read may take. */
export class Patience {
  private readonly deadline: number;
  private nextPoll = FIRST_POLL_MS;

  constructor(
    private readonly clock: Clock,
    private readonly seconds: number,
  ) {
    this.deadline = clock.now() + seconds * 1000;
  }

  /** Waits before the next poll, a little longer each time. */
  public poll(): Promise<void> {
    this.nextPoll = Math.min(this.nextPoll * 1.4, LONGEST_POLL_MS);
    return this.pause(this.nextPoll);
  }

  public async pause(milliseconds: number): Promise<void> {
    const left = this.deadline - this.clock.now();
    if (left <= 0) throw new Error(`The timeout of ${this.seconds}s ran out; the timeouts prop raises it.`);
    await this.clock.sleep(Math.min(milliseconds, left));
    if (this.clock.isInterrupted()) throw new Error('Terraform was interrupted.');
  }
}
