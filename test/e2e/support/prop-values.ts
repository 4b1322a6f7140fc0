/** Values for each kind of prop: ones that someone would mean, and ones that nobody should get away with. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { DataResource, TerraformIterator } from 'cdktf';
import { CpuPool, TpuBucket, TpuIdentity, TpuNetwork, TpuTeam } from 'cdktf-google-tpu';
import fc from 'fast-check';
import { awkwardText } from '../../support/arbitraries';
import { carrier, computeClass, existingCluster, existingPool, type Prop } from '../../support/public-props';

const KEYS = 'projects/my-project/locations/us-east5/keyRings/r/cryptoKeys';
const DURATIONS = ['7200s', '10800s'];
const TIMES = ['2098-01-01T00:00:00Z', '2098-06-01T00:00:00Z'];
const EMAILS = ['one', 'two'].map((name) => `account-${name}@my-project.iam.gserviceaccount.com`);
const ZONES = ['us-east5-b', 'us-east5-c'];
const TOPOLOGIES = ['2x4', '4x4', '4x8'];

/** Values that differ in meaning, by the prop's name. Any other prop gets those of its type. */
const BY_NAME = {
  acceleratorType: ['v6e-8', 'v6e-32', 'v2-8'],
  machineType: ['ct6e-standard-8t', 'ct6e-standard-1t', 'n2-standard-8'],
  topology: TOPOLOGIES,
  type: ['V6E', 'V5LITE_POD', 'hyperdisk-balanced', 'hyperdisk-ml'],
  sizeGb: [2560, 5120],
  throughputMibps: [400, 800],
  throughputPerTib: [250, 500],
  maxReplicas: [3, 4],
  metric: ['marked_one', 'marked_two'],
  allowFrom: [['203.0.113.0/24'], ['198.51.100.0/24']],
  ...Object.fromEntries(
    ['drainFor', 'waitUntilReady', 'startupFor', 'timeout', 'restartAfter', 'scaleDownAfter'].map((name) => [
      name,
      ['2m', '3m'],
    ]),
  ),
  generation: ['v6e', 'v5p'],
  diskType: ['hyperdisk-balanced', 'hyperdisk-ml'],
  zone: ZONES,
  zones: ZONES.map((zone) => [zone]),
  region: ['us-east1', 'us-west1'],
  location: ['us-east5', 'us-west1', 'us-east1'],
  parent: ['projects/my-project/locations/us-east5-a'],
  cidrBlock: ['10.9.0.0/29', '10.9.0.8/29', '10.8.0.0/20'],
  ...Object.fromEntries(
    ['nodeRange', 'proxyCidrBlock'].map((name) => [name, ['10.200.0.0/16', '10.201.0.0/16']]),
  ),
  email: EMAILS,
  emails: EMAILS.map((email) => [email]),
  channels: [1, 2].map((id) => [`projects/my-project/notificationChannels/${id}`]),
  impersonateServiceAccount: EMAILS,
  endpoint: ['https://one.example.com', 'https://two.example.com'],
  kmsKeyName: [`${KEYS}/one`, `${KEYS}/two`],
  code: ['examples/training-run', 'examples/python'],
  exclude: [['*.txt'], ['*.py']],
  requirements: ['examples/training-run/requirements.txt', 'examples/python/requirements.txt'],
  every: ['10m', '20m'],
  python: ['3.12', '3.13'],
  mountPath: ['/mnt/one', '/mnt/two'],
  mode: ['READ_ONLY', 'READ_WRITE'],
  scope: ['NO_UPGRADES', 'NO_MINOR_UPGRADES', ['marked-one'], ['marked-two']],
  provisioningModel: ['SPOT', 'STANDARD'],
  effect: ['NO_SCHEDULE', 'NO_EXECUTE'],
  workloadMetadataMode: ['GKE_METADATA', 'GCE_METADATA'],
  maintenanceInterval: ['PERIODIC', 'AS_NEEDED'],
  nat: ['NONE', 'CREATE'],
  serviceProjectNumber: ['424242', '434343'],
  ...Object.fromEntries(
    ['version', 'nodeVersion', 'minMasterVersion'].map((name) => [name, ['1.34', '1.35']]),
  ),
  ...Object.fromEntries(['maxPodsPerNode', 'defaultMaxPodsPerNode'].map((name) => [name, [15, 64]])),
  threadsPerCore: [1, 2],
  releaseChannel: ['RAPID', 'STABLE'],
  authorizedNetworks: [['203.0.113.0/24'], ['198.51.100.0/24']],
  podCidrBlock: ['10.64.0.0/14', '10.68.0.0/14'],
  mtu: [1460, 1500],
  diskSizeGb: [120, 130],
  memory: ['10Gi', '20Gi'],
  jaxVersion: ['0.8.1', '0.9.0'],
  elasticSlices: [0, 1],
  securityGroup: ['one', 'two'].map((name) => `gke-security-groups@${name}.example.com`),
  endTime: ['2099-01-01T00:00:00Z', '2099-06-01T00:00:00Z'],
  startTime: [...TIMES, '03:00', '04:00'],
  duration: ['5h', '6h'],
  days: [['Saturday'], ['Sunday']],
  ...Object.fromEntries(['validUntilTime', 'validAfterTime'].map((name) => [name, TIMES])),
  ...Object.fromEntries(
    [
      'create',
      'update',
      'delete',
      'waitFor',
      'expiresAfter',
      'stopGrace',
      'silenceLimit',
      'linger',
      'idleFor',
      'minDuration',
      'maxRunDuration',
      'validUntilDuration',
      'validAfterDuration',
    ].map((name) => [name, DURATIONS]),
  ),
};

