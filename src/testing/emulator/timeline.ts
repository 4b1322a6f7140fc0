interface Event {
  readonly due: number;
  /** The state that the event ends. It does not happen while that state is held. */
  readonly leaves: string;
  readonly happen: () => void;
}

/** Moves resources from state to state. Events happen when somebody looks, so no timer is left running. */
export class Timeline {
  public readonly held = new Set<string>();
  private readonly events = new Map<object, Event>();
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
  public plan(subject: object, leaves: string, happen: () => void, due = this.now + this.stepMs): void {
    this.events.set(subject, { due, leaves, happen });
  }

  public cancel(subject: object): void {
    this.events.delete(subject);
  }

  public catchUp(): void {
    const now = this.clock();
    // A Map also visits the entries that are added while it is being walked.
    for (const [subject, { due, leaves, happen }] of this.events) {
      if (due > now || this.held.has(leaves)) continue;
      this.events.delete(subject);
      this.eventTime = due;
      happen();
    }
    this.eventTime = undefined;
  }

  public release(): void {
    this.catchUp();
    const now = this.clock();
    this.events.forEach((event, subject) =>
      this.events.set(subject, { ...event, due: Math.max(event.due, now) }),
    );
    this.held.clear();
  }
}
