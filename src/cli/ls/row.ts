/** One line of `ls`, which is also its JSON. */
import { listPrice, priceCeiling } from '../../catalog/list-prices';
import { labelOf, type Shape } from '../../catalog/shapes';
import type { CapacityType } from '../../contract/capacity-type';
import type { Route } from '../../contract/route';
import { regionOfZone } from '../../formats/resource-paths';

/** Only what is `running` bills for its chips. */
export type Activity = 'running' | 'waiting' | 'stopped' | 'ended';

export interface PricedSize {
  readonly shape: string;
  readonly slices?: number;
  readonly chips?: number;
  readonly capacityType: CapacityType;
  /** The list price while it runs. Spot has none. */
  readonly usdPerHour?: number;
  /** The same, or else the price on demand. */
  readonly maxUsdPerHour?: number;
}

export interface Row extends PricedSize {
  readonly name: string;
  readonly zone: string;
  readonly route: Route;
  readonly kind: 'node' | 'request' | 'instance' | 'group' | 'pool';
  /** Google's word. */
  readonly state: string;
  readonly activity: Activity;
  readonly health?: string;
  /** Why it waits, is sick or has ended. */
  readonly reason?: string;
  readonly createTime?: string;
  /** `abandoned` was made by this library, and left running on purpose. */
  readonly madeBy?: 'library' | 'abandoned' | 'terraform';
}

/** Undefined if any part is. */
function sum(parts: readonly (number | undefined)[]): number | undefined {
  const total = parts.reduce<number>((soFar, part) => soFar + (part ?? NaN), 0);
  return Number.isNaN(total) ? undefined : Number(total.toFixed(6));
}

/** `slices` has one shape for each slice. */
export function sizeOf(slices: readonly Shape[], zone: string, capacityType: CapacityType): PricedSize {
  const cost = (price: typeof listPrice): number | undefined =>
    sum(
      slices.map(({ traits, hosts, chips = NaN }) => {
        const perChip = price({ generation: traits?.name, hosts, region: regionOfZone(zone), capacityType });
        return chips * (perChip ?? NaN);
      }),
    );
  return {
    shape: [...new Set(slices.map(labelOf))].join(' + '),
    slices: slices.length,
    chips: sum(slices.map(({ chips }) => chips)),
    capacityType,
    usdPerHour: cost(listPrice),
    maxUsdPerHour: cost(priceCeiling),
  };
}

/** Google's providers add this label to whatever they create. */
export const byTerraform = (labels: Readonly<Record<string, string>> = {}): Row['madeBy'] =>
  'goog-terraform-provisioned' in labels ? 'terraform' : undefined;

export interface Total {
  readonly count: number;
  /** The sums leave out the TPUs whose chips or price are not known, and these say how many that are. */
  readonly unknownChips: number;
  readonly unknownPrices: number;
  readonly chips: number;
  /** Of those that have a list price. */
  readonly usdPerHour: number;
  /** With Spot at the price on demand. */
  readonly maxUsdPerHour: number;
}
export type Totals = Record<Activity, Total>;

export function totalsOf(all: readonly Row[]): Totals {
  const total = (wanted: Activity): Total => {
    const rows = all.filter(({ activity }) => activity === wanted);
    const known = (key: 'chips' | 'usdPerHour' | 'maxUsdPerHour'): number[] =>
      rows.flatMap((row) => row[key] ?? []);
    return {
      count: rows.length,
      chips: sum(known('chips'))!,
      usdPerHour: sum(known('usdPerHour'))!,
      maxUsdPerHour: sum(known('maxUsdPerHour'))!,
      unknownChips: rows.length - known('chips').length,
      unknownPrices: rows.length - known('maxUsdPerHour').length,
    };
  };
  return {
    running: total('running'),
    waiting: total('waiting'),
    stopped: total('stopped'),
    ended: total('ended'),
  };
}
