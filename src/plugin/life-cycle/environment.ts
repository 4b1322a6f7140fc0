import type { Transport } from '../../tpu-api/connection';
import type { Clock } from '../../tpu-api/deadline';
import type { Journal } from '../../tpu-api/journal';
import type { Settings } from '../../tpu-api/settings';

/** What can be told of the Terraform command that started the provider. */
export interface Invocation {
  /** Guesses at which state it works on, the best first. */
  readonly stateIdentities: readonly string[];
  readonly isDestroy: boolean;
  /** Under `keep`, the `id` of each entry to restore. */
  readonly restores?: ReadonlySet<string>;
  readonly journal: Journal;
}

/** What the provider needs from its process. A test gives it a simulated cloud and clock. */
export interface Environment {
  readonly clock: Clock;
  readonly variables: NodeJS.ProcessEnv;
  invocation(): Invocation;
  transport(settings: Settings): Transport;
  /** Shows a line to whoever watches the deploy. */
  report(line: string): void;
  /** For each TPU's address that Terraform will create before it destroys, the address that asks for that. */
  createBeforeDestroy(): ReadonlyMap<string, string>;
}
