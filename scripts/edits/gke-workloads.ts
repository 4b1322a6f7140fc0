import {
  CpuPool,
  ExposeType,
  type ITpuCluster,
  TpuBucket,
  TpuClaim,
  TpuCluster,
  TpuComputeClass,
  TpuIdentity,
  TpuJob,
  TpuService,
  TpuTeam,
  VllmService,
} from '../../src';
import { ACCOUNT, EXISTING, leftOut, PROTECTED, rename, setUpGoogle } from './common';
import { type Copy, type Edit, type EditRoute, type EditTable, type Effect, shared } from './format';

const CLUSTER = 'projects/my-project/locations/us-east5/clusters/ours';

const ownAccount = ({ stack, id }: Copy) => TpuIdentity.fromEmail(stack, `${id}-account`, ACCOUNT);

const mountedAt = (key: string, mountPath: string) => (copy: Copy) => [
  { [key]: copy.shared.bucket, mountPath },
];

const DEPLOYMENT: Edit[] = [
  { ...rename, effect: 'replace' },
  {
    prop: 'deploy',
    after: false,
    disappears: ({ id }: Copy) => id,
    effect: 'add or remove',
    plan: ['delete Default'],
    note: '`false` uninstalls it.',
  },
  { prop: 'dependsOn', after: shared('dependsOn'), effect: 'nothing' },
];

/** The rows of what a job and a service both take. `effect` is that of an edit which reaches the pods. */
const workloadEdits = (effect: Effect): Edit[] => [
  {
    prop: 'runOn',
    after: shared('otherNodes'),
    appears: 'other-nodes',
    effect,
    note: 'Within one cluster. To move to another, remove the construct, deploy and add it again, or the old cluster keeps its copy.',
  },
  { prop: 'image', after: 'python:3.13', effect },
  { prop: 'command', after: ['python', 'main.py'], effect },
  { prop: 'args', after: ['--steps=100'], effect },
  { prop: 'env', after: { RUN: 'seventh' }, effect },
  {
    prop: 'secrets',
    after: { HF_TOKEN: { name: 'hugging-face' } },
    effect,
    note: "A change of the Secret's value is no edit.",
  },
  ...Object.entries({ mounts: 'bucket', volumes: 'storage' }).map(([prop, key]) => ({
    prop,
    before: mountedAt(key, '/data'),
    after: mountedAt(key, '/corpus'),
    appears: '/corpus',
    effect,
    note: 'Grants come and go with the storage.',
  })),
  {
    prop: 'identity',
    after: ownAccount,
    appears: 'serviceAccountName',
    effect,
    plan: ['create WorkloadIdentity', `${effect === 'replace' ? 'replace' : 'update'} Default`],
  },
  { prop: 'serviceAccountName', after: 'trainer', effect },
  { prop: 'resources', after: { memory: '100Gi' }, effect },
  { prop: 'namespace', after: 'speech', effect: 'replace', note: 'The old namespace stays.' },
  ...DEPLOYMENT,
];

const job: EditTable = {
  construct: 'TpuJob',
  introduction:
    'A replacement ends the job and starts it again, even one that had finished. Its pool keeps its TPUs; a compute class may give them back. [Patches](patches.md) can change its labels in place.',
  create: ({ stack, id }, props) => new TpuJob(stack, id, props),
  columns: [
    { title: 'Effect', props: ({ shared }: Copy) => ({ runOn: shared.slices, image: 'python:3.12' }) },
  ],
  edits: [
    { prop: 'sliceCount', after: 2, appears: '"replicas":2', effect: 'replace' },
    { prop: 'maxRestarts', after: 7, appears: '"maxRestarts":7', effect: 'replace' },
    { prop: 'restartOnAnyFailure', after: false, appears: 'podFailurePolicy', effect: 'replace' },
    {
      ...leftOut('restartOnAnyFailure', false),
      effect: 'nothing',
      note: 'It counts from the next replacement.',
    },
    {
      prop: 'team',
      after: ({ stack, id }: Copy) => TpuTeam.fromName(stack, `${id}-team`, 'default'),
      appears: 'queue-name',
      effect: 'replace',
    },
    {
      prop: 'priority',
      given: { queueName: 'research' },
      before: 'modest',
      after: 'urgent',
      effect: 'in place',
      note: 'With `queueName`, adding or removing one replaces the job.',
    },
    {
      prop: 'pathways',
      given: { serviceAccountName: 'trainer' },
      after: ({ stack, id, shared }: Copy) => ({
        runOn: CpuPool.fromName(stack, `${id}-head`, 'head'),
        bucket: shared.bucket,
      }),
      appears: 'pathways-head',
      effect: 'replace',
    },
    { prop: 'queueName', after: 'research', effect: 'replace' },
    { prop: 'hostNetwork', after: false, disappears: 'hostNetwork', effect: 'replace' },
    ...workloadEdits('replace'),
  ],
};

