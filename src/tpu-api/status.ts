/** What the states of nodes and queued resources mean, in one vocabulary. */
import { CapacityType } from '../contract/capacity-type';
import type { Collection } from '../contract/resource-types';
import { diagnose, type Diagnosis } from './errors';
import type { Node, NodeBody } from './node';
import type { QueuedResource, QueuedResourceBody } from './queued-resource';

/** From `provisioning` on Google has granted the hardware. `ending` becomes `ended` by itself. */
export type Phase = 'creating' | 'queued' | 'provisioning' | 'running' | 'ending' | 'ended' | 'deleting';

export interface TpuStatus {
  readonly state: string;
  readonly phase: Phase;
  /** Why it ended, in Google's words where there are any. */
  readonly reason: string;
  /** Set once it has ended. */
  readonly diagnosis?: Diagnosis;
}

/** The states in which Google refuses a delete, and which it leaves by itself. */
export const BUSY_STATES: Record<Collection, readonly string[]> = {
  nodes: [
    'CREATING',
    'DELETING',
    'STARTING',
    'STOPPING',
    'RESTARTING',
    'REIMAGING',
    'REPAIRING',
    'HIDING',
    'UNHIDING',
  ],
  queuedResources: ['CREATING', 'PROVISIONING', 'SUSPENDING', 'DELETING'],
};

export const hasEnded = (phase: Phase): boolean => ['ending', 'ended', 'deleting'].includes(phase);

export const isGranted = (phase: Phase): boolean => phase === 'provisioning' || phase === 'running';

export function capacityTypeOf(request: QueuedResourceBody, node: NodeBody = {}): CapacityType {
  const own = node.schedulingConfig ?? {};
  const models = [request.provisioningModel, own.provisioningModel];
  if (models.includes('FLEX_START')) return CapacityType.FLEX_START;
  if (request.spot || request.bestEffort || own.spot || own.preemptible || models.includes('SPOT'))
    return CapacityType.SPOT;
  return request.reservationName || request.guaranteed?.reserved || own.reservationName || own.reserved
    ? CapacityType.RESERVED
    : CapacityType.ON_DEMAND;
}

export function nodePhase(state: string, capacityType: string | undefined): Phase {
  if (state === 'CREATING') return 'provisioning';
  if (state === 'DELETING') return 'deleting';
  // A stopped on-demand node can be started again, so it still counts as running. A stopped Spot node cannot.
  const isStoppedForGood = state === 'STOPPED' && capacityType === CapacityType.SPOT;
  return isStoppedForGood || ['PREEMPTED', 'TERMINATED', 'HIDING', 'HIDDEN'].includes(state)
    ? 'ended'
    : 'running';
}

export function nodeStatus(node: Node): TpuStatus {
  const { state = 'UNKNOWN', healthDescription: reason = '' } = node;
  const phase = nodePhase(state, capacityTypeOf({}, node));
  const message = `Google left it ${state}. ${reason}`.trim();
  return {
    state,
    phase,
    reason,
    diagnosis: phase === 'ended' ? diagnose({ message }, node.name) : undefined,
  };
}

const REQUEST_PHASES: Partial<Record<string, Phase>> = {
  CREATING: 'creating',
  ACCEPTED: 'queued',
  WAITING_FOR_RESOURCES: 'queued',
  ACTIVE: 'running',
  SUSPENDING: 'ending',
  SUSPENDED: 'ended',
  FAILED: 'ended',
  DELETING: 'deleting',
};

/** An unknown state counts as provisioning, the safe choice: the provider never withdraws a request in that phase. */
export const requestPhase = (state: string): Phase => REQUEST_PHASES[state] ?? 'provisioning';

export function requestStatus({ name, state: status = {} }: QueuedResource): TpuStatus {
  const { state = 'UNKNOWN', stateInitiator, failedData } = status;
  const phase = requestPhase(state);
  const byUser = stateInitiator === 'USER' && 'Someone deleted its nodes.';
  // A failure and a preemption both pass through SUSPENDING, so it says nothing of the cause.
  if (phase === 'ending')
    return { state, phase, reason: byUser || 'Google is ending it, and gives the reason when that is done.' };
  if (phase !== 'ended') return { state, phase, reason: '' };
  const suspended = { message: byUser || 'Google preempted it, or its run time is over.' };
  const diagnosis = diagnose(state === 'FAILED' ? (failedData?.error ?? {}) : suspended, name);
  return { state, phase, reason: diagnosis.message, diagnosis };
}