const NAMES = ['marked-one', 'marked-two'];
const network = (name) => (stack, id) => TpuNetwork.fromExisting(stack, `${id}-network`, { network: name });

/** A function makes its value in the stack. */
const BY_TYPE: [RegExp, unknown[]][] = [
  [/^string\[\]$/, NAMES.map((name) => [name])],
  [/^string/, NAMES],
  [/^number/, [2, 3]],
  [/^CapacityType$/, ['SPOT', 'RESERVED']],
  [/^MountProfile$/, ['SERVING', 'TRAINING']],
  [/^ExposeType$/, ['GATEWAY', 'LOAD_BALANCER']],
  [/^FileSystemType$/, ['LUSTRE', 'FILESTORE']],
  [/^FilestoreTier$/, ['BASIC_HDD', 'REGIONAL']],
  [/^WhenDone$/, ['KEEP', 'RELEASE']],
  [/^ITpuHosts$/, NAMES.map((name) => (stack) => carrier(stack, name))],
  [/^ControlPlaneEndpoint$/, ['PRIVATE', 'DNS']],
  [/SecretKeyRef \}$/, NAMES.map((name) => ({ TOKEN: { name } }))],
  [/^ITpuCluster$/, NAMES.map((name) => (stack) => existingCluster(stack, name))],
  [/^ITpuNodes\[\]$/, NAMES.map((name) => (stack) => [existingPool(stack, name)])],
  [/^ITpuTeam$/, NAMES.map((name) => (stack, id) => TpuTeam.fromName(stack, `${id}-team`, name))],
  [/^ICpuNodes$/, NAMES.map((name) => (stack, id) => CpuPool.fromName(stack, `${id}-head`, name))],
  [/^\{ \[key: string\]: number/, [{ high: 2 }, { high: 3 }]],
  [/^ITpuNodes$/, NAMES.map((name) => (stack) => computeClass(stack, name))],
  [
    /^ITpu(Bucket|Storage)$/,
    NAMES.map((name) => (stack, id) => TpuBucket.fromName(stack, `${id}-bucket`, name)),
  ],
  [/^boolean/, [true, false]],
  [/^\{ \[key/, [{ team: NAMES[0] }, { team: NAMES[1] }, { other: NAMES[0] }]],
  [/^ITpuNetwork$/, NAMES.map(network)],
  [/^ITpuNetwork\[\]$/, NAMES.map((name) => (stack, id) => [network(name)(stack, id)])],
  [
    /^ITpuIdentity$/,
    EMAILS.map((email) => (stack, id) => TpuIdentity.fromEmail(stack, `${id}-identity`, email)),
  ],
  [
    /^TerraformProvider$/,
    [
      (stack, id) =>
        new GoogleProvider(stack, `${id}-google`, { alias: id, project: 'other', zone: 'us-east5-a' }),
    ],
  ],
  [/^ITerraformDependable/, [(stack, id) => [new DataResource(stack, `${id}-first`, {})]]],
  [/^ITerraformIterator$/, NAMES.map((name) => () => TerraformIterator.fromList([name]))],
  [/^TerraformResourceLifecycle$/, [{ preventDestroy: true }, { ignoreChanges: 'all' }]],
  [/Provisioner>$/, NAMES.map((command) => [{ type: 'local-exec', command }])],
  [/Connection$/, NAMES.map((host) => ({ type: 'ssh', host }))],
];

export const meantValues = ({ name, type }: Prop): any[] =>
  (/^(string|number|NatMode)/.test(type) && BY_NAME[name]) ||
  BY_TYPE.find(([pattern]) => pattern.test(type))![1];

export const MARK = 'mark';
const markedText = fc.tuple(awkwardText, awkwardText).map(([before, after]) => before + MARK + after);
const NUMBERS = [-1, 0, 0.5, 17, 4096, 2 ** 31, 1e21, NaN, Infinity];

/** Awkward text, numbers and references, each where its type belongs. One in five is of any type at all. */
export function awkwardValues({ type }: Prop, seed: number): unknown[] {
  const text = fc.oneof(
    markedText,
    fc.constantFrom(`\${var.${MARK}}`, ` ${MARK} `, `${MARK}%{x}`, MARK.toUpperCase()),
  );
  const own = /^string\[\]$/.test(type)
    ? fc.array(text, { minLength: 1, maxLength: 1 })
    : /^\{ \[key/.test(type)
      ? fc.oneof(
          text.map((value) => ({ team: value })),
          text.map((key) => ({ [key]: 'value' })),
        )
      : /^number/.test(type)
        ? fc.constantFrom(...NUMBERS)
        : text;
  const anything = fc.anything({
    maxDepth: 2,
    maxKeys: 2,
    withDate: true,
    withMap: true,
    withSet: true,
    withBigInt: true,
    withNullPrototype: true,
  });
  const values = fc.oneof({ arbitrary: own, weight: 4 }, { arbitrary: anything, weight: 1 });
  return fc.sample(values, { seed, numRuns: Number(process.env.PROP_VALUES ?? 5) });
}
