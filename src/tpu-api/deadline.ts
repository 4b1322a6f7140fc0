import { setMaxListeners } from 'node:events';

export interface Clock {
  now(): number;
  /** Returns early when the process is interrupted, or when `cancel` aborts. */
  sleep(milliseconds: number, cancel?: AbortSignal): Promise<void>;
  isInterrupted(): boolean;
}

export function systemClock(interruption: AbortSignal): Clock {
  setMaxListeners(0, interruption);
  return {
    now: Date.now,
    isInterrupted: () => interruption.aborted,
    sleep: (milliseconds, cancel) =>
      new Promise((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          interruption.removeEventListener('abort', wake);
          cancel?.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, interruption.aborted || cancel?.aborted ? 0 : milliseconds);
        interruption.addEventListener('abort', wake);
        cancel?.addEventListener('abort', wake);
      }),
  };
}

/** The time ran out, or the user pressed Ctrl-C. */
export class WaitEnded extends Error {}

export const FIRST_POLL_MS = 50;
export const LONGEST_POLL_MS = 15_000;

export const pollAfter = (last: number): number => Math.min(last * 1.4, LONGEST_POLL_MS);

/** The time that one create, update, delete or read may take, its calls included. */
export class Deadline {
  private nextPoll = FIRST_POLL_MS;

  constructor(
    public readonly clock: Clock,
    private readonly seconds: number,
    private readonly end = clock.now() + seconds * 1000,
    private readonly cancel?: AbortSignal,
  ) {}

  /** The same deadline for work that runs beside other work. It polls at its own pace, and also ends with `cancel`. */
  public fork(cancel = this.cancel): Deadline {
    return new Deadline(this.clock, this.seconds, this.end, cancel);
  }

  public check(): void {
    if (this.clock.isInterrupted()) throw new WaitEnded('Terraform was interrupted.');
    if (this.clock.now() >= this.end)
      throw new WaitEnded(`The timeout of ${this.seconds}s ran out; the timeouts prop raises it.`);
    if (this.cancel?.aborted) throw new WaitEnded('It is no longer waited for.');
  }

  /** Waits before the next poll, a little longer each time. */
  public poll(): Promise<void> {
    this.nextPoll = pollAfter(this.nextPoll);
    return this.pause(this.nextPoll);
  }

  /** Polls quickly again, for a wait that starts anew. */
  public restartPolling(): void {
    this.nextPoll = FIRST_POLL_MS;
  }

  /** `wake` ends the pause early. */
  public async pause(milliseconds: number, wake = this.cancel): Promise<void> {
    await this.clock.sleep(Math.min(milliseconds, this.end - this.clock.now()), wake);
    this.check();
  }

  /** Undefined if the work is cut off by its own limit, by this deadline or by an interruption. */
  public async limit<T>(
    milliseconds: number,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const over = new AbortController();
    const timer = this.clock.sleep(Math.min(milliseconds, this.end - this.clock.now()), over.signal);
    this.cancel?.addEventListener('abort', () => over.abort(), { signal: over.signal });
    try {
      return await Promise.race([work(over.signal), timer.then(() => undefined)]);
    } finally {
      over.abort();
    }
  }
}
