/** The labels and taints that GKE gives TPU nodes, as a pod has to name them. */
import { CapacityType } from '../../contract/capacity-type';
import type { Capacity } from '../../tpu/capacity';
import type { MachineShape } from '../../tpu/machine-props';
import { bareReservationName } from '../../tpu/reservation';

/** A Kubernetes taint. */
export interface Taint {
  /** The taint's key. */
  readonly key: string;
  /** The taint's value. */
  readonly value: string;
  /** `NO_SCHEDULE`, `PREFER_NO_SCHEDULE` or `NO_EXECUTE`. Kubernetes' spellings work too. */
  readonly effect: string;
}

/** A Kubernetes toleration, ready for a pod's spec. */
export interface Toleration {
  /** The taint's key. */
  readonly key: string;
  /** `Equal`. */
  readonly operator: string;
  /** The taint's value. */
  readonly value: string;
  /** The taint's effect, such as `NoSchedule`. */
  readonly effect: string;
}

const TPU_TAINT = { key: 'google.com/tpu', value: 'present', effect: 'NO_SCHEDULE' };
export const QUEUED_TAINT = { key: 'cloud.google.com/gke-queued', value: 'true', effect: 'NO_SCHEDULE' };

export function acceleratorLabel({ traits, hosts }: MachineShape): string | undefined {
  return (hosts === 1 && traits?.gkeSingleHostAccelerator) || traits?.gkeAccelerator;
}

export function shapeSelector(shape: MachineShape): Record<string, string> {
  const accelerator = acceleratorLabel(shape);
  return {
    ...(accelerator
      ? { 'cloud.google.com/gke-tpu-accelerator': accelerator }
      : { 'node.kubernetes.io/instance-type': shape.machineType }),
    ...(shape.topology && { 'cloud.google.com/gke-tpu-topology': shape.topology }),
  };
}

export function capacitySelector({ type, reservationName }: Capacity): Record<string, string> {
  switch (type) {
    case CapacityType.SPOT:
      return { 'cloud.google.com/gke-spot': 'true' };
    case CapacityType.FLEX_START:
      return { 'cloud.google.com/gke-flex-start': 'true' };
    case CapacityType.RESERVED:
      return { 'cloud.google.com/reservation-name': bareReservationName(reservationName!) };
    default:
      return { 'cloud.google.com/gke-provisioning': 'standard' };
  }
}

/** Tolerations of the taint that every TPU node has, and of these. */
export function tolerationsOf(taints: Taint[]): Toleration[] {
  const all = [TPU_TAINT, ...taints].map(({ key, value, effect }) => ({
    key,
    operator: 'Equal',
    value,
    effect: effect.toLowerCase().replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase()),
  }));
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
}
