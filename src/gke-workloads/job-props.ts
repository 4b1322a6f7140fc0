import { labelOf } from '../catalog/shapes';
import { checkGkeVersion, FEATURES } from '../gke/common/gke-version';
import type { NodeDetails } from '../gke/common/tpu-nodes';
import { MAX_POOLS } from '../gke/node-pool/node-pool-props';
import { checkMultislice } from '../hardware/hardware-checks';
import type { Problems } from '../validation/problems';
import { integer, knownAtSynth, objectOf, plainFlag } from '../validation/readers';
import { dottedName } from './kubernetes-names';
import { mountsOf } from './mounts';
import { needsAccount, type WorkloadSize } from './resolve-workload';
import { workloadFields, type WorkloadProps, workloadRules } from './workload-props';

/** The props of `TpuJob`. Any edit of them that reaches its manifests replaces the job. */
export interface TpuJobProps extends WorkloadProps {
  /**
   * The slices that it runs on. Slices of several hosts train as one, and single hosts each run a copy.
   * @default - all those of a pool whose slices can train as one, and otherwise 1
   */
  readonly sliceCount?: number;
  /**
   * How often all slices start again after an interruption.
   * @default - 20 on Spot, flex-start or a compute class, and otherwise 4
   */
  readonly maxRestarts?: number;
  /**
   * Also restarts after the program has failed by itself.
   * @default - false: an exit code from 1 to 126, other than 42, ends the job
   */
  readonly restartOnAnyFailure?: boolean;
  /**
   * A LocalQueue of Kueue, which must be installed. It starts the job when all of its slices are free.
   * @default - the job starts at once
   */
  readonly queueName?: string;
  /**
   * Puts the pods on their hosts' network, which is faster between slices. The program then acts as the nodes' account,
   * and only its mounts use its own.
   * @default - true, unless it has an `identity`, `mounts` or `volumes`
   */
  readonly hostNetwork?: boolean;
}

export const REPLICATED_JOB = 'slice';

export const jobProps = objectOf<TpuJobProps>(
  {
    ...workloadFields,
    sliceCount: knownAtSynth(integer(1, MAX_POOLS)),
    maxRestarts: integer(0),
    restartOnAnyFailure: plainFlag,
    queueName: dottedName(63),
    hostNetwork: plainFlag,
  },
  { ...workloadRules, misplacedProps: { ...workloadRules.misplacedProps, replicas: 'Use sliceCount.' } },
);

export function sizeOfJob(props: TpuJobProps, nodes: NodeDetails, problems: Problems): WorkloadSize {
  const { shape, cluster, mostSlices = 1 } = nodes;
  const canJoin = shape.hosts > 1 && shape.traits?.multislice !== false;
  const {
    sliceCount: slices = canJoin ? mostSlices : 1,
    hostNetwork = !needsAccount(props),
    queueName,
  } = props;
  const isMultislice = slices > 1 && shape.hosts > 1;
  if (isMultislice) checkMultislice(shape, slices, problems.at('sliceCount'));
  if (nodes.isQueued && queueName === undefined && !problems.at('queueName').refused) {
    const remedy = `With queuedProvisioning, ${labelOf(shape)} nodes come only when Kueue asks for them. Name its LocalQueue, or give the pool plain flexStart.`;
    problems.at('queueName').refuse('MISSING_PROP', undefined, remedy);
  }
  if (hostNetwork && props.identity) {
    const remedy = `On the host's network the program acts as the nodes' account, not as ${props.identity.node.path}. Only mounts keep their own access.`;
    problems.at('hostNetwork').warn('IDENTITY_BYPASSED', true, remedy);
  }
  const hasHostMounts = hostNetwork && mountsOf(props).length > 0;
  if (cluster)
    checkGkeVersion(
      cluster,
      [isMultislice && FEATURES.multislice, hasHostMounts && FEATURES.hostMounts],
      problems,
    );
  const suffix = `-${REPLICATED_JOB}-${slices - 1}-${shape.hosts - 1}-abcde`;
  return { prop: 'sliceCount', slices, suffix, hostNetwork, queue: queueName };
}
