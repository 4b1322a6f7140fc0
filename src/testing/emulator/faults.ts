import { Refusal } from './http';
import { contains, locationOf } from './scope';
import type { Status } from './stored';

/** The way in which a call goes wrong. */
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
  /** 403: an organization policy forbids the zone. */
  LOCATION_POLICY_VIOLATED = 'LOCATION_POLICY_VIOLATED',
  /** A request is accepted, goes through PROVISIONING and SUSPENDING, and only then is FAILED. */
  FAIL_PROVISIONING = 'FAIL_PROVISIONING',
  /** The call has no effect, and is never answered. */
  HANG = 'HANG',
  /** The call takes effect, and is never answered. */
  HANG_AFTER_EFFECT = 'HANG_AFTER_EFFECT',
  /** The call is answered with 504, and takes effect after `delayMs`. */
  LAND_LATE = 'LAND_LATE',
  /** The call has no effect, and is answered with 200 and `body`, as a broken proxy might. */
  WRONG_BODY = 'WRONG_BODY',
}

/** A fault that awaits the next calls that match it. */
export interface Fault {
  /** The way in which a call goes wrong. */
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
   * Strikes only calls to this zone, or to the zones of this region.
   * @default - any
   */
  readonly zone?: string;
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
  /**
   * The gRPC code of a failed operation or request.
   * @default - 8 for a create, otherwise 13
   */
  readonly code?: number;
  /**
   * How late a `LAND_LATE` call takes effect, in milliseconds.
   * @default 2000
   */
  readonly delayMs?: number;
  /**
   * The answer to a `WRONG_BODY` call.
   * @default - an empty object
   */
  readonly body?: object;
}

const CHANGES = ['create', 'update', 'delete'];
const CALLS = [...CHANGES, 'get', 'list', 'operation'];
const KEYS = ['kind', 'on', 'name', 'zone', 'times', 'status', 'message', 'code', 'delayMs', 'body'];
const CALLS_OF_KIND: Partial<Record<string, string[]>> = {
  [FaultKind.FAIL_OPERATION]: CHANGES,
  [FaultKind.LAND_LATE]: CHANGES,
  [FaultKind.FAIL_PROVISIONING]: ['create'],
};

export function oneOf(what: string, value: unknown, choices: readonly string[], isExact = false): string {
  const found = choices.find((choice) =>
    isExact ? choice === value : choice.toLowerCase() === String(value).trim().toLowerCase(),
  );
  if (found) return found;
  throw new Refusal(
    400,
    `TpuEmulator: ${what} is ${JSON.stringify(value)}. Use one of: ${choices.join(', ')}.`,
  );
}

export class Faults {
  private waiting: { fault: Fault; calls: string[]; left: number }[] = [];

  public add(given: Fault): void {
    const entries = Object.entries(given).map(([key, value]) => [oneOf("a fault's key", key, KEYS), value]);
    const fault: Fault = Object.fromEntries(entries);
    const kind = oneOf('kind', fault.kind, Object.values(FaultKind)) as FaultKind;
    const possible = CALLS_OF_KIND[kind] ?? CALLS;
    const calls = fault.on ? [oneOf('on', fault.on, possible)] : possible;
    this.waiting.push({
      fault: { ...fault, kind, zone: locationOf(fault.zone) },
      calls,
      left: fault.times ?? 1,
    });
  }

  public clear(): void {
    this.waiting = [];
  }

  public take(call: string, name: string | undefined, zone: string): Fault | undefined {
    const match = this.waiting.find(
      ({ fault, calls, left }) =>
        left > 0 && calls.includes(call) && contains({ name: fault.name, zone: fault.zone }, { name, zone }),
    );
    if (match) match.left--;
    return match?.fault;
  }
}

export function failureOf({ code, message }: Fault, call: string): Status {
  return call === 'create'
    ? { code: code ?? 8, message: message ?? 'There is no more capacity in the zone.' }
    : { code: code ?? 13, message: message ?? 'An internal error has occurred.' };
}

export function refusalOf(fault: Fault | undefined, permission: string, parent: string): Refusal | undefined {
  const [, project, , zone] = parent.split('/');
  const because = (reason: string): object => ({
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
    case FaultKind.LOCATION_POLICY_VIOLATED:
      return new Refusal(
        403,
        `Location ${zone} is not allowed by the organization's resource locations policy.`,
        because('LOCATION_POLICY_VIOLATED'),
      );
    case FaultKind.LAND_LATE:
      return new Refusal(504, 'Deadline exceeded.');
    default:
      return undefined;
  }
}