const service: EditTable = {
  construct: 'TpuService',
  introduction: 'An edit in place that reaches the pods replaces them one at a time.',
  create: ({ stack, id }, props) => new TpuService(stack, id, props),
  columns: [
    { title: 'Effect', props: ({ shared }: Copy) => ({ runOn: shared.hosts, image: 'python:3.12' }) },
  ],
  edits: [
    { prop: 'port', after: 9000, appears: '"containerPort":9000', effect: 'in place' },
    {
      prop: 'replicas',
      after: 3,
      appears: '"replicas":3',
      effect: 'in place',
      note: 'The copies that stay are not restarted.',
    },
    { ...leftOut('replicas', 3), effect: 'nothing', note: 'It keeps the count that it has.' },
    { prop: 'readinessPath', after: '/health', effect: 'in place' },
    {
      prop: 'workerCommand',
      given: ({ shared }: Copy) => ({ runOn: shared.slices }),
      after: ['join'],
      effect: 'in place',
    },
    {
      prop: 'autoscaling',
      after: { maxReplicas: 4, target: 10, metric: 'vllm:num_requests_waiting' },
      effect: 'in place',
      note: 'No copy is restarted, and the count is kept.',
    },
    {
      prop: 'rollout',
      after: { drainFor: '5m' },
      appears: '"seconds":300',
      effect: 'in place',
      note: 'Only `drainFor` reaches the pods.',
    },
    { prop: 'probes', after: { timeout: '1m' }, appears: '"timeoutSeconds":60', effect: 'in place' },
    {
      prop: 'expose',
      before: { type: ExposeType.GATEWAY },
      after: { type: ExposeType.GATEWAY, public: true },
      appears: 'EXTERNAL"',
      effect: 'replace',
      plan: ['replace Address', 'replace Exposure'],
      note: 'Another `type` or `public` replaces the load balancer and its address. No copy is restarted.',
    },
    ...workloadEdits('in place'),
  ],
};

const vllm: EditTable = {
  construct: 'VllmService',
  introduction: 'The props that it shares with `TpuService` act as they do there.',
  create: ({ stack, id }, props) => new VllmService(stack, id, props),
  columns: [
    {
      title: 'Effect',
      props: ({ shared }: Copy) => ({
        runOn: shared.hosts,
        model: 'Qwen/Qwen3-4B',
        version: '0.31.0',
        serviceAccountName: 'server',
      }),
    },
  ],
  edits: [
    { prop: 'model', after: 'Qwen/Qwen3-32B', effect: 'in place' },
    { prop: 'version', after: '0.32.0', effect: 'in place' },
    { prop: 'cache', after: shared('bucket'), appears: '/cache/xla', effect: 'in place' },
    { prop: 'modelSizeGb', after: 8, effect: 'nothing' },
  ],
};

