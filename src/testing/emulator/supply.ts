import { oneOf } from './faults';
import { Refusal } from './http';
import { typeOf } from './node-defaults';
import { Offers } from './offers';
import { locationOf, type Scope, Scoped } from './scope';
import type { NodeBody, RequestBody, Status } from './stored';

/** Where something runs out. */
export interface Shortage {
  /**
   * A zone, or a region for all its zones.
   * @default - everywhere
   */
  readonly zone?: string;
  /**
   * `ON_DEMAND`, `SPOT`, `RESERVED` or `FLEX_START`.
   * @default - every type
   */
  readonly capacityType?: string;
  /**
   * An accelerator type in Google's spelling, such as `v5litepod-16`.
   * @default - every type
   */
  readonly acceleratorType?: string;
  /**
   * How many more nodes or requests get through first.
   * @default 0
   */
  readonly after?: number;
}

const SCOPE = ['zone', 'capacityType', 'acceleratorType'] as const;
const CAPACITY_TYPES = ['ON_DEMAND', 'SPOT', 'RESERVED', 'FLEX_START'];

export function capacityTypeOf(request: RequestBody, { schedulingConfig: own = {} }: NodeBody = {}): string {
  const models = [request.provisioningModel, own.provisioningModel];
  if (models.includes('FLEX_START')) return 'FLEX_START';
  if (request.spot || request.bestEffort || own.spot || own.preemptible || models.includes('SPOT'))
    return 'SPOT';
  const isReserved =
    request.reservationName ?? own.reservationName ?? own.reserved ?? request.guaranteed?.reserved;
  return isReserved ? 'RESERVED' : 'ON_DEMAND';
}

/** The places in which one thing, capacity or quota, has run out. */
class Shortages {
  private readonly entries = new Scoped<{ zone?: string; left: number }>();

  public add(shortage: Shortage): void {
    const scope = scopeOf(shortage);
    this.entries.add(scope, { zone: scope.zone, left: shortage.after ?? 0 });
  }

  /** A shortage that is wider than the given scope goes on outside it. */
  public end(shortage: Shortage): void {
    this.entries.end(scopeOf(shortage));
  }

  /** Takes one unit. If there is none, it returns the zone or region that lacks it. */
  public take(zone: string, capacityType: string, node: NodeBody): string | undefined {
    const matching = this.entries.at({ zone, capacityType, acceleratorType: typeOf(node) });
    const empty = matching.find(({ left }) => left <= 0);
    if (!empty) matching.forEach((each) => each.left--);
    return empty && (empty.zone ?? zone);
  }
}

function scopeOf(shortage: Shortage): Scope {
  Object.keys(shortage).forEach((key) => oneOf("a shortage's key", key, [...SCOPE, 'after'], true));
  const { zone, capacityType, acceleratorType } = shortage;
  return {
    zone: locationOf(zone),
    capacityType: capacityType
      ? oneOf('capacityType', capacityType.trim().replace(/[ -]/g, '_'), CAPACITY_TYPES)
      : undefined,
    acceleratorType: acceleratorType?.trim().toLowerCase(),
  };
}

/** What a project may ask for, and what the zones have. */
export class Supply {
  public readonly offers = new Offers();
  public readonly capacity = new Shortages();
  public readonly quota = new Shortages();

  public takeQuota(zone: string, capacityType: string, node: NodeBody): void {
    const lacking = this.quota.take(zone, capacityType, node);
    if (lacking === undefined) return;
    const metric = ['SPOT', 'FLEX_START'].includes(capacityType) ? 'TPUV6EPreemptible' : 'TPUV6E';
    const scope = lacking === zone ? 'Zone' : 'Region';
    throw new Refusal(
      429,
      `Quota limit '${metric}PerProjectPer${scope}ForTPUAPI' has been exceeded. Limit: 0 in ${scope.toLowerCase()} ${lacking}.`,
    );
  }

  /** Undefined if the zone has the TPU, and otherwise Google's words for why not. */
  public takeCapacity(zone: string, capacityType: string, node: NodeBody): Status | undefined {
    if (this.capacity.take(zone, capacityType, node) === undefined) return undefined;
    const words =
      capacityType === 'RESERVED'
        ? 'Insufficient reserved capacity. Contact customer support to increase your reservation.'
        : `There is no more capacity in the zone "${zone}"; you can try in another zone where Cloud TPU Nodes are offered.`;
    return { code: 8, message: `${words} [EID: 0x7adf6d58c08b0aa4]` };
  }
}
