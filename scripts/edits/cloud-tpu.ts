import { TerraformIterator } from 'cdktf';
import { QueuedResource, TpuApiProvider, TpuFleet, TpuVm } from '../../src';
import { ACCOUNT, EXISTING, KEY, leftOut, READ_ONLY_SCOPE, rename, setUpGoogle, WIRING } from './common';
import { type Copy, type Edit, type EditRoute, shared } from './format';

const SHAPE = { acceleratorType: 'v6e-4' };
const NO_TYPE = { acceleratorType: undefined };

/** What a node has. `changeable` is the effect on the fields that Google can change in a node of its own. */
const nodeEdits = (changeable: 'in place' | 'replace'): Edit[] => [
  { prop: 'acceleratorType', after: 'v6e-8', effect: 'replace' },
  {
    prop: 'acceleratorConfig',
    given: NO_TYPE,
    before: { type: 'V6E', topology: '2x2' },
    after: { type: 'V6E', topology: '2x4' },
    effect: 'replace',
  },
  { prop: 'runtimeVersion', after: 'v6e-ubuntu-2404', effect: 'replace' },
  { prop: 'description', after: 'Run 7', effect: changeable },
  { prop: 'labels', after: { team: 'speech' }, effect: changeable },
  { ...leftOut('labels', { team: 'speech' }), disappears: 'speech', effect: changeable },
  { prop: 'metadata', after: { run: 'seventh' }, effect: changeable },
  { prop: 'tags', after: ['worker'], effect: changeable },
  { prop: 'startupScript', before: 'echo one', after: 'echo two', effect: changeable },
  { prop: 'dataDisks', after: [{ mode: 'READ_ONLY', sourceDisk: 'corpus' }], effect: changeable },
  {
    prop: 'networkConfig.enableExternalIps',
    after: true,
    appears: '"enableExternalIps":true',
    effect: changeable,
  },
  { prop: 'networkConfig.network', after: 'research', effect: 'replace' },
  {
    prop: 'networkConfig.network',
    when: 'to `default`',
    after: 'default',
    effect: 'nothing',
    note: "So is any other spelling of the same value, or of Google's default.",
  },
  { prop: 'networkConfig.subnetwork', after: 'narrow', effect: 'replace' },
  { prop: 'networkConfig.canIpForward', after: true, appears: 'canIpForward', effect: 'replace' },
  { prop: 'networkConfig.queueCount', after: 16, appears: 'queueCount', effect: 'replace' },
  { prop: 'networkConfigs', after: [{ network: 'default' }, { network: 'research' }], effect: 'replace' },
  { prop: 'network', after: shared('network'), appears: 'research', effect: 'replace' },
  { prop: 'cidrBlock', after: '10.2.0.0/29', effect: 'replace' },
  { prop: 'identity', after: shared('identity'), appears: ACCOUNT, effect: 'replace' },
  { prop: 'serviceAccount.email', after: ACCOUNT, effect: 'replace' },
  { prop: 'serviceAccount.scope', after: [READ_ONLY_SCOPE], effect: 'replace' },
  { prop: 'schedulingConfig', after: { preemptible: true }, appears: 'preemptible', effect: 'replace' },
  { prop: 'bootDiskConfig.diskSizeGb', after: 200, appears: '"diskSizeGb":200', effect: 'replace' },
  { prop: 'bootDiskConfig.customerEncryptionKey', after: { kmsKeyName: KEY }, effect: 'replace' },
  {
    prop: 'shieldedInstanceConfig',
    after: { enableSecureBoot: true },
    appears: 'enableSecureBoot',
    effect: 'replace',
  },
  { prop: 'autocheckpointEnabled', after: true, appears: 'autocheckpointEnabled', effect: 'replace' },
];

const LIFE_CYCLE: Edit[] = [
  { ...rename, effect: 'replace' },
  { prop: 'project', after: 'other-project', effect: 'replace' },
  { prop: 'zone', after: 'us-east5-b', effect: 'replace' },
  {
    prop: 'zone',
    when: 'with `deletionProtection`',
    given: { deletionProtection: true },
    after: 'us-east5-b',
    effect: 'refused',
    error: 'deletionProtection',
    note: 'So is every other replacement.',
  },
  {
    prop: 'zone',
    when: 'with `allowReplacement: false`',
    given: { allowReplacement: false },
    after: 'us-east5-b',
    effect: 'refused',
    error: 'allowReplacement',
    note: 'So is every other replacement of a TPU that runs.',
  },
  { prop: 'deletionProtection', after: true, appears: 'cdktf-tpu-protected', effect: 'in place' },
  { prop: 'expiresAfter', after: '2d', appears: '172800s', effect: 'in place' },
  { prop: 'allowReplacement', after: false, effect: 'nothing' },
  { prop: 'runOnce', after: true, effect: 'nothing' },
  { prop: 'replaceWhenEnded', after: false, effect: 'nothing' },
  { prop: 'timeouts', after: { create: '2h' }, effect: 'nothing' },
  { prop: 'lifecycle', after: { ignoreChanges: ['timeouts'] }, effect: 'nothing' },
  ...WIRING,
];

