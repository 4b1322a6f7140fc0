import { type Json, Refusal } from './http';

/** What goes wrong. */
export enum FaultKind {
  /** The call is answered with `status` and has no effect. */
  ERROR = 'ERROR',
  /** The connection closes before the call takes effect. */
  DROP = 'DROP',
  /** The call takes effect, and then the connection closes. */
  LOSE_REPLY = 'LOSE_REPLY',
  /** The call is answered with 200, and its operation fails later. */
  FAIL_OPERATION = 'FAIL_OPERATION',
  /** 403: the API is not enabled. */
  API_DISABLED = 'API_DISABLED',
  /** 403: the caller lacks a permission. */
  PERMISSION_DENIED = 'PERMISSION_DENIED',
  /** 429: the zone's TPU quota is used up. */
  QUOTA_EXHAUSTED = 'QUOTA_EXHAUSTED',
}

/** A fault that awaits the next calls that match it. */
export interface Fault {
  /** What goes wrong. */
  readonly kind: FaultKind | `${FaultKind}`;
  /**
   * The calls that it strikes. `operation` is the polling of an operation.
   * @default - any call
   */
  readonly on?: 'create' | 'get' | 'list' | 'update' | 'delete' | 'operation';
  /**
   * Strikes only calls about the TPU or request of this name.
   * @default - any
   */
  readonly name?: string;
  /**
   * How many calls it strikes.
   * @default 1
   */
  readonly times?: number;
  /**
   * The HTTP status of an `ERROR`.
   * @default 503
   */
  readonly status?: number;
  /**
   * The message of an `ERROR` or a failed operation.
   * @default - a message in Google's manner
   */
  readonly message?: string;
}

const CHANGES = ['create', 'update', 'delete'];
const CALLS = [...CHANGES, 'get', 'list', 'operation'];
const KEYS = ['kind', 'on', 'name', 'times', 'status', 'message'];

export function oneOf(what: string, value: string, choices: readonly string[]): string {
  const found = choices.find((choice) => choice.toLowerCase() === String(value).trim().toLowerCase());
  if (found) return found;
  throw new Refusal(
    400,
    `TpuEmulator: ${what} is ${JSON.stringify(value)}. Use one of: ${choices.join(', ')}.`,
  );
}

export class Faults {
  private waiting: { fault: Fault; left: number }[] = [];

  public add(given: Fault): void {
    const entries = Object.entries(given).map(([key, value]) => [oneOf("a fault's key", key, KEYS), value]);
    const fault = Object.fromEntries(entries);
    fault.kind = oneOf('kind', fault.kind, Object.values(FaultKind));
    fault.on &&= oneOf('on', fault.on, fault.kind === FaultKind.FAIL_OPERATION ? CHANGES : CALLS);
    this.waiting.push({ fault, left: fault.times ?? 1 });
  }

  public clear(): void {
    this.waiting = [];
  }

  public take(call: string, name: string | undefined): Fault | undefined {
    const match = this.waiting.find(
      ({ fault, left }) =>
        left > 0 &&
        (fault.on ?? call) === call &&
        (fault.name ?? name) === name &&
        (fault.kind !== FaultKind.FAIL_OPERATION || CHANGES.includes(call)),
    );
    if (match) match.left--;
    return match?.fault;
  }
}

export function operationFailure(fault: Fault | undefined, call: string): Json | undefined {
  if (fault?.kind !== FaultKind.FAIL_OPERATION) return undefined;
  return call === 'create'
    ? { code: 8, message: fault.message ?? 'There is no more capacity in the zone.' }
    : { code: 13, message: fault.message ?? 'An internal error has occurred.' };
}

export function refusalOf(fault: Fault | undefined, permission: string, parent: string): Refusal | undefined {
  const [, project, , zone] = parent.split('/');
  const because = (reason: string): Json => ({
    details: [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason }],
  });
  switch (fault?.kind) {
    case FaultKind.ERROR:
      return new Refusal(fault.status ?? 503, fault.message ?? 'The service is currently unavailable.');
    case FaultKind.API_DISABLED:
      return new Refusal(
        403,
        `Cloud TPU API has not been used in project ${project} before or it is disabled.`,
        because('SERVICE_DISABLED'),
      );
    case FaultKind.PERMISSION_DENIED:
      return new Refusal(
        403,
        `Permission '${permission}' denied on '${parent}'`,
        because('IAM_PERMISSION_DENIED'),
      );
    case FaultKind.QUOTA_EXHAUSTED:
      return new Refusal(
        429,
        `Quota limit 'TPUV6EPerProjectPerZoneForTPUAPI' has been exceeded. Limit: 0 in zone ${zone}.`,
      );
    default:
      return undefined;
  }
}
