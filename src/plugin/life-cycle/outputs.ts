/** The attributes that say what Google has. */
import type { TpuModel } from '../../contract/state';
import { Listings } from '../../tpu-api/listings';
import { healthOf, type Node, workerIpsOf } from '../../tpu-api/node';
import { pathOf } from '../../tpu-api/resource-name';
import { grantTimeOf } from '../../tpu-api/safeguards';
import { acceleratorTypeOf, optionFor } from '../resources/hardware';
import type { NodesById } from '../resources/resource-type';
import type { Action } from './action';
import type { Attempt } from './attempt';

/** The values with the attempt's zone, hardware and state, and no workers. Without an attempt the state is CREATING. */
export function withStatus<M extends TpuModel>(
  action: Action<M>,
  values: M,
  attempt: Attempt<M> | undefined,
): M {
  const zone = attempt?.target.zone ?? values.zone;
  const { state = 'CREATING', reason = '' } = attempt?.status ?? {};
  const { type } = action;
  const grantedOption = optionFor(type, values, values.grantedOption, attempt?.record.hardware);
  const shown = attempt?.remote && type.firstNode(attempt.remote)?.acceleratorType;
  return {
    ...values,
    ...type.outputs(values, attempt?.remote),
    zone,
    id: pathOf(action.nameIn(zone), type.collection),
    createTime: attempt?.record.createTime,
    grantTime: attempt?.record.createTime === values.createTime ? values.grantTime : undefined,
    capacityType: attempt?.record.capacityType ?? type.capacityType(values),
    grantedOption,
    grantedAcceleratorType: acceleratorTypeOf(type, { ...values, grantedOption }) ?? shown ?? '',
    state,
    stateReason: reason,
    health: '',
    healthReason: '',
    workerIps: [],
  };
}

/** The nodes of an attempt that runs, and otherwise none. */
export async function nodesOf<M extends TpuModel>(
  { action, phase, remote, target }: Attempt<M>,
  listings = new Listings(),
): Promise<NodesById> {
  if (phase !== 'running' || !remote) return [];
  return action.type.nodesOf(remote, (name) => listings.get(action.api, 'nodes', { ...target, name }));
}

export const existing = (nodes: NodesById): Node[] => nodes.flatMap(([, node]) => node ?? []);

/** The same as `withStatus`, with the addresses and health of its nodes if it runs. */
export function withWorkers<M extends TpuModel>(values: M, attempt: Attempt<M>, nodes: NodesById): M {
  const state = withStatus(attempt.action, values, attempt);
  if (nodes.length === 0) return state;
  return {
    ...state,
    ...healthOfAll(nodes),
    grantTime: grantTimeOf(existing(nodes)) ?? state.grantTime,
    workerIps: existing(nodes).flatMap(workerIpsOf),
  };
}

const SICK_NODES_NAMED = 5;

function healthOfAll(nodes: NodesById): Pick<TpuModel, 'health' | 'healthReason'> {
  const sick = nodes
    .map(([id, node]) => ({ id, ...(node ? healthOf(node) : { health: 'MISSING', details: '' }) }))
    .filter(({ health }) => health !== 'HEALTHY');
  const lines = sick
    .slice(0, SICK_NODES_NAMED)
    .map(({ id, health, details }) => `${id} is ${health}. ${details}`.trim());
  if (sick.length > lines.length) lines.push(`And ${sick.length - lines.length} more.`);
  return { health: sick[0]?.health ?? 'HEALTHY', healthReason: lines.join('\n') };
}
