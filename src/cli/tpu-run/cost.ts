import { listPrice, priceCeiling } from '../../catalog/list-prices';
import { shapeOfType } from '../../catalog/shapes';
import type { Control } from '../../contract/run';
import { regionOfZone } from '../../formats/resource-paths';

export interface Cost {
  readonly chipHours?: number;
  /** At list prices, which Spot lacks. */
  readonly usd?: number;
  readonly maxUsd?: number;
}

/** What the time for which host 0 was up comes to. Without a capacity type only the ceiling is known. */
export function costOf({ sliceSeconds = {} }: Partial<Control> = {}, capacityType?: string): Cost {
  const total = (perChipHour: typeof listPrice): number | undefined => {
    const amounts = Object.entries(sliceSeconds).map(([hardware, seconds]) => {
      const [zone, type] = hardware.split(' ');
      const { traits, hosts, chips = NaN } = shapeOfType(type);
      const price = perChipHour({
        generation: traits?.name,
        hosts,
        region: regionOfZone(zone),
        capacityType,
      });
      return (seconds / 3600) * chips * (price ?? NaN);
    });
    const sum = amounts.reduce((all, each) => all + each, 0);
    return Number.isNaN(sum) ? undefined : Number(sum.toFixed(2));
  };
  return { chipHours: total(() => 1), usd: total(listPrice), maxUsd: total(priceCeiling) };
}
