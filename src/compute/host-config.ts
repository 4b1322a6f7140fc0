/** The arguments that an instance and an instance template have in common. */
import type {
  ComputeInstanceConfig,
  ComputeInstanceScheduling,
} from '@cdktf/provider-google/lib/compute-instance';
import { Token } from 'cdktf';
import { generationNamed } from '../catalog/shapes';
import { CapacityType } from '../contract/capacity-type';
import { expressionOver } from '../terraform/expressions';
import { isKnown } from '../terraform/tokens';
import { capacityOf, DEFAULT_FLEX_START_DURATION } from '../tpu/capacity';
import { ALL_SCOPES } from '../tpu/host-settings';
import { RESERVATION_KEY, reservationValue } from '../tpu/reservation';
import type { ResolvedSlice } from './resolve-slice';

type HostConfig = Pick<
  ComputeInstanceConfig,
  | 'name'
  | 'project'
  | 'machineType'
  | 'description'
  | 'labels'
  | 'metadata'
  | 'tags'
  | 'canIpForward'
  | 'advancedMachineFeatures'
  | 'reservationAffinity'
  | 'serviceAccount'
  | 'shieldedInstanceConfig'
> & {
  readonly scheduling: Omit<ComputeInstanceScheduling, 'localSsdRecoveryTimeout'>;
  readonly networkInterface: {
    network?: string;
    subnetwork?: string;
    queueCount?: number;
    nicType: string;
    accessConfig?: object[];
  }[];
};

export function hostConfig(slice: ResolvedSlice): HostConfig {
  const { props, shape, interfaces, serviceAccount, name, metadata, tags } = slice;
  const { project, description, labels, shieldedInstanceConfig, reservationName } = props;
  const needsOneThread = generationNamed(shape.traits?.name ?? '')?.oneThreadMachines?.includes(
    shape.machineType,
  );
  return {
    name,
    project,
    description,
    labels,
    metadata,
    tags,
    shieldedInstanceConfig,
    machineType: shape.machineType,
    scheduling: { onHostMaintenance: 'TERMINATE', ...scheduling(slice) },
    advancedMachineFeatures: needsOneThread ? { threadsPerCore: 1 } : undefined,
    serviceAccount: { email: serviceAccount?.email, scopes: serviceAccount?.scope ?? ALL_SCOPES },
    canIpForward: interfaces.some(({ canIpForward }) => canIpForward) || undefined,
    networkInterface: interfaces.map(({ network, subnetwork, queueCount, enableExternalIps }) => ({
      network: network ?? (subnetwork === undefined ? 'default' : undefined),
      subnetwork,
      queueCount,
      nicType: 'GVNIC',
      accessConfig: enableExternalIps ? [{}] : undefined,
    })),
    reservationAffinity:
      reservationName === undefined
        ? undefined
        : {
            type: 'SPECIFIC_RESERVATION',
            specificReservation: {
              key: RESERVATION_KEY,
              values: [reservationValue(reservationName, slice.placement.project)],
            },
          },
  };
}

function scheduling({ props, shape }: ResolvedSlice): HostConfig['scheduling'] {
  const { type, maxRunDuration = DEFAULT_FLEX_START_DURATION } = capacityOf(props);
  const isGroup = shape.hosts > 1;
  switch (type) {
    case CapacityType.SPOT:
      return {
        provisioningModel: 'SPOT',
        preemptible: true,
        automaticRestart: false,
        instanceTerminationAction: isGroup ? 'STOP' : 'DELETE',
      };
    case CapacityType.FLEX_START:
      return {
        provisioningModel: 'FLEX_START',
        automaticRestart: isGroup,
        instanceTerminationAction: 'DELETE',
        maxRunDuration: { seconds: secondsIn(maxRunDuration) },
      };
    case CapacityType.RESERVED:
      return {
        provisioningModel: 'RESERVATION_BOUND',
        automaticRestart: true,
        instanceTerminationAction: 'DELETE',
      };
    default:
      return { provisioningModel: 'STANDARD', automaticRestart: true };
  }
}

function secondsIn(duration: string): number {
  if (isKnown(duration)) return Math.ceil(parseFloat(duration));
  return Token.asNumber(expressionOver(duration, (operand) => `tonumber(trimsuffix(${operand}, "s"))`));
}
