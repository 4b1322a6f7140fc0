import { Construct } from 'constructs';
import { mostAtOnce, type Place, type SliceGroup, times } from '../app/inventory';
import { readProps } from '../app/read-props';
import { type Review, StackChecks } from '../app/stack-checks';
import { CapacityType } from '../contract/capacity-type';
import { segmentAfter } from '../formats/resource-paths';
import { known } from '../terraform/tokens';
import { integer, knownAtSynth, objectOf } from '../validation/readers';
import { resourceLink, zone } from '../validation/values';

/** The props of `TpuReservation`. */
export interface TpuReservationProps {
  /** The reservation's name, path or self link. */
  readonly name: string;
  /** The chips that it holds. */
  readonly chips: number;
  /**
   * Its zone. Reserved TPUs there that name no reservation count against it too.
   * @default - that of its path; without one, only the TPUs that name it count
   */
  readonly zone?: string;
}

const reservationProps = objectOf<TpuReservationProps>(
  { name: resourceLink, chips: knownAtSynth(integer(1)), zone },
  { required: { name: "'research'", chips: '256' } },
);

const bareName = (reservation: string): string =>
  segmentAfter('reservations', reservation) ?? reservation.split('/')[0];

/** States the size of a reservation that you hold, so that the app is warned when it asks for more. It creates nothing. */
export class TpuReservation extends Construct {
  /** For a TPU's `reservationName`. */
  public readonly reservationName: string;
  private readonly zone?: string;

  constructor(scope: Construct, id: string, props: TpuReservationProps) {
    super(scope, id);
    const { name, chips, zone } = readProps(this, props, reservationProps);
    this.reservationName = name;
    this.zone = known(zone ?? segmentAfter('zones', name) ?? segmentAfter('locations', name));
    StackChecks.of(this).add((review) => this.checkDemand(review, chips));
  }

  private checkDemand(review: Review, chips: number): void {
    const drawn = ({ shape, slices, ...group }: SliceGroup, { placement }: Place): number =>
      (this.serves(group, known(placement.zone)) && times(shape?.chips, slices)) || 0;
    const demand = review.tpus.reduce((sum, tpu) => sum + mostAtOnce(tpu, drawn), 0);
    if (demand <= chips) return;
    const remedy = `${demand} chips are requested from a ${chips}-chip reservation, so not all can run at once. Ask for less, or acknowledge this.`;
    review.problemsOf(this).at('chips').warn('RESERVATION_OVERDRAWN', chips, remedy);
  }

  private serves({ capacity, reservationName = '-' }: SliceGroup, zone: string | undefined): boolean {
    if (capacity !== CapacityType.RESERVED || (zone && this.zone && zone !== this.zone)) return false;
    const name = bareName(reservationName);
    return name === '-' ? zone !== undefined && zone === this.zone : name === bareName(this.reservationName);
  }
}
