import type { Defaults } from '../../contract/private-data';
import type { TpuModel } from '../../contract/state';
import { durationSeconds } from '../../formats/duration';
import { TpuApi } from '../../tpu-api/client';
import { Connection } from '../../tpu-api/connection';
import { Deadline } from '../../tpu-api/deadline';
import { type ResourceName, resourceName } from '../../tpu-api/resource-name';
import type { ResourceType } from '../resources/resource-type';
import type { Session } from './session';

type Verb = 'create' | 'update' | 'delete' | 'read';

const HOUR = 3600;
const READ_SECONDS = 300;
// PROVISIONING can last two hours, and a request cannot be deleted until it is over.
const DELETE_SECONDS = 4 * HOUR;
const QUIET_MS = 1000;
const REPEAT_MS = 300_000;

/** Where another zone may answer, one that does not is retried for a second or two, and not for a minute. */
export const FEW_RETRIES = 3;

interface Options {
  /** Reads through v2alpha1, for a TPU that may have fields that the code does not know of. */
  readonly seesEveryField?: boolean;
  /** How often a call is retried, unless the provider's `maxRetries` says. */
  readonly retries?: number;
  readonly deadline?: Deadline;
  /** In place of the provider block's. */
  readonly defaults?: Defaults;
}

interface Fork<M> {
  readonly retries?: number;
  readonly cancel?: AbortSignal;
  readonly values?: M;
}

/** One create, update, delete or read of one resource, with its deadline and its API client. */
export class Action<M extends TpuModel> {
  public readonly deadline: Deadline;
  public readonly api: TpuApi;
  private readonly started: number;
  private readonly reported = new Map<string, number>();

  constructor(
    public readonly session: Session,
    public readonly type: ResourceType<M>,
    public readonly values: M,
    private readonly verb: Verb,
    private readonly options: Options = {},
  ) {
    const { environment, provider, transport } = session;
    // With default credentials or the default endpoint in their place, a TPU that exists could seem to be gone.
    const missing = provider.unknown.filter((name) => !['project', 'zone', 'defaultLabels'].includes(name));
    if (missing.length > 0)
      throw new Error(
        `The provider's ${missing.join(', ')} is not known yet. Deploy what it refers to first.`,
      );
    const variants = [
      values,
      ...(values.capacityOptions ?? []).map((option) => type.withOption(values, option)),
    ];
    const needsAlpha = options.seesEveryField || variants.some((each) => type.needsAlpha(each));
    this.deadline = options.deadline ?? new Deadline(environment.clock, timeoutSeconds(type, values, verb));
    const connection = new Connection(
      transport,
      this.deadline,
      provider.settings.maxRetries,
      options.retries,
    );
    this.api = new TpuApi(connection, needsAlpha ? 'v2alpha1' : 'v2');
    this.started = this.now;
  }

  /** The same action, for work that runs beside other work. */
  public fork({ retries = this.options.retries, cancel, values = this.values }: Fork<M> = {}): Action<M> {
    const options = { ...this.options, retries, deadline: this.deadline.fork(cancel) };
    return new Action(this.session, this.type, values, this.verb, options);
  }

  public get defaults(): Defaults {
    return this.options.defaults ?? this.session.defaults;
  }

  public get now(): number {
    return this.session.environment.clock.now();
  }

  public nameIn(zone: string | undefined): ResourceName {
    return resourceName({ ...this.values, zone });
  }

  /** Says what is being waited for: once when it is new, and then every few minutes. */
  public report(line: string): void {
    const elapsed = this.now - this.started;
    if (elapsed < QUIET_MS || this.now - (this.reported.get(line) ?? -Infinity) < REPEAT_MS) return;
    this.reported.set(line, this.now);
    const minutes = Math.floor(elapsed / 60_000);
    this.session.environment.report(
      `${this.values.name}: ${line}${minutes > 0 ? ` [${minutes}m elapsed]` : ''}`,
    );
  }
}

function timeoutSeconds<M extends TpuModel>(type: ResourceType<M>, values: M, verb: Verb): number {
  if (verb === 'read') return READ_SECONDS;
  const { timeouts = {}, capacityOptions } = values;
  // Such an update may be resuming an unfinished create, so it falls back to the create's timeout.
  const goesOnWaiting = verb === 'update' && (!type.inPlace || capacityOptions);
  const typed = timeouts[verb] ?? (goesOnWaiting ? timeouts.create : undefined);
  if (typed !== undefined) return secondsOf(`timeouts.${verb}`, typed);
  if (verb === 'delete') return DELETE_SECONDS;
  return capacityOptions || (!type.inPlace && type.waitsUntilRunning(values)) ? 24 * HOUR : HOUR;
}

export function secondsOf(attribute: string, duration: string): number {
  const seconds = durationSeconds(duration);
  if (seconds) return seconds;
  throw new Error(`${attribute} is "${duration}". Write it as 90m, 1h30m, 7d or 3600s.`);
}

/** Does the work for all at once, lets every call finish, and returns the errors of those for which it failed. */
export async function failuresOf<T>(
  items: readonly T[],
  work: (item: T) => Promise<unknown>,
): Promise<Map<T, Error>> {
  const results = await Promise.allSettled(items.map(work));
  return new Map(
    results.flatMap((each, index) => (each.status === 'rejected' ? [[items[index], each.reason]] : [])),
  );
}
