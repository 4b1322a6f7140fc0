import { ComputeDisk } from '@cdktf/provider-google/lib/compute-disk';
import { TerraformOutput } from 'cdktf';
import {
  Accelerator,
  QueuedResource,
  StartupScript,
  TpuBudget,
  TpuFleet,
  TpuNetwork,
  TpuReport,
  TpuReservation,
} from 'cdktf-google-tpu';
import { entryOf } from '../../../src/app/inventory';
import { betaStack } from '../../support/beta-stack';
import { addVm, expectFindings, expectRefusal, json, newStack, only, variable } from '../../support/stack';

const EXTERNAL = { networkConfig: { enableExternalIps: true } };
const V5E = { acceleratorType: 'v5e-32', zones: ['us-west4-a'] };
const request = (stack, capacityOptions, props = {}) =>
  new QueuedResource(stack, 'request', { acceleratorType: 'v6e-4', capacityOptions, ...EXTERNAL, ...props });

test("an option's hardware reaches the JSON in Google's spelling, with its own default runtime", () => {
  const stack = newStack();
  const options = [
    {},
    { acceleratorType: 'V5e-8' },
    { acceleratorType: 'v5p-8', runtimeVersion: 'ours' },
    { acceleratorType: Accelerator.fromTopology('v5p', '4x4x16') },
    { runtimeVersion: 'v6e-ubuntu-2404' },
  ];
  addVm(stack, { runtimeVersion: 'only-for-v6e', capacityOptions: options });
  expect(only(stack, 'tpuapi_node').capacity_options).toEqual([
    {},
    { accelerator_type: 'v5litepod-8', runtime_version: 'v2-alpha-tpuv5-lite' },
    { accelerator_type: 'v5p-8', runtime_version: 'ours' },
    { accelerator_config: { type: 'V5P', topology: '4x4x16' }, runtime_version: 'v2-alpha-tpuv5' },
    { runtime_version: 'v6e-ubuntu-2404' },
  ]);
});

test('a token passes, given a runtime', () => {
  const stack = newStack();
  const acceleratorType = variable(stack, 'shape').stringValue;
  expectRefusal(
    () => request(stack, [{ acceleratorType }]),
    /^MISSING_PROP capacityOptions\[0\].runtimeVersion/,
  );
  request(stack, [{ acceleratorType, runtimeVersion: 'ours' }]);
  expect(only(stack, 'tpuapi_queued_resource').capacity_options[0].accelerator_type).toBe('${var.shape}');
});

const disk = (stack, type) => new ComputeDisk(stack, 'disk', { name: 'disk', type }).id;
const jax = { startupScript: StartupScript.pipInstall(['jax[tpu]']), runtimeVersion: 'v6e-ubuntu-2404' };

test.each([
  ['a mistyped type', { acceleratorType: 'v6x-8' }, {}, /^UNKNOWN_ACCELERATOR @.acceleratorType .*Did you/],
  ['a size that does not exist', { acceleratorType: 'v6e-12' }, {}, /^UNKNOWN_ACCELERATOR @.acceleratorType/],
  [
    'a form that the route lacks',
    { acceleratorType: Accelerator.fromMachineType('ct6e-standard-4t', '2x4') },
    {},
    /^ROUTE_UNSUPPORTED @.acceleratorType/,
  ],
  [
    "another generation's runtime",
    { ...V5E, runtimeVersion: 'v2-alpha-tpuv6e' },
    {},
    /^warning RUNTIME_MISMATCH @.runtimeVersion .*on v5e/,
  ],
  [
    "a runtime that does not fit the construct's hardware",
    { runtimeVersion: 'v2-alpha-tpuv5-lite' },
    {},
    /^warning RUNTIME_MISMATCH @.runtimeVersion .*on v6e/,
  ],
  [
    'a zone that lacks it',
    { ...V5E, zones: ['us-east1-d'] },
    {},
    /^warning UNLISTED_ZONE @.zones.0. .*v5lite/,
  ],
  [
    'a default zone that lacks it',
    { acceleratorType: 'v5e-8' },
    {},
    /^warning UNLISTED_ZONE @.zones .*v5lite/,
  ],
  ['no flex-start', { acceleratorType: 'v4-8', flexStart: {} }, {}, /^FLEX_START_LIMIT @.flexStart .*v4-8/],
  [
    'no multislice',
    { acceleratorType: 'v3-8' },
    { sliceCount: 2 },
    /^MULTISLICE_UNSUPPORTED @.acceleratorType is "v3-8". With it, sliceCount is 2/,
  ],
  [
    'several hosts for a writable disk',
    V5E,
    { dataDisks: [{ sourceDisk: 'data' }] },
    /^WRITABLE_DISK_SHARED @.acceleratorType .*dataDisks\[0\].mode .*would have 8/,
  ],
  [
    'no such disk type',
    { acceleratorType: 'v5p-8' },
    (stack) => ({ dataDisks: [{ sourceDisk: disk(stack, 'hyperdisk-balanced') }] }),
    /^DISK_TYPE_UNSUPPORTED @.acceleratorType .*v5p cannot attach/,
  ],
  ['an older Python', V5E, jax, /^warning OLD_PYTHON @.acceleratorType .*v2-alpha-tpuv5-lite has Python/],
  [
    'a runtime with an older Python',
    { runtimeVersion: 'v2-alpha-tpuv6e' },
    jax,
    /OLD_PYTHON @.runtimeVersion/,
  ],
  [
    'a topology of its own',
    { acceleratorConfig: {} },
    {},
    /^UNKNOWN_PROP @.acceleratorConfig .*fromTopology/,
  ],
])('an option with %s is reported under its own prop', (_, option, props, { source }) => {
  expectFindings(
    (stack) => request(stack, [{}, option], typeof props === 'function' ? props(stack) : props),
    new RegExp(source.replace('@', 'capacityOptions\\[1\\]')),
  );
});

