import { labelOf } from '../catalog/shapes';
import { checkGkeVersion, FEATURES } from '../gke/common/gke-version';
import type { NodeDetails } from '../gke/common/tpu-nodes';
import { MAX_POOLS } from '../gke/node-pool/node-pool-props';
import { checkMultislice } from '../hardware/hardware-checks';
import type { Problems } from '../validation/problems';
import { integer, knownAtSynth, objectOf, plainFlag } from '../validation/readers';
import { dottedName } from '../gke/kubernetes/kubernetes-names';
import { bucketMountsOf } from './mounts';
import { checkPathways, type Pathways, pathways } from './pathways-props';
import { priorityName } from './queues/queue-props';
import { DEFAULT_PRIORITY, type ITpuTeam, tpuTeam } from './queues/team';
import { givenAccount, needsAccount, type WorkloadSize } from './resolve-workload';
import { checkFitsHost } from './resources';
import { workloadFields, type WorkloadProps, workloadRules } from './workload-props';

/** The props of `TpuJob`. Any edit of them that reaches its manifests replaces the job, but for one of `priority`. */
export interface TpuJobProps extends WorkloadProps {
  /**
   * The slices that it runs on. Slices of several hosts train as one, and single hosts each run a copy.
   * @default - all those of a pool whose slices can train as one, and otherwise 1
   */
  readonly sliceCount?: number;
  /**
   * How often all slices start again after a failure or an interruption. A preemption by Kueue does not count.
   * @default - 20 on Spot, flex-start or a compute class, and otherwise 4
   */
  readonly maxRestarts?: number;
  /**
   * False ends the job at an exit code from 1 to 126, other than 42. A lost host can then end it too, if another exits
   * that way first, and an evicted pod that exits 0 counts as finished.
   * @default true
   */
  readonly restartOnAnyFailure?: boolean;
  /**
   * The team whose quota it waits for. The job gets the team's namespace, queue and service account, and makes no grant.
   * @default - the job starts at once, unless it has a `queueName`
   */
  readonly team?: ITpuTeam;
  /**
   * One of the queues' `priorities`. A change of it leaves the job running.
   * @default - `default` in a team, and otherwise none
   */
  readonly priority?: string;
  /**
   * A LocalQueue of a Kueue that you have set up yourself, in place of `team`.
   * @default - the team's, or else none
   */
  readonly queueName?: string;
  /**
   * Runs the program once, on a CPU node, with Pathways on the TPUs.
   * @default - the program runs on every host
   */
  readonly pathways?: Pathways;
  /**
   * Puts the pods on their hosts' network, which is faster between slices. The program then acts as the nodes' account,
   * and only its mounts use its own.
   * @default - true, unless it has an `identity`, a `team`, a `serviceAccountName`, `mounts` or `volumes`
   */
  readonly hostNetwork?: boolean;
}

export const [REPLICATED_JOB, HEAD_JOB, WORKER_JOB] = ['slice', 'pathways-head', 'worker'];

export const priorityOf = ({ priority, team }: TpuJobProps): string | undefined =>
  priority ?? (team && DEFAULT_PRIORITY);

export const jobProps = objectOf<TpuJobProps>(
  {
    ...workloadFields,
    sliceCount: knownAtSynth(integer(1, MAX_POOLS)),
    maxRestarts: integer(0),
    restartOnAnyFailure: plainFlag,
    team: tpuTeam,
    priority: priorityName,
    queueName: dottedName(63),
    pathways,
    hostNetwork: plainFlag,
  },
  { ...workloadRules, misplacedProps: { ...workloadRules.misplacedProps, replicas: 'Use sliceCount.' } },
);

export function sizeOfJob(props: TpuJobProps, nodes: NodeDetails, problems: Problems): WorkloadSize {
  const { shape, cluster, mostSlices = 1 } = nodes;
  const canJoin = shape.hosts > 1 && shape.traits?.multislice !== false;
  const {
    sliceCount: slices = canJoin ? mostSlices : 1,
    hostNetwork = !needsAccount(props) && givenAccount(props) === undefined,
    queueName = props.team?.queueName,
  } = props;
  checkQueue(props, problems);
  checkPathways(props, nodes, slices, problems);
  if (!props.pathways) checkFitsHost(props.resources, shape, problems.at('resources'));
  const isMultislice = slices > 1 && shape.hosts > 1;
  if (isMultislice) checkMultislice(shape, slices, problems.at('sliceCount'));
  if (
    nodes.isQueued &&
    queueName === undefined &&
    !['queueName', 'team'].some((key) => problems.at(key).refused)
  ) {
    const remedy = `With queuedProvisioning, ${labelOf(shape)} nodes come only when Kueue asks for them. Give it a team, name its LocalQueue, or give the pool plain flexStart.`;
    problems.at('queueName').refuse('MISSING_PROP', undefined, remedy);
  }
  if (hostNetwork && props.identity) {
    const remedy = `On the host's network the program acts as the nodes' account, not as ${props.identity.node.path}. Only mounts keep their own access.`;
    problems.at('hostNetwork').warn('IDENTITY_BYPASSED', true, remedy);
  }
  if (hostNetwork && givenAccount(props) !== undefined) {
    const remedy = `On the host's network the program acts as the nodes' account, and its mounts as the Kubernetes account ${givenAccount(props)} itself, with no Google account's grants.`;
    problems.at('hostNetwork').warn('IDENTITY_BYPASSED', true, remedy);
  }
  const hasHostMounts = hostNetwork && bucketMountsOf(props).length > 0;
  if (cluster)
    checkGkeVersion(
      cluster,
      [isMultislice && FEATURES.multislice, hasHostMounts && FEATURES.hostMounts],
      problems,
    );
  const last = `${slices - 1}-${shape.hosts - 1}-abcde`;
  const suffixes = props.pathways
    ? [`-${HEAD_JOB}-0-0-abcde`, `-${WORKER_JOB}-${last}`]
    : [`-${REPLICATED_JOB}-${last}`];
  const [suffix] = suffixes.sort((a, b) => b.length - a.length);
  return { prop: 'sliceCount', slices, suffix, hostNetwork, queue: queueName };
}

function checkQueue({ team, queueName, namespace, priority }: TpuJobProps, problems: Problems): void {
  if (team && queueName !== undefined)
    problems
      .at('queueName')
      .refuse('CONFLICTING_PROPS', queueName, 'The team has its queue. Keep one of the two.');
  if (team && (namespace ?? team.namespace) !== team.namespace)
    problems
      .at('namespace')
      .refuse('CONFLICTING_PROPS', namespace, `The team's queue is in ${team.namespace}. Leave it out.`);
  const isQueued = team || queueName || ['team', 'queueName'].some((key) => problems.at(key).refused);
  if (priority !== undefined && !isQueued)
    problems
      .at('priority')
      .refuse(
        'CONFLICTING_PROPS',
        priority,
        'Only a queue acts on it. Give the job a team, or leave it out.',
      );
}
