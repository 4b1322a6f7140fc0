import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { mostAtOnce, type Place, type SliceGroup, times } from '../app/inventory';
import { readProps } from '../app/read-props';
import { type Review, StackChecks } from '../app/stack-checks';
import { CapacityType } from '../contract/capacity-type';
import { segmentAfter } from '../formats/resource-paths';
import { referenceToAll } from '../terraform/dependencies';
import { known } from '../terraform/tokens';
import { reservationNameIn } from '../tpu/reservation';
import { integer, knownAtSynth, objectOf } from '../validation/readers';
import { resourceLink, zone } from '../validation/values';

/** The props of `TpuReservation`. */
export interface TpuReservationProps {
  /** The reservation's name, path or self link. */
  readonly name: string;
  /** The chips that it holds. */
  readonly chips: number;
  /**
   * The reservation's zone. Reserved TPUs there that name no reservation count against it too.
   * @default - that of its path; without one, only the TPUs that name it count
   */
  readonly zone?: string;
}

const reservationProps = objectOf<TpuReservationProps>(
  { name: resourceLink, chips: knownAtSynth(integer(1)), zone },
  { required: { name: "'research'", chips: '256' } },
);

/**
 * States the size of a reservation that you hold, so that the app is warned when it asks for more. It creates nothing.
 * @example
 * const reservation = new TpuReservation(this, 'research', { name: 'research', chips: 64 });
 * new QueuedResource(this, 'training', { acceleratorType: 'v6e-16', reservationName: reservation.reservationName });
 */
export class TpuReservation extends Construct implements ITerraformDependable {
  /** The value for a TPU's `reservationName`. */
  public readonly reservationName: string;
  private readonly zone?: string;

  constructor(scope: Construct, id: string, props: TpuReservationProps) {
    super(scope, id);
    const { name, chips, zone } = readProps(this, props, reservationProps);
    this.reservationName = name;
    this.zone = known(zone ?? segmentAfter('zones', name) ?? segmentAfter('locations', name));
    StackChecks.of(this).add((review) => this.checkDemand(review, chips));
  }

  /** A reference for `dependsOn`. The reservation exists already, so there is nothing to wait for. */
  public get fqn(): string {
    return referenceToAll(this);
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
    const name = reservationNameIn(reservationName);
    return name === '-'
      ? zone !== undefined && zone === this.zone
      : name === reservationNameIn(this.reservationName);
  }
}
