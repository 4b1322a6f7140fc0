/** The Cloud TPU API takes a TPU's capacity in two places: on a queued resource, and in each node's `schedulingConfig`. */
import { CapacityType } from '../../contract/capacity-type';
import { isKnown } from '../../terraform/tokens';
import { type Capacity, capacityOf, type CapacityProps, isAnyReservation } from '../../tpu/capacity';
import type { Problems } from '../../validation/problems';
import type { SchedulingConfig } from './node-config';

/** What a queued resource says for all its nodes. */
export interface RequestCapacity extends CapacityProps {
  readonly provisioningModel?: string;
}

export function nodeCapacity(request: RequestCapacity, own: SchedulingConfig = {}): Capacity {
  const models = [request.provisioningModel, own.provisioningModel];
  const spots = [request.spot, own.spot, own.preemptible];
  const spot = spots.includes(true) || models.includes('SPOT');
  const reservationName =
    request.reservationName ?? own.reservationName ?? (own.reserved === true ? '-' : undefined);
  const capacity = capacityOf({ spot, reservationName, flexStart: request.flexStart });
  const hasToken = [...spots, ...models, own.reserved].some((each) => each !== undefined && !isKnown(each));
  return hasToken && !spot && !request.flexStart ? { ...capacity, type: undefined } : capacity;
}

/** The `schedulingConfig` that says the same as `spot` or `reservationName`. */
export function schedulingConfigFor({ spot, reservationName }: CapacityProps): SchedulingConfig | undefined {
  if (reservationName === undefined) return spot ? { spot } : undefined;
  return {
    spot: spot || undefined,
    ...(isAnyReservation(reservationName) ? { reserved: true } : { reservationName }),
  };
}

export function checkScheduling(
  request: RequestCapacity,
  own: SchedulingConfig = {},
  problems: Problems,
): void {
  const at = problems.at('schedulingConfig');
  checkProvisioningModel({ ...own, spot: [request.spot, own.preemptible].includes(true) || own.spot }, at);
  if (own.spot === true || own.preemptible === true)
    checkSpotModel(true, request.provisioningModel, problems);

  const { type, reservationName } = nodeCapacity(request, own);
  if (type !== CapacityType.SPOT || reservationName === undefined) return;
  const remedy =
    'Spot and preemptible TPUs do not draw on a reservation, and Google may refuse the pair. Keep one of the two.';
  if (request.reservationName === undefined) at.warn('CAPACITY_CONFLICT', own, remedy);
  else problems.warn('CAPACITY_CONFLICT', { reservationName }, remedy);
}

export function checkProvisioningModel(
  { spot, provisioningModel, reservationName }: RequestCapacity,
  problems: Problems,
): void {
  checkSpotModel(spot, provisioningModel, problems);
  if (provisioningModel !== 'RESERVATION_BOUND' || problems.at('reservationName').refused) return;
  if (reservationName !== undefined && !isAnyReservation(reservationName)) return;
  problems
    .at('reservationName')
    .refuse('MISSING_PROP', reservationName, 'RESERVATION_BOUND needs the name of its reservation. Set it.');
}

function checkSpotModel(spot: unknown, provisioningModel: string | undefined, problems: Problems): void {
  if (typeof spot !== 'boolean' || !isKnown(provisioningModel) || spot === (provisioningModel === 'SPOT'))
    return;
  const remedy = `It contradicts spot: ${spot}. Leave one of the two out.`;
  problems.at('provisioningModel').refuse('CONFLICTING_PROPS', provisioningModel, remedy);
}
