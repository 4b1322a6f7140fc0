import { generationNamed } from '../catalog/shapes';
import { CapacityType, type SliceGroup } from '../core/inventory';
import { atSynth, block, choice, listOf, lowerCaseWord, number, refine } from '../core/readers';
import { region } from '../core/values';

/** A price of your own, such as today's Spot rate or that of your contract. The most specific match counts. */
export interface TpuRate {
  /** Such as `v6e`, or the generation of a custom accelerator. */
  readonly generation: string;
  /** US dollars for one chip and one hour. */
  readonly usdPerChipHour: number;
  /**
   * The capacity type that it applies to.
   * @default - every type
   */
  readonly capacity?: CapacityType;
  /**
   * The region that it applies to.
   * @default - every region
   */
  readonly region?: string;
}

export const rates = listOf(
  block<TpuRate>(
    {
      generation: refine(atSynth(lowerCaseWord), (name) => generationNamed(name)?.name ?? name),
      usdPerChipHour: atSynth(number(0)),
      capacity: atSynth(choice(Object.values(CapacityType))),
      region: atSynth(region),
    },
    { required: { generation: "'v6e'", usdPerChipHour: '1.2' } },
  ),
);

/** Google publishes no list price for Spot, which moves monthly, or for reservations. */
export function usdPerChipHour(
  { shape, capacity }: SliceGroup,
  inRegion: string | undefined,
  own: readonly TpuRate[],
): number | undefined {
  const specificity = (rate: TpuRate): number => (rate.capacity ? 2 : 0) + (rate.region ? 1 : 0);
  const [best] = own
    .filter(
      (rate) =>
        rate.generation === shape?.generation &&
        (rate.capacity ?? capacity) === capacity &&
        (rate.region ?? inRegion) === inRegion,
    )
    .sort((a, b) => specificity(b) - specificity(a));
  if (best) return best.usdPerChipHour;
  const prices = generationNamed(shape?.generation ?? '')?.prices;
  if (capacity === CapacityType.FLEX_START) return prices?.flexStart;
  if (capacity !== CapacityType.ON_DEMAND || inRegion === undefined) return undefined;
  return ((shape?.hosts === 1 && prices?.onDemandSingleHost) || prices?.onDemand)?.[inRegion];
}
