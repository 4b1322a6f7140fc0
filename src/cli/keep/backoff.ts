const LONGEST_MS = 30 * 60_000;

/** When each TPU may be tried again. The pause doubles with every try since it last ran. */
export class Backoff {
  private readonly pauses = new Map<string, { readonly milliseconds: number; readonly until: number }>();

  constructor(
    private readonly firstMs: number,
    private readonly now: () => number = Date.now,
  ) {}

  public isOver(address: string): boolean {
    return this.now() >= (this.pauses.get(address)?.until ?? 0);
  }

  /** Counts a try, and starts the pause after it. */
  public lengthen(address: string): void {
    const last = this.pauses.get(address)?.milliseconds;
    const milliseconds = last ? Math.min(last * 2, Math.max(LONGEST_MS, this.firstMs)) : this.firstMs;
    this.pauses.set(address, { milliseconds, until: this.now() + milliseconds });
  }

  /** Without an address, of all. */
  public reset(address?: string): void {
    if (address) this.pauses.delete(address);
    else this.pauses.clear();
  }
}
