import { generationNamed, type Shape, shapeOfTopology, shapeOfType } from '../../catalog/shapes';
import { CapacityType } from '../../contract/capacity-type';
import type { NodeBody } from '../../tpu-api/node';
import { type QueuedResource, slicesOf } from '../../tpu-api/queued-resource';
import { capacityTypeOf, hasEnded } from '../../tpu-api/status';
import { type CloudTpu, isAbandoned, kindOf, sicknessOf } from '../google/cloud-tpus';
import { timeText } from '../terminal';
import { type Activity, byTerraform, type Row, sizeOf } from './row';

const WAITS_FOR = {
  [CapacityType.ON_DEMAND]: 'on-demand capacity',
  [CapacityType.SPOT]: 'Spot capacity',
  [CapacityType.FLEX_START]: 'flex-start capacity',
  [CapacityType.RESERVED]: 'room in its reservation',
};

export function shapeOfNode({ acceleratorType, acceleratorConfig = {} }: NodeBody): Shape {
  if (acceleratorType) return shapeOfType(acceleratorType);
  const { type = '', topology = '' } = acceleratorConfig;
  const generation = generationNamed(type);
  return generation && topology
    ? shapeOfTopology(generation, topology)
    : { acceleratorType: `${type} ${topology}`, listed: false };
}

export function cloudTpuRow(tpu: CloudTpu): Row {
  const { name, zone, createTime, status, label } = tpu;
  const request = tpu.collection === 'queuedResources' ? tpu.remote : undefined;
  const nodes = request ? slicesOf(request, name).map(({ node }) => node) : tpu.nodes;
  const capacityType = capacityTypeOf(request ?? {}, nodes[0]);
  const activity = activityOf(tpu);
  const sickness = sicknessOf(tpu);
  const isKnownToRun = tpu.nodes.length > 0 && ['READY', 'ACTIVE'].includes(status.state);
  const waiting = request && status.phase === 'queued' ? whyItWaits(request, capacityType) : undefined;
  return {
    name,
    zone,
    route: 'cloud-tpu',
    kind: kindOf(tpu),
    ...sizeOf(nodes.map(shapeOfNode), zone, capacityType),
    state: status.state,
    activity,
    health: sickness?.health ?? (isKnownToRun ? 'HEALTHY' : undefined),
    reason: sickness?.reason ?? waiting ?? (status.reason || undefined),
    createTime,
    madeBy: isAbandoned(tpu) ? 'abandoned' : label ? 'library' : byTerraform(nodes[0]?.labels),
  };
}

function activityOf({ status: { phase, state } }: CloudTpu): Activity {
  if (hasEnded(phase)) return 'ended';
  if (phase !== 'running') return 'waiting';
  return state === 'STOPPED' ? 'stopped' : 'running';
}

// Google gives no reason for a wait, so this tells it from the request's own terms.
function whyItWaits({ queueingPolicy: policy = {}, createTime }: QueuedResource, type: CapacityType): string {
  const instant = (time?: string, duration = ''): number =>
    time ? Date.parse(time) : Date.parse(createTime) + parseFloat(duration) * 1000;
  const opens = instant(policy.validAfterTime ?? policy.validInterval?.startTime, policy.validAfterDuration);
  const closes = instant(policy.validUntilTime ?? policy.validInterval?.endTime, policy.validUntilDuration);
  const cause =
    opens > Date.now() ? `It is held back until ${timeText(opens)}.` : `It waits for ${WAITS_FOR[type]}.`;
  return closes ? `${cause} It fails if it is still queued at ${timeText(closes)}.` : cause;
}
