import { TpuApis, TpuCluster, TpuIdentity, TpuNetwork } from '../../src';
import { EXISTING, leftOut, rename, setUpGoogle, WIRING } from './common';
import { type Copy, type Edit, type EditRoute, type EditTable } from './format';

const OFFICE = ['203.0.113.0/24'];
const SYSTEM_POOL: Pick<Edit, 'effect' | 'plan'> = { effect: 'in place', plan: ['update SystemPool'] };
const NODES = 'gke-nodes@my-project.iam.gserviceaccount.com';
const RANGES = ['pods', 'other-pods', 'services', 'other-services'].map((rangeName) => ({ rangeName }));

const refused = (edit: Omit<Edit, 'effect'>): Edit => ({ ...edit, effect: 'refused' });

const table: EditTable = {
  construct: 'TpuCluster',
  introduction:
    "No edit replaces a cluster, nor does a change of the provider's project or region. Changing the construct's id does, unless `deletionProtection` is set.",
  create: ({ stack, id }, props) => new TpuCluster(stack, id, props),
  columns: [
    {
      title: 'Effect',
      props: ({ shared }: Copy) => ({
        network: shared.network,
        identity: shared.identity,
        enableApis: false,
      }),
    },
  ],
  edits: [
    refused(rename),
    refused({ prop: 'project', given: { podRangeName: 'pods' }, after: 'other-project' }),
    refused({ prop: 'location', after: 'us-east5-a' }),
    refused({
      prop: 'network',
      after: ({ stack, id }: Copy) => TpuNetwork.fromExisting(stack, `${id}-network`),
    }),
    refused({ prop: 'podCidrBlock', after: '10.128.0.0/12' }),
    refused({ prop: 'podRangeName', before: 'pods', after: 'other-pods' }),
    refused({ prop: 'serviceRangeName', before: 'services', after: 'other-services' }),
    refused({ prop: 'defaultMaxPodsPerNode', after: 64 }),
    {
      ...leftOut('defaultMaxPodsPerNode', 64),
      effect: 'nothing',
      note: 'The cluster keeps it, as it does its ranges.',
    },
    {
      prop: 'identity',
      after: ({ stack, id }: Copy) => TpuIdentity.fromEmail(stack, `${id}-nodes`, NODES),
      appears: NODES,
      effect: 'replace',
      plan: ['replace SystemPool'],
      note: "Only the CPU pool is replaced. It is refused while a TPU pool takes the cluster's account.",
    },
    { prop: 'releaseChannel', after: 'RAPID', effect: 'in place' },
    {
      prop: 'minMasterVersion',
      after: '1.35',
      effect: 'in place',
      note: 'Only the control plane is upgraded.',
    },
    { prop: 'maintenanceWindow.startTime', after: '03:00', effect: 'in place' },
    {
      prop: 'maintenanceExclusions',
      after: [{ startTime: '2098-01-01T00:00:00Z', endTime: '2098-03-01T00:00:00Z' }],
      effect: 'in place',
    },
    {
      prop: 'autoprovisioningScopes',
      after: ['devstorage.read_write'],
      effect: 'in place',
      note: 'Only the nodes that GKE creates later get them.',
    },
    { prop: 'labels', after: { team: 'speech' }, effect: 'in place' },
    { prop: 'authorizedNetworks', after: OFFICE, effect: 'in place' },
    {
      ...leftOut('authorizedNetworks', OFFICE),
      effect: 'nothing',
      note: "To open the cluster again, pass `['0.0.0.0/0']`.",
    },
    {
      prop: 'controlPlaneEndpoint',
      after: 'DNS',
      appears: '"allowExternalTraffic":true',
      effect: 'in place',
    },
    { prop: 'systemPool.maxNodes', after: 20, appears: '"totalMaxNodeCount":20', ...SYSTEM_POOL },
    {
      prop: 'systemPool.zones',
      before: ['us-east5-a'],
      after: ['us-east5-a', 'us-east5-b'],
      appears: 'zones/us-east5-b',
      ...SYSTEM_POOL,
    },
    {
      prop: 'systemPool.machineType',
      after: 'n2-standard-8',
      ...SYSTEM_POOL,
      effect: 'recreates nodes',
      note: 'Only the CPU nodes.',
    },
    {
      prop: 'jobSet.version',
      after: '0.12.0',
      effect: 'nothing',
      note: 'While a job is deployed, Helm upgrades the controller but not its CRD.',
    },
    {
      prop: 'kueue.version',
      after: '0.18.0',
      effect: 'nothing',
      note: 'While there are queues, Helm upgrades Kueue.',
    },
    {
      prop: 'leaderWorkerSet.version',
      after: '0.11.0',
      effect: 'nothing',
      note: 'While a service has several hosts, Helm upgrades the controller but not its CRD.',
    },
    {
      prop: 'installMetricsAdapter',
      after: false,
      effect: 'nothing',
      note: 'While a service has `autoscaling`, `false` uninstalls the adapter.',
    },
    { prop: 'securityGroup', after: 'gke-security-groups@example.com', effect: 'in place' },
    { prop: 'useAuthPlugin', after: true, effect: 'nothing' },
    { prop: 'deletionProtection', after: true, effect: 'nothing' },
    { prop: 'enableApis', after: true, effect: 'nothing', note: 'Unless an API is off: then it is enabled.' },
    ...WIRING,
  ],
};

export const gkeCluster: EditRoute = {
  name: 'GKE clusters',
  existing: {
    ...EXISTING,
    [`projects/my-project/serviceAccounts/${NODES}`]: {},
    'projects/my-project/regions/us-east5/subnetworks/research': {
      network: 'projects/my-project/global/networks/research',
      secondaryIpRanges: RANGES,
    },
  },
  setUp(stack, { google }) {
    TpuApis.enable(stack);
    return setUpGoogle(stack, '7.33.0', google);
  },
  tables: [table],
};
