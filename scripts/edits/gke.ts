import { TpuNodePool } from '../../src';
import { EXISTING, FIXED_IN_A_HOST, leftOut, rename, setUpGoogle, TPU_META_ARGUMENTS } from './common';
import { byColumn, type Edit, type EditRoute, shared } from './format';

const CLUSTER = { cluster: 'training', location: 'us-east5' };
const WITH_POLICY = byColumn(undefined, undefined, ['replace Default', 'replace Policy']);
const POLICIES = 'projects/my-project/regions/us-east5/resourcePolicies';
// These pools look their cluster up, which is slow for one that holds all the other copies.
const APART = { given: { cluster: 'serving' } };
const ALLOWED = { when: 'with `allowNodeRecreation`', given: { allowNodeRecreation: true } };

const SHAPE: Edit[] = [
  {
    prop: 'acceleratorType',
    after: byColumn('v6e-8', 'v6e-32', 'tpu7x-32'),
    appears: byColumn('ct6e-standard-8t', '4x8', '2x2x4'),
    effect: 'replace',
    plan: WITH_POLICY,
    note: 'Refused for a pool that has no [shape marker](gke.md#edits-of-a-pool). So are the next two.',
  },
  {
    prop: 'topology',
    given: ({ column }) => ({
      acceleratorType: undefined,
      machineType: column < 2 ? 'ct6e-standard-4t' : 'tpu7x-standard-4t',
    }),
    before: byColumn('2x2', '4x4', '2x2x2'),
    after: byColumn('4x4', '4x8', '2x2x4'),
    effect: 'replace',
    plan: WITH_POLICY,
  },
  {
    prop: 'machineType',
    given: ({ column }) => ({ acceleratorType: undefined, topology: [undefined, '4x4', '2x2x2'][column] }),
    before: byColumn('ct6e-standard-4t', 'ct6e-standard-4t', 'tpu7x-standard-4t'),
    after: byColumn('ct6e-standard-1t', 'ct5lp-hightpu-4t', 'ct5p-hightpu-4t'),
    effect: 'replace',
    plan: byColumn(undefined, undefined, ['delete Policy', 'replace Default']),
  },
];

const PLACE: Edit[] = [
  {
    ...rename,
    effect: ['replace', 'replace', 'refused'],
    note: "A workload policy cannot be renamed: change the construct's id too.",
  },
  { prop: 'project', after: 'other-project', effect: 'replace', plan: WITH_POLICY },
  { prop: 'cluster', after: 'serving', effect: 'replace' },
  { prop: 'location', after: 'us-east5-a', appears: 'locations/us-east5-a', effect: 'replace' },
  { prop: 'zone', after: 'us-east5-b', effect: 'refused' },
  { prop: 'zone', ...ALLOWED, after: 'us-east5-b', effect: ['recreates nodes', 'refused', 'refused'] },
  { prop: 'zones', after: ['us-east5-a', 'us-east5-b'], effect: ['refused', 'invalid', 'invalid'] },
  {
    prop: 'zones',
    ...ALLOWED,
    after: ['us-east5-a', 'us-east5-b'],
    effect: ['in place', 'invalid', 'invalid'],
    note: 'The nodes of a zone that is dropped are deleted.',
  },
  {
    prop: 'placementPolicyName',
    after: byColumn('our-compact', 'our-compact', 'our-workload'),
    effect: ['invalid', 'replace', 'replace'],
    plan: byColumn(undefined, undefined, ['delete Policy', 'replace Default']),
  },
];

const SIZE: Edit[] = [
  {
    prop: 'sliceCount',
    after: 2,
    appears: '-1"',
    effect: ['invalid', 'add or remove', 'add or remove'],
    plan: ['create Slice1'],
  },
  { prop: 'autoscaling', after: {}, appears: '"locationPolicy":"ANY"', effect: 'in place' },
  {
    prop: 'autoscaling',
    when: 'left out',
    before: {},
    after: undefined,
    disappears: '"nodeCount":0',
    effect: 'in place',
    note: 'The pool goes to the size of one slice.',
  },
  {
    prop: 'autoscaling.minSlices',
    before: 0,
    after: 1,
    appears: byColumn('"totalMinNodeCount":1', '"minNodeCount":4', '"minNodeCount":2'),
    effect: 'in place',
  },
  {
    prop: 'autoscaling.maxSlices',
    before: 1,
    after: 2,
    appears: byColumn('"totalMaxNodeCount":2', '-1"', '-1"'),
    effect: ['in place', 'add or remove', 'add or remove'],
    plan: byColumn(undefined, ['create Slice1'], ['create Slice1']),
  },
  {
    prop: 'queuedProvisioning',
    given: { flexStart: {} },
    after: true,
    appears: 'gke-queued',
    effect: ['invalid', 'replace', 'replace'],
  },
];

const BUILT_INTO_NODES: Omit<Edit, 'effect'>[] = [
  { prop: 'labels', after: { team: 'speech' } },
  { prop: 'bootDiskConfig.diskSizeGb', after: 200, appears: '"diskSizeGb":200' },
  { prop: 'bootDiskConfig.diskType', after: 'hyperdisk-ml' },
  { prop: 'bootDiskConfig.sourceImage', after: 'CUSTOM_CONTAINERD' },
  { prop: 'enablePrivateNodes', after: true, appears: '"enablePrivateNodes":true' },
  { prop: 'enableImageStreaming', after: true, appears: '"gcfsConfig":{"enabled":true}' },
  { prop: 'enableGvnic', after: true, appears: '"gvnic":{"enabled":true}' },
  { prop: 'workloadMetadataMode', after: 'GKE_METADATA' },
  { prop: 'sysctls', after: { 'net.core.somaxconn': '4096' }, appears: 'somaxconn' },
  {
    prop: 'hugepagesConfig',
    after: { hugepageSize1g: 12 },
    appears: '"hugepageSize1g":12',
  },
  { prop: 'enableNumaAwareScheduling', after: true, appears: '"topologyManager":{"policy":"restricted"}' },
];

