import type { Json } from './http';

/** A long-running operation. One that has a `failure` will end with it. */
export class Operation {
  private result?: Json;

  constructor(
    public readonly name: string,
    private readonly metadata: Json,
    public readonly failure?: Json,
  ) {}

  /** Only the first outcome counts. */
  public finish(response: Json, error = this.failure): void {
    this.result ??= error ? { error } : { response };
  }

  public toJson(): Json {
    return { name: this.name, metadata: this.metadata, done: this.result !== undefined, ...this.result };
  }
}
