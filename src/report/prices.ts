import { type Place, type SliceGroup, times } from '../app/inventory';
import { listPrice } from '../catalog/list-prices';
import { generationNamed } from '../catalog/shapes';
import { CapacityType } from '../contract/capacity-type';
import { known } from '../terraform/tokens';
import {
  atMostOne,
  choice,
  knownAtSynth,
  listOf,
  lowerCaseWord,
  number,
  objectOf,
  refine,
} from '../validation/readers';
import { region } from '../validation/values';

/** A price of your own, such as today's Spot rate or that of your contract. The most specific match counts. */
export interface TpuRate {
  /** The generation that is priced, such as `v6e`, or the generation of a custom accelerator. */
  readonly generation: string;
  /** US dollars for one chip and one hour. */
  readonly usdPerChipHour: number;
  /**
   * The capacity type that it applies to.
   * @default - every type
   */
  readonly capacityType?: CapacityType;
  /**
   * Another name for `capacityType`.
   * @default - `capacityType`
   */
  readonly capacity?: CapacityType;
  /**
   * The region that it applies to.
   * @default - every region
   */
  readonly region?: string;
}

const capacityType = knownAtSynth(choice(Object.values(CapacityType)));

export const rates = listOf(
  refine(
    objectOf<TpuRate>(
      {
        generation: refine(knownAtSynth(lowerCaseWord), (name) => generationNamed(name)?.name ?? name),
        usdPerChipHour: knownAtSynth(number(0)),
        capacityType,
        capacity: capacityType,
        region: knownAtSynth(region),
      },
      { required: { generation: "'v6e'", usdPerChipHour: '1.2' } },
    ),
    (given, problems): TpuRate => {
      const { capacityType, ...rate } = atMostOne(given, ['capacityType', 'capacity'], problems);
      return { ...rate, capacity: capacityType ?? rate.capacity };
    },
  ),
);

export interface Price {
  readonly exact?: number;
  /** The same as `exact` where that is known. */
  readonly ceiling?: number;
}

function usdPerChipHour(
  { shape, capacity }: SliceGroup,
  inRegion: string | undefined,
  own: readonly TpuRate[],
): Price {
  const specificity = (rate: TpuRate): number => (rate.capacity ? 2 : 0) + (rate.region ? 1 : 0);
  const priceOf = (capacityType: CapacityType | undefined): number | undefined => {
    const [best] = own
      .filter(
        (rate) =>
          rate.generation === shape?.generation &&
          (rate.capacity ?? capacityType) === capacityType &&
          (rate.region ?? inRegion) === inRegion,
      )
      .sort((a, b) => specificity(b) - specificity(a));
    return best?.usdPerChipHour ?? listPrice({ ...shape, region: inRegion, capacityType });
  };
  const exact = priceOf(capacity);
  return { exact, ceiling: exact ?? priceOf(CapacityType.ON_DEMAND) };
}

export const rounded = (usd: number | undefined): number | undefined => usd && Number(usd.toFixed(6));

/** What one slice of the group costs an hour in a place. */
export function slicePrice(group: SliceGroup, { placement }: Place, own: readonly TpuRate[]): Price {
  const { exact, ceiling } = usdPerChipHour(group, known(placement.zone) && placement.region, own);
  return { exact: times(group.shape?.chips, exact), ceiling: times(group.shape?.chips, ceiling) };
}