const TUNING: Edit[] = [
  { prop: 'maxPodsPerNode', after: 15, appears: '"maxPodsPerNode":"15"', effect: 'replace' },
  { prop: 'threadsPerCore', after: 1, appears: '"threadsPerCore":"1"', effect: 'replace' },
  {
    prop: 'acceleratorNetworkProfile',
    ...APART,
    after: 'auto',
    appears: 'Profile":"auto"',
    effect: 'replace',
  },
  {
    prop: 'upgradeSettings',
    after: { maxUnavailable: 3 },
    appears: '"maxUnavailable":3',
    effect: 'in place',
  },
  { prop: 'nodeVersion', when: 'newer than the nodes', before: '1.34', after: '1.35', effect: 'refused' },
  {
    prop: 'nodeVersion',
    when: 'older than the nodes',
    given: { acceleratorType: 'v5p-32' },
    after: '1.30',
    effect: 'nothing',
  },
];

const ON_RUNNING_NODES: Edit[] = [
  { prop: 'nodeLabels', after: { queue: 'batch' }, effect: 'in place' },
  { prop: 'taints', after: [{ key: 'team', effect: 'NoSchedule', value: 'speech' }], effect: 'in place' },
  { prop: 'tags', after: ['worker'], effect: 'in place' },
  { prop: 'autoRepair', after: false, appears: '"autoRepair":false', effect: 'in place' },
  {
    prop: 'autoUpgrade',
    after: false,
    appears: '"autoUpgrade":false',
    effect: 'in place',
    note: 'Only in a cluster that is on no release channel.',
  },
  {
    prop: 'network',
    after: shared('network'),
    appears: '"tags":["research"]',
    effect: 'in place',
    note: 'The nodes get its tag.',
  },
];

const LEFT_OUT: Edit[] = [
  {
    ...leftOut('identity', shared('identity')),
    effect: 'refused',
    note: 'The nodes cannot give up their account.',
  },
  { ...leftOut('labels', { team: 'speech' }), effect: 'refused' },
  { ...leftOut('metadata', { run: 'seventh' }), disappears: 'seventh', effect: 'replace' },
  {
    ...leftOut('network', shared('twoNetworks')),
    ...APART,
    when: 'with `extraNetworks`, left out',
    disappears: 'additionalNodeNetworkConfigs',
    effect: 'replace',
  },
  {
    prop: 'nodeLabels',
    when: 'emptied',
    before: { queue: 'batch' },
    after: {},
    effect: 'nothing',
    note: 'The provider cannot remove the last label.',
  },
  {
    ...leftOut('enableGvnic', true),
    effect: 'nothing',
    note: "The pool keeps it. So it does with any prop whose default is the cluster's or GKE's choice.",
  },
];

export const gke: EditRoute = {
  name: 'GKE',
  existing: {
    ...EXISTING,
    'projects/my-project/locations/us-east5/clusters/training': {},
    'projects/my-project/locations/us-east5/clusters/serving': {},
    'projects/my-project/locations/us-east5-a/clusters/training': {},
    'projects/other-project/locations/us-east5/clusters/training': {},
    [`${POLICIES}/our-compact`]: { groupPlacementPolicy: { collocation: 'COLLOCATED' } },
    [`${POLICIES}/our-workload`]: {
      workloadPolicy: { type: 'HIGH_THROUGHPUT', acceleratorTopology: '2x2x2' },
    },
  },
  setUp: (stack, { google }) => setUpGoogle(stack, '7.33.0', google),
  tables: [
    {
      construct: 'TpuNodePool',
      create: ({ stack, id }, props) => new TpuNodePool(stack, id, props),
      columns: [
        { title: 'One host', props: { ...CLUSTER, acceleratorType: 'v6e-4' } },
        { title: 'Several hosts', props: { ...CLUSTER, acceleratorType: 'v6e-16' } },
        { title: 'Several hosts, TPU7x', props: { ...CLUSTER, acceleratorType: 'tpu7x-16' } },
      ],
      edits: [
        ...SHAPE,
        ...PLACE,
        ...SIZE,
        ...FIXED_IN_A_HOST,
        { prop: 'metadata', after: { run: 'seventh' }, effect: 'replace' },
        {
          prop: 'network',
          ...APART,
          when: 'with `extraNetworks`',
          after: shared('twoNetworks'),
          appears: 'additionalNodeNetworkConfigs',
          effect: 'replace',
        },
        ...TUNING,
        ...ON_RUNNING_NODES,
        ...BUILT_INTO_NODES.flatMap((edit): Edit[] => [
          { ...edit, effect: 'refused' },
          { ...edit, ...ALLOWED, effect: 'recreates nodes' },
        ]),
        ...LEFT_OUT,
        { prop: 'allowNodeRecreation', after: true, effect: 'nothing' },
        {
          prop: 'maintenanceInterval',
          after: 'PERIODIC',
          effect: 'invalid',
          note: 'Only google-beta sends it, and that provider is not tested here.',
        },
        ...TPU_META_ARGUMENTS,
      ],
    },
  ],
};