const ONE_RESOURCE: Edit[] = [
  {
    prop: 'count',
    before: 1,
    after: 2,
    appears: '-1"',
    effect: 'add or remove',
    plan: ['create Default[1]'],
  },
  {
    prop: 'forEach',
    before: () => TerraformIterator.fromList(['a']),
    after: () => TerraformIterator.fromList(['a', 'b']),
    appears: '-b"',
    effect: 'add or remove',
    plan: ['create Default["b"]'],
  },
  { prop: 'provisioners', after: [{ type: 'local-exec', command: 'true' }], effect: 'nothing' },
  { prop: 'connection', after: { type: 'ssh', host: '127.0.0.1' }, effect: 'nothing' },
];

const CAPACITY: Edit[] = [
  {
    prop: 'capacityOptions',
    when: 'with the zone and type in use among them',
    after: [{ spot: true }, { zones: ['us-east1-d', 'us-east5-a'] }],
    effect: 'nothing',
  },
  { prop: 'capacityOptions', when: 'without them', after: [{ zones: ['us-east1-d'] }], effect: 'replace' },
  {
    prop: 'capacityOptions',
    when: 'with the hardware in use among them',
    before: [{}],
    after: [{ acceleratorType: 'v6e-8' }, {}],
    effect: 'nothing',
  },
  {
    prop: 'capacityOptions',
    when: 'with only other hardware',
    before: [{}],
    after: [{ acceleratorType: 'v6e-8' }],
    effect: 'replace',
  },
  {
    prop: 'capacityOptions',
    when: 'with only another runtime',
    before: [{}],
    after: [{ runtimeVersion: 'v6e-ubuntu-2404' }],
    effect: 'replace',
  },
  {
    prop: 'acceleratorType',
    when: 'while an option names the hardware in use',
    given: { capacityOptions: [{ acceleratorType: 'v6e-4' }, {}] },
    after: 'v6e-8',
    effect: 'nothing',
  },
  { prop: 'spot', after: true, appears: 'spot', effect: 'replace' },
  { prop: 'reservationName', after: 'our-reservation', effect: 'replace' },
];

const VM: Edit[] = [
  ...nodeEdits('in place'),
  ...CAPACITY,
  { prop: 'replaceOnScriptChange', after: true, effect: 'nothing' },
  {
    prop: 'startupScript',
    when: 'with `replaceOnScriptChange`',
    given: { replaceOnScriptChange: true },
    before: 'echo one',
    after: 'echo two',
    effect: 'replace',
  },
  ...LIFE_CYCLE,
];

const FLEET: Edit[] = [
  { prop: 'size', after: 2, appears: '-1"', effect: 'add or remove', plan: ['create Default["1"]'] },
  {
    prop: 'dataDisk',
    after: { sizeGb: 200 },
    appears: '-0-data',
    effect: 'add or remove',
    plan: ['create DataDisk["0"]', 'update Default["0"]'],
    note: 'The disk is mounted at the next boot.',
  },
  {
    prop: 'dataDisk.sizeGb',
    before: 200,
    after: 400,
    appears: '"400"',
    effect: 'in place',
    plan: ['update DataDisk["0"]'],
  },
  ...VM.map((edit) => ({
    ...edit,
    plan: [`${edit.effect === 'replace' ? 'replace' : 'update'} Default["0"]`],
  })),
];

const REQUEST: Edit[] = [
  ...nodeEdits('replace'),
  { prop: 'sliceCount', before: 2, after: 3, appears: '-2"', effect: 'replace' },
  {
    prop: 'nodeSpecs',
    given: NO_TYPE,
    before: [{ node: SHAPE }],
    after: ({ id }: Copy) => [{ node: SHAPE, nodeId: `${id}-other` }],
    appears: '-other',
    effect: 'replace',
  },
  ...CAPACITY,
  { prop: 'guaranteed', after: {}, appears: 'guaranteed', effect: 'replace' },
  {
    prop: 'provisioningModel',
    given: { reservationName: 'ours' },
    after: 'RESERVATION_BOUND',
    effect: 'replace',
  },
  { prop: 'flexStart', after: {}, appears: 'FLEX_START', effect: 'replace' },
  { prop: 'queueingPolicy', after: { validUntilDuration: '1h' }, appears: '3600s', effect: 'replace' },
  { prop: 'waitUntilActive', after: false, effect: 'nothing' },
  ...LIFE_CYCLE,
  ...ONE_RESOURCE,
];

export const cloudTpu: EditRoute = {
  name: 'Cloud TPU API',
  existing: EXISTING,
  setUp(stack, { google, tpuApi: endpoint }) {
    const surroundings = setUpGoogle(stack, '7.33.0', google);
    new TpuApiProvider(stack, 'tpu', { endpoint });
    return { ...surroundings, provider: new TpuApiProvider(stack, 'other', { endpoint, alias: 'other' }) };
  },
  tables: [
    {
      construct: 'TpuVm',
      create: ({ stack, id }, props) => new TpuVm(stack, id, props),
      columns: [{ title: 'Effect', props: SHAPE }],
      edits: [...VM, ...ONE_RESOURCE],
    },
    {
      construct: 'TpuFleet',
      create: ({ stack, id }, props) => new TpuFleet(stack, id, props),
      columns: [{ title: 'Effect on each member', props: { ...SHAPE, size: 1 } }],
      edits: FLEET,
    },
    {
      construct: 'QueuedResource',
      create: ({ stack, id }, props) => new QueuedResource(stack, id, props),
      introduction: 'Google cannot change a request, so a replacement also loses its place in the queue.',
      columns: [{ title: 'Effect', props: { ...SHAPE, waitUntilActive: true } }],
      edits: REQUEST,
    },
  ],
};
