import type { IResolvable } from 'cdktf';
import type { IConstruct } from 'constructs';
import { rounds, times, type TpuEntry, tpusBelow } from '../app/inventory';
import { PRICES_DATE } from '../catalog/generations';
import { known } from '../terraform/tokens';
import { scopeReader } from '../validation/meta-arguments';
import { readArguments } from '../validation/read-arguments';
import { objectOf } from '../validation/readers';
import { grantedPlacesOf } from './granted-places';
import { rates, rounded, slicePrice, type TpuRate } from './prices';
import type { TpuReportRow } from './report-row';
import { sharesOf } from './shares';
import { HOURS_PER_MONTH, renderReport } from './table';

/** How TPUs are priced. */
export interface TpuReportOptions {
  /**
   * Your own prices, which come before Google's list.
   * @default - list prices, so Spot TPUs have only a ceiling
   */
  readonly rates?: TpuRate[];
}

type Figure = 'chips' | 'usdPerHour' | 'usdPerMonth' | 'maxUsdPerHour';

const NOTHING: Record<Figure, number> = { chips: 0, usdPerHour: 0, usdPerMonth: 0, maxUsdPerHour: 0 };

const reportOptions = objectOf<TpuReportOptions>({ rates });

/**
 * The TPUs below a scope, and what they cost. A total is undefined if any of its parts is.
 * @example
 * new TerraformOutput(this, 'cost', { value: TpuReport.of(this).toString() });
 */
export class TpuReport {
  /** Reports on the constructs that exist at the time of the call. */
  public static of(scope: IConstruct, options: TpuReportOptions = {}): TpuReport {
    const { rates = [] } = readArguments('TpuReport.of', options ?? {}, (value, problems) => {
      scopeReader(scope, problems.at('scope'));
      return reportOptions(value, problems);
    });
    return new TpuReport(tpusBelow(scope), rates);
  }

  /** One row for each construct, or for each node spec of a request. */
  public readonly tpus: TpuReportRow[];
  /** All chips. */
  public readonly chips?: number;
  /** US dollars an hour. */
  public readonly usdPerHour?: number;
  /** US dollars for 730 hours. */
  public readonly usdPerMonth?: number;
  /** US dollars an hour for the rows whose price is known. */
  public readonly knownUsdPerHour: number;
  /** The most that all rows can cost an hour. */
  public readonly maxUsdPerHour?: number;
  /** The day on which the list prices were current. */
  public readonly pricesDate: string = PRICES_DATE;

  private constructor(
    private readonly entries: TpuEntry[],
    private readonly rates: TpuRate[],
  ) {
    const shares = sharesOf(entries);
    const rows = entries.flatMap((tpu) => {
      const { slices, countedIn } = shares.get(tpu) ?? {};
      const rows = rowsOf(tpu, rates, slices);
      return countedIn ? rows.map((row) => ({ ...row, ...NOTHING, countedIn })) : rows;
    });
    const sum = (key: Figure): number => rounded(rows.reduce((all, row) => all + (row[key] ?? 0), 0))!;
    const total = (key: Figure): number | undefined =>
      rows.some((row) => row[key] === undefined) ? undefined : sum(key);
    this.tpus = rows;
    this.chips = total('chips');
    this.usdPerHour = total('usdPerHour');
    this.usdPerMonth = total('usdPerMonth');
    this.knownUsdPerHour = sum('usdPerHour');
    this.maxUsdPerHour = total('maxUsdPerHour');
  }

  /**
   * The place that each TPU with capacity options was granted, for a `TerraformOutput` in the same stack: a list of objects
   * with `name`, `zone`, `capacity_type`, `usd_per_hour` and `max_usd_per_hour`.
   */
  public get grants(): IResolvable {
    return grantedPlacesOf(this.entries, this.rates);
  }

  /** A Markdown table whose columns line up, for a terminal or a pull request. */
  public toString(): string {
    return renderReport(this);
  }
}

const ifAllAlike = <T>(values: T[]): T | undefined => (new Set(values).size === 1 ? values[0] : undefined);

/** `share` is how many of a workload's slices are priced, if not all. */
function rowsOf(tpu: TpuEntry, own: readonly TpuRate[], share?: number): TpuReportRow[] {
  const { construct, kind, places } = tpu;
  const racingZones = Math.max(...rounds(tpu).map(({ length }) => length));
  return places[0].groups.map(({ shape, slices: asked }, index) => {
    const slices = share ?? asked;
    const prices = places.map((place) => slicePrice(place.groups[index], place, own));
    const ceilings = prices.flatMap(({ ceiling }) => ceiling ?? []);
    const usdPerHour = rounded(times(slices, ifAllAlike(prices.map(({ exact }) => exact))));
    const capacityType = ifAllAlike(places.map(({ groups }) => groups[index].capacity));
    return {
      path: construct.node.path,
      kind,
      shape: known(shape?.label),
      zone: known(ifAllAlike(places.map(({ placement }) => placement.zone))),
      capacityType,
      capacity: capacityType,
      slices: asked,
      chips: times(shape?.chips, slices),
      usdPerHour,
      usdPerMonth: rounded(times(usdPerHour, HOURS_PER_MONTH)),
      maxUsdPerHour: rounded(
        times(slices, ceilings.length === prices.length ? Math.max(...ceilings) : undefined),
      ),
      ...(tpu.picksAmongPlaces && { racingZones }),
    };
  });
}