test("flex-start is held against the option's hardware, and not the construct's", () => {
  const options = [{ zones: ['us-central2-b'] }, { ...V5E, flexStart: {} }];
  expectFindings((stack) => request(stack, options, { acceleratorType: 'v4-8' }));
});

test('what is wrong on any hardware is said once', () => {
  const props = { acceleratorType: 'v6e-32', dataDisks: [{ sourceDisk: 'data' }] };
  expectFindings((stack) => request(stack, [{}, V5E], props), /^WRITABLE_DISK_SHARED dataDisks/);
});

test('an option is for every node spec, so they must be alike', () => {
  const specs = (...types) => ({
    acceleratorType: undefined,
    networkConfig: undefined,
    nodeSpecs: types.map((type, index) => ({
      nodeId: `n${index}`,
      node: { acceleratorType: type, ...EXTERNAL },
    })),
  });
  expectFindings((stack) => request(stack, [{}, V5E], specs('v6e-4', 'v6e-4')));
  expectFindings(
    (stack) => request(stack, [{}, V5E], specs('v6e-4', 'v6e-8')),
    /^CONFLICTING_PROPS capacityOptions\[1\].acceleratorType .*nodeSpecs differ/,
  );
});

test("a fleet's disk keeps its type, and has to fit every option", () => {
  const fleet = (acceleratorType, type?) => (stack) =>
    new TpuFleet(stack, 'fleet', {
      acceleratorType: 'v6e-4',
      size: 2,
      dataDisk: { sizeGb: 100, type },
      capacityOptions: [{}, { acceleratorType }],
      ...EXTERNAL,
    });
  expectFindings(fleet('v6e-8'));
  expectFindings(fleet('v5p-8', 'hyperdisk-ml'));
  expectFindings(fleet('v6e-16'), /^WRITABLE_DISK_SHARED capacityOptions\[1\].acceleratorType .*dataDisk/);
  expectFindings(
    fleet('v5p-8'),
    /^DISK_TYPE_UNSUPPORTED capacityOptions\[1\].acceleratorType .*dataDisk.type/,
  );
});

test("each place of the inventory has its option's shape, which subnets and reservations count", () => {
  expectFindings(
    (stack) => {
      const network = new TpuNetwork(stack, 'network', { cidrBlock: '10.0.0.0/29' });
      new TpuReservation(stack, 'reservation', { name: 'ours', chips: 16 });
      const options = [{}, { acceleratorType: 'v6e-32', reservationName: 'ours' }];
      const { places } = entryOf(request(stack, options, { network, networkConfig: undefined }))!;
      expect(places.map(({ groups }) => groups[0].shape)).toMatchObject([
        { label: 'v6e-4', chips: 4, hosts: 1 },
        { label: 'v6e-32', chips: 32, hosts: 8 },
      ]);
    },
    /SUBNET_TOO_SMALL .*8 are placed/,
    /RESERVATION_OVERDRAWN .*32 chips/,
  );
});

test('the command for all workers allows for the option with the most hosts', () => {
  const command = (option) => request(newStack(), [{}, option]).allWorkersCommand('true');
  expect(command({ acceleratorType: 'v6e-8' })).toContain('queued-resources ssh');
  expect(command({ acceleratorType: 'v5p-8192' })).not.toContain('queued-resources ssh');
});

test('a report names every shape, and has the most chips and the highest price', () => {
  const stack = newStack();
  request(stack, [{ acceleratorType: 'v6e-16' }, V5E], { sliceCount: 2 });
  expect(TpuReport.of(stack).tpus).toMatchObject([
    { shape: 'v6e-16 or v5litepod-32', chips: 64, usdPerHour: undefined, maxUsdPerHour: 86.4 },
  ]);
});

test('a budget counts the worst option, each with its own race', () => {
  const within = (limits, options) => (stack) => {
    new TpuBudget(stack, 'budget', limits);
    request(stack, options);
  };
  const race = { acceleratorType: 'v6e-16', zones: ['us-east5-a', 'us-east1-d'], race: true };
  const large = { acceleratorType: 'v6e-64' };
  expectFindings(within({ maxChips: 64, maxUsdPerHour: 172.8 }, [race, large]));
  expectFindings(within({ maxChips: 63 }, [race, large]), /^BUDGET_EXCEEDED .*request has 64\. Ask/);
  expectFindings(within({ maxUsdPerHour: 172 }, [{}, large]), /^BUDGET_EXCEEDED .*172.80/);
  expectFindings(within({ maxChips: 31 }, [{}, race]), /^BUDGET_EXCEEDED .*32 if all 2 zones/);
  expectFindings(
    within({ maxChips: 64 }, [{}, { acceleratorType: 'v9-8', runtimeVersion: 'ours' }]),
    /^BUDGET_UNKNOWN/,
  );
});

test('the constructs give the type that was granted, which google-beta cannot', () => {
  const stack = newStack();
  const fleet = new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-4', size: 2 });
  const [vm, queued] = [addVm(stack), request(stack, undefined)].map((tpu) => tpu.grantedAcceleratorType);
  new TerraformOutput(stack, 'types', { value: [vm, queued, fleet.grantedAcceleratorTypes] });
  expect(json(stack).output.types.value).toEqual(
    Array(3).fill(expect.stringContaining('.granted_accelerator_type')),
  );
  expectRefusal(() => addVm(betaStack()).grantedAcceleratorType, /^PROVIDER_CANNOT_CARRY/);
});
