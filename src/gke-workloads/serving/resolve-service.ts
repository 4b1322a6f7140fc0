/** The rules that span a service's props. */
import { labelOf } from '../../catalog/shapes';
import { detailsOf } from '../../gke/common/cluster-details';
import { checkGkeVersion, FEATURES } from '../../gke/common/gke-version';
import type { NodeDetails } from '../../gke/common/tpu-nodes';
import type { Problems } from '../../validation/problems';
import type { WorkloadSize } from '../resolve-workload';
import { checkFitsHost } from '../resources';
import { checkExposure } from './exposure';
import { secondsIn } from './rollout-props';
import type { TpuServiceProps } from './service-props';

/** Of the token's hour, the rest is for what comes before the wait and for the rollback. */
const LONGEST_WAIT_ON_A_TOKEN = 45 * 60;

export function sizeOfService(props: TpuServiceProps, nodes: NodeDetails, problems: Problems): WorkloadSize {
  const { runOn, replicas, autoscaling, rollout: { surge = 0 } = {} } = props;
  const { shape, mostSlices = Infinity } = nodes;
  checkFitsHost(props.resources, shape, problems.at('resources'));
  checkHosts(props, nodes, problems);
  checkRollout(props, nodes, problems.at('rollout'));
  checkExposure(props, nodes, problems);
  if (autoscaling && replicas !== undefined)
    problems
      .at('replicas')
      .refuse('CONFLICTING_PROPS', replicas, 'autoscaling sets the count. Use its minReplicas.');

  const copies = autoscaling?.maxReplicas ?? replicas ?? 1;
  const prop = autoscaling ? 'autoscaling.maxReplicas' : 'replicas';
  // A worker's label of its revision is the longest.
  const suffix = shape.hosts > 1 ? `-${copies + surge - 1}-0123456789` : '';
  if (copies + surge <= mostSlices) return { prop, suffix, slices: copies + surge };
  if (copies <= mostSlices) {
    const remedy = `With ${copies} ${copies === 1 ? 'copy' : 'copies'} an edit takes ${copies + surge} slices, and would wait for ever, since ${runOn.node.path} has ${mostSlices}. Enlarge the pool, or lower the surge.`;
    problems.at('rollout').at('surge').refuse('INVALID_SLICE_COUNT', surge, remedy);
  }
  return { prop, suffix, slices: copies };
}

function checkHosts({ runOn, workerCommand }: TpuServiceProps, nodes: NodeDetails, problems: Problems): void {
  const { shape, isQueued } = nodes;
  if (workerCommand && shape.hosts === 1)
    problems
      .at('workerCommand')
      .refuse(
        'CONFLICTING_PROPS',
        workerCommand,
        `${labelOf(shape)} is one host, so a copy has no workers. Leave it out.`,
      );
  if (isQueued && shape.hosts > 1) {
    const remedy =
      'With queuedProvisioning its nodes come only for a job in a queue. Use another pool, or a class.';
    problems.at('runOn').refuse('ROUTE_UNSUPPORTED', runOn, remedy);
  }
}

function checkRollout(
  { rollout = {}, deploy }: TpuServiceProps,
  { cluster }: NodeDetails,
  problems: Problems,
): void {
  const { drainFor, waitUntilReady } = rollout;
  if (cluster && drainFor && secondsIn(drainFor) > 0)
    checkGkeVersion(cluster, [FEATURES.sleepHook], problems.at('drainFor'));
  if (!waitUntilReady) return;
  const at = problems.at('waitUntilReady');
  if (deploy === false)
    at.refuse('CONFLICTING_PROPS', waitUntilReady, 'With deploy: false no deploy could wait. Leave it out.');
  else if (
    cluster &&
    !detailsOf(cluster).useAuthPlugin &&
    secondsIn(waitUntilReady) > LONGEST_WAIT_ON_A_TOKEN
  )
    at.warn(
      'LOGIN_MAY_EXPIRE',
      waitUntilReady,
      `The login lasts an hour from the plan. Keep it to 45m, or set useAuthPlugin on ${cluster.node.path}.`,
    );
}
