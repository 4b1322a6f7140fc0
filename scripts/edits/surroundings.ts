import { NatMode, TpuBucket, TpuIdentity, TpuNetwork, type TpuNetworkProps, TpuSlice } from '../../src';
import { ACCOUNT, EXISTING, leftOut, rename, setUpGoogle, WIRING } from './common';
import { type EditRoute, type EditTable, shared } from './format';

const replaced = (...ids: string[]) => ids.map((id) => `replace ${id}`);
const WHOLE_NETWORK = replaced(
  'AllowIap',
  'AllowWorkers',
  'Default',
  'Nat',
  'Router',
  'Subnet',
  'tpu/Default',
);

const network: EditTable = {
  construct: 'TpuNetwork',
  introduction: 'A replacement here also replaces the TPUs on the network.',
  create({ stack, id }, props: TpuNetworkProps) {
    const network = new TpuNetwork(stack, id, props);
    new TpuSlice(stack, `${id}-tpu`, { acceleratorType: 'v6e-4', network, zone: `${network.region}-a` });
  },
  columns: [{ title: 'Effect', props: {}, replaced: WHOLE_NETWORK }],
  edits: [
    { ...rename, effect: 'replace' },
    { prop: 'project', after: 'other-project', effect: 'replace' },
    {
      prop: 'region',
      after: 'us-east1',
      effect: 'replace',
      plan: replaced('Nat', 'Router', 'Subnet', 'tpu/Default'),
      note: 'The VPC stays.',
    },
    { prop: 'cidrBlock', when: 'wider', after: '10.0.0.0/15', effect: 'in place', plan: ['update Subnet'] },
    {
      prop: 'cidrBlock',
      when: 'narrower or elsewhere',
      after: '10.9.0.0/20',
      effect: 'replace',
      plan: replaced('Nat', 'Subnet', 'tpu/Default'),
      note: 'The VPC stays.',
    },
    {
      prop: 'mtu',
      after: 1500,
      appears: '"mtu":1500',
      effect: 'in place',
      note: 'Google advises against it while hosts run on the network.',
    },
    {
      prop: 'nat',
      after: NatMode.EXISTING,
      disappears: '/routers/',
      effect: 'add or remove',
      plan: ['delete Nat', 'delete Router'],
    },
    {
      prop: 'extraNetworks',
      after: (copy) => [shared('network')(copy)],
      appears: 'nic1',
      effect: 'replace',
      plan: replaced('tpu/Default'),
      note: 'Only the TPUs are replaced.',
    },
    {
      prop: 'sharedVpc',
      given: { project: 'other-project' },
      after: {},
      effect: 'nothing',
      note: "A single host needs no grant. For other TPUs it adds or removes [their agents' grants](private-tpus.md#shared-vpc).",
    },
    {
      prop: 'nodeRange',
      after: '172.20.0.0/16',
      effect: 'nothing',
      note: 'But a `TpuNode` that took its `cidrBlock` from it is replaced.',
    },
    {
      prop: 'proxyCidrBlock',
      after: '192.168.8.0/23',
      effect: 'nothing',
      note: 'But it replaces a proxy-only subnet, which Google refuses while a gateway uses it.',
    },
    ...WIRING,
  ],
};

const identity: EditTable = {
  construct: 'TpuIdentity',
  introduction: 'A replacement here also replaces the grants, and the TPUs that run as the account.',
  create: ({ stack, id }, props) =>
    new TpuSlice(stack, `${id}-tpu`, {
      acceleratorType: 'v6e-4',
      identity: new TpuIdentity(stack, id, props),
    }),
  columns: [{ title: 'Effect', props: {}, replaced: replaced('Default', 'ProjectRole', 'tpu/Default') }],
  edits: [
    { ...rename, effect: 'replace' },
    { prop: 'project', after: 'other-project', effect: 'replace' },
    ...WIRING,
  ],
};

const bucket: EditTable = {
  construct: 'TpuBucket',
  introduction:
    'A replacement fails at a bucket that is not empty, or with `forceDestroy` deletes its objects. Its grants are made again.',
  create: ({ stack, id }, props) =>
    new TpuBucket(stack, id, props).grantRead(TpuIdentity.fromEmail(stack, `${id}-reader`, ACCOUNT)),
  columns: [
    { title: 'Effect', props: {}, replaced: replaced('Default', 'reader/BucketGet', 'reader/BucketRead') },
  ],
  edits: [
    { ...rename, effect: 'replace' },
    {
      prop: 'project',
      after: 'other-project',
      disappears: '123456789012',
      effect: 'replace',
      note: 'The default name follows the project.',
    },
    { prop: 'location', after: 'us-east1', effect: 'replace' },
    {
      prop: 'hierarchicalNamespace',
      after: true,
      appears: '"hierarchicalNamespace":{"enabled":true}',
      effect: 'replace',
    },
    { ...leftOut('hierarchicalNamespace', true), effect: 'nothing' },
    { prop: 'labels', after: { team: 'speech' }, effect: 'in place' },
    { prop: 'forceDestroy', after: true, effect: 'nothing' },
    ...WIRING,
  ],
};

export const surroundings: EditRoute = {
  name: 'Surroundings',
  existing: EXISTING,
  setUp: (stack, { google }) => setUpGoogle(stack, '7.33.0', google),
  tables: [network, identity, bucket],
};