const claim: EditTable = {
  construct: 'TpuClaim',
  introduction:
    'A larger `sizeGb` grows a claim in place once a pod has used it. Kubernetes refuses a smaller one, and another `type`, which fails the deploy and leaves the claim as it is.',
  create: ({ stack, id }, props) => new TpuClaim(stack, id, props),
  columns: [{ title: 'Effect', props: ({ shared }: Copy) => ({ cluster: shared.cluster, sizeGb: 100 }) }],
  edits: [
    {
      prop: 'cluster',
      when: 'the same one under another id',
      after: shared('sameCluster'),
      effect: 'nothing',
      note: 'In another cluster it is a new, empty claim, and the old one stays.',
    },
    ...[rename, { prop: 'namespace', after: 'speech' }].map((edit) => ({ ...edit, ...PROTECTED })),
    { prop: 'deletionProtection', after: false, disappears: '"keep"', effect: 'in place' },
    { prop: 'dependsOn', after: shared('dependsOn'), effect: 'nothing' },
  ],
};

const computeClass: EditTable = {
  construct: 'TpuComputeClass',
  introduction:
    'An edit in place counts for the nodes that GKE creates from then on. A new name or shape is also a new `runOn` for the workloads on the class.',
  create: ({ stack, id }, props) => new TpuComputeClass(stack, id, props),
  columns: [
    {
      title: 'Effect',
      props: ({ shared }: Copy) => ({ cluster: shared.cluster, acceleratorType: 'v6e-16' }),
    },
  ],
  edits: [
    {
      prop: 'cluster',
      when: 'the same one under another id',
      after: shared('sameCluster'),
      effect: 'nothing',
      note: 'To move to another, remove the construct, deploy and add it again, or the old cluster keeps its copy.',
    },
    { prop: 'acceleratorType', after: 'v6e-32', appears: '4x8', effect: 'in place' },
    {
      prop: 'topology',
      given: { acceleratorType: undefined, machineType: 'ct6e-standard-4t' },
      before: '4x4',
      after: '8x8',
      effect: 'in place',
    },
    {
      prop: 'machineType',
      given: { acceleratorType: 'v6e-8' },
      after: 'ct6e-standard-4t',
      appears: '"count":4',
      effect: 'in place',
    },
    {
      prop: 'capacityOptions',
      after: [{ spot: true }],
      appears: '"spot":true',
      effect: 'in place',
      note: 'No workload restarts.',
    },
    { prop: 'zone', after: 'us-east5-b', effect: 'in place' },
    { prop: 'optimizeRulePriority', after: true, appears: '"optimizeRulePriority":true', effect: 'in place' },
    { prop: 'identity', after: ownAccount, appears: ACCOUNT, effect: 'in place' },
    { prop: 'placementPolicyName', after: 'our-policy', effect: 'in place' },
    { prop: 'maxPodsPerNode', after: 64, appears: '"maxPodsPerNode":64', effect: 'in place' },
    ...DEPLOYMENT,
  ],
};

export const gkeWorkloads: EditRoute = {
  name: 'GKE workloads',
  inCluster: true,
  existing: {
    ...EXISTING,
    [CLUSTER]: { networkConfig: { gatewayApiConfig: { channel: 'CHANNEL_STANDARD' } } },
    'b/corpus': {},
  },
  setUp(stack, { google }) {
    const { dependsOn } = setUpGoogle(stack, '7.33.0', google);
    const [cluster, sameCluster] = ['cluster', 'same'].map((id) =>
      TpuCluster.fromExisting(stack, id, {
        name: CLUSTER,
        jobSet: { install: false },
        leaderWorkerSet: { install: false },
        installMetricsAdapter: false,
      }),
    );
    const classIn = (on: ITpuCluster, name: string, acceleratorType: string) =>
      new TpuComputeClass(stack, name, { cluster: on, name, acceleratorType });
    return {
      dependsOn,
      cluster,
      sameCluster,
      bucket: TpuBucket.fromName(stack, 'corpus', 'corpus'),
      slices: classIn(cluster, 'slices', 'v6e-16'),
      hosts: classIn(cluster, 'hosts', 'v6e-8'),
      otherNodes: classIn(sameCluster, 'other-nodes', 'v6e-4'),
    };
  },
  tables: [job, service, vllm, claim, computeClass],
};
