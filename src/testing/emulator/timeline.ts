import { Scoped } from './scope';

interface Event {
  readonly due: number;
  /** The state that the event ends. It does not happen while that state is held in its zone. */
  readonly leaves: string;
  readonly zone: string;
  /** Returning false puts the event off until the next `wake`. */
  readonly happen: () => boolean | void;
}

/** Moves resources from state to state. Due events run in `catchUp`, at each call, so no timer is left running. */
export class Timeline {
  private readonly holds = new Scoped<string>();
  private readonly events = new Map<object, Event>();
  private readonly putOff = new Map<object, Event>();
  private eventTime?: number;
  private lastStamp = 0;

  constructor(
    private readonly clock: () => number,
    private readonly stepMs: number,
  ) {}

  public get now(): number {
    return this.eventTime ?? this.clock();
  }

  /** A creation time that no other resource has. */
  public stamp(): string {
    this.lastStamp = Math.max(this.lastStamp + 1, Math.floor(this.now));
    return new Date(this.lastStamp).toISOString();
  }

  /** Sets what happens to a subject next, in place of whatever was planned for it. */
  public plan(subject: object, event: Omit<Event, 'due'>, due = this.now + this.stepMs): void {
    this.cancel(subject);
    this.events.set(subject, { ...event, due });
  }

  public cancel(subject: object): void {
    this.events.delete(subject);
    this.putOff.delete(subject);
  }

  public catchUp(): void {
    const now = this.clock();
    // A Map also visits the entries that are added while it is being walked.
    for (const [subject, event] of this.events) {
      if (event.due > now || this.isHeld(event)) continue;
      this.events.delete(subject);
      this.eventTime = event.due;
      if (event.happen() === false) this.putOff.set(subject, event);
    }
    this.eventTime = undefined;
  }

  public hold(state: string, zone?: string): void {
    this.catchUp();
    this.holds.add({ zone }, state);
  }

  public release(zone?: string): void {
    this.wake();
    this.holds.end({ zone });
  }

  /** Makes what was held or put off due now, so that the steps after it take their full time. */
  public wake(): void {
    this.catchUp();
    const now = this.clock();
    for (const [subject, event] of [...this.events, ...this.putOff])
      this.events.set(subject, { ...event, due: Math.max(event.due, now) });
    this.putOff.clear();
  }

  private isHeld({ leaves, zone }: Event): boolean {
    return this.holds.at({ zone }).includes(leaves);
  }
}
