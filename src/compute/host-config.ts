/** What an instance and an instance template say alike. */
import type {
  ComputeInstanceConfig,
  ComputeInstanceScheduling,
} from '@cdktf/provider-google/lib/compute-instance';
import { Token } from 'cdktf';
import { generationNamed } from '../catalog/shapes';
import { DEFAULT_FLEX_START_DURATION } from '../common/host-props';
import { ALL_SCOPES } from '../common/host-settings';
import { RESERVATION_KEY, reservationValue } from '../common/reservation';
import { expressionOver } from '../core/expressions';
import { isKnown } from '../core/tokens';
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

/** The names that `StartupScript.mountDisk` expects. */
export const deviceName = (index: number): string => `persistent-disk-${index + 1}`;

function scheduling({
  props: { spot, flexStart, reservationName },
  shape,
}: ResolvedSlice): HostConfig['scheduling'] {
  const isGroup = shape.hosts > 1;
  if (spot) {
    return {
      provisioningModel: 'SPOT',
      preemptible: true,
      automaticRestart: false,
      instanceTerminationAction: isGroup ? 'STOP' : 'DELETE',
    };
  }
  if (flexStart) {
    const maxRunDuration = { seconds: secondsIn(flexStart.maxRunDuration ?? DEFAULT_FLEX_START_DURATION) };
    return {
      provisioningModel: 'FLEX_START',
      automaticRestart: isGroup,
      instanceTerminationAction: 'DELETE',
      maxRunDuration,
    };
  }
  if (reservationName === undefined) return { provisioningModel: 'STANDARD', automaticRestart: true };
  return {
    provisioningModel: 'RESERVATION_BOUND',
    automaticRestart: true,
    instanceTerminationAction: 'DELETE',
  };
}

function secondsIn(duration: string): number {
  if (isKnown(duration)) return Math.ceil(parseFloat(duration));
  return Token.asNumber(expressionOver(duration, (operand) => `tonumber(trimsuffix(${operand}, "s"))`));
}
