import { ComputeDisk } from '@cdktf/provider-google/lib/compute-disk';
import {
  Accelerator,
  AcceleratorType,
  TpuFleet,
  TpuNodePool,
  TpuReport,
  TpuRoute,
  TpuSlice,
  TpuVm,
} from 'cdktf-google-tpu';
import fc from 'fast-check';
import shapes from '../fixtures/google-shapes.json';
import {
  addRequest,
  all,
  expectRefusal,
  newStack,
  only,
  problems,
  warningCodes,
  warnings,
} from '../support/stack';

test.each(shapes.rows as any[])(
  '%s %s %s converts both ways',
  (generation, acceleratorType, topology, chips, hosts, machineType) => {
    const expected = {
      generation,
      topology,
      chips,
      hosts,
      acceleratorType: acceleratorType ?? undefined,
      machineType: machineType ?? undefined,
      listed: true,
    };
    const forms = [
      acceleratorType && Accelerator.of(acceleratorType),
      acceleratorType && Accelerator.fromTopology(generation, topology),
      machineType && Accelerator.fromMachineType(machineType, topology),
    ].filter(Boolean);
    expect(forms.length).toBeGreaterThan(0);
    forms.forEach((form) => expect(form).toMatchObject(expected));
  },
);

describe('three-dimensional generations follow their rule:', () => {
  const generations = fc.constantFrom(['v4', 4096], ['v5p', 6144], ['tpu7x', 9216]) as fc.Arbitrary<
    [string, number]
  >;

  test('ascending multiples of 4 are legal up to the pod, and their size names a slice of as many chips', () => {
    const edge = fc.integer({ min: 1, max: 7 }).map((cubes) => cubes * 4);
    fc.assert(
      fc.property(generations, fc.tuple(edge, edge, edge), ([generation, pod], [a, b, c]) => {
        const chips = a * b * c;
        const read = () => Accelerator.fromTopology(generation, `${a}x${b}x${c}`);
        if (a > b || b > c || chips > pod) return expectRefusal(read, /^ILLEGAL_TOPOLOGY/);
        expect(read()).toMatchObject({ chips, hosts: chips / 4 });
        const bySize = Accelerator.of(`${generation}-${chips * 2}`);
        expect(Accelerator.fromTopology(generation, bySize.topology!)).toMatchObject({
          chips,
          acceleratorType: bySize.acceleratorType,
        });
      }),
      { numRuns: 400 },
    );
  });

  test('what a refusal suggests is legal', () => {
    const edge = fc.integer({ min: 1, max: 40 });
    fc.assert(
      fc.property(generations, fc.tuple(edge, edge, edge), ([generation], edges) => {
        const [refusal] = problems(() => Accelerator.fromTopology(generation, edges.join('x')));
        expect(
          Accelerator.fromTopology(
            generation,
            refusal ? /nearest is (\w+)/.exec(refusal)![1] : edges.join('x'),
          ).listed,
        ).toBe(true);
      }),
    );
  });
});

test.each([
  ['v5e-16', 'v5litepod-16'],
  [' V5LitePod-16 ', 'v5litepod-16'],
  ['TPU v6e-8', 'v6e-8'],
  ['Trillium-4', 'v6e-4'],
  ['v7x-8', 'tpu7x-8'],
  ['v4_8', 'v4-8'],
  ['ct6e-standard-8t', 'v6e-8'],
])('"%s" is sent as %s', (typed, sent) => expect(Accelerator.of(typed).acceleratorType).toBe(sent));

test('an accelerator knows its memory, speed, zones, runtime and routes', () => {
  expect(Accelerator.of(AcceleratorType.V5P_16)).toMatchObject({
    hbmGib: 760,
    peakBf16Tflops: 3672,
    zones: ['europe-west4-b', 'us-central1-a', 'us-east5-a'],
    routes: [TpuRoute.CLOUD_TPU_API, TpuRoute.COMPUTE_ENGINE, TpuRoute.GKE],
  });
});

test("default runtimes and boot images are frozen, since a new one replaces users' TPUs", () => {
  expect(
    Object.fromEntries(
      Accelerator.all().map(({ generation, defaultRuntimeVersion, _shape }) => [
        generation,
        [defaultRuntimeVersion, _shape.traits!.bootImage?.split('/').pop()],
      ]),
    ),
  ).toEqual({
    v2: ['tpu-ubuntu2204-base', undefined],
    v3: ['tpu-ubuntu2204-base', undefined],
    v4: ['tpu-ubuntu2204-base', undefined],
    v5e: ['v2-alpha-tpuv5-lite', undefined],
    v5p: ['v2-alpha-tpuv5', 'ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e'],
    v6e: ['v2-alpha-tpuv6e', 'ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e'],
    tpu7x: ['v2-alpha-tpu7-ubuntu2404', 'ubuntu-accel-2404-amd64-tpu-tpu7x'],
  });
});

test('a shape that no type names goes to the API as a topology', () => {
  const stack = newStack();
  new TpuVm(stack, 'vm', { acceleratorType: Accelerator.fromTopology('v5p', '4 × 4 × 16') });
  expect(only(stack, 'tpuapi_node').accelerator_config).toEqual({ type: 'V5P', topology: '4x4x16' });
});

test.each([
  [{ acceleratorType: 'v6e-24' }, 'UNLISTED_ACCELERATOR', 'nearest listed is v6e-16'],
  [{ zone: 'us-east5-c' }, 'UNLISTED_ZONE', 'nearest listed is us-east5-a'],
  [{ runtimeVersion: 'tpu-ubuntu2204-base' }, 'RUNTIME_MISMATCH', 'Use v2-alpha-tpuv6e'],
  [
    { acceleratorType: 'v4-32', zone: 'us-central2-b', runtimeVersion: 'tpu-vm-tf-2.16.1-pjrt' },
    'RUNTIME_MISMATCH',
    'tpu-vm-tf-2.16.1-pod-pjrt',
  ],
  [{ acceleratorType: 'tpu7x-8', zone: 'us-central1-c' }, 'UNLISTED_ROUTE', 'Use TpuSlice'],
])('%j is only warned about', (props, code, advice) => {
  const stack = newStack();
  new TpuVm(stack, 'vm', { acceleratorType: 'v6e-4', ...props });
  expect(warnings(stack)).toMatchObject([{ code, message: expect.stringContaining(advice) }]);
});

test('an invented accelerator in an invented zone synthesizes on every route, with warnings only', () => {
  const stack = newStack({ zone: 'mars-north1-a' });
  addRequest(
    stack,
    {},
    { acceleratorType: 'v9z-64', runtimeVersion: 'v9-runtime' },
    { multisliceParams: { nodeCount: 2 } },
  );
  new TpuSlice(stack, 'slice', {
    machineType: 'ct9z-standard-4t',
    bootDiskConfig: { sourceImage: 'projects/p/global/images/v9' },
  });
  new TpuNodePool(stack, 'pool', { cluster: 'c', machineType: 'ct9z-standard-4t', topology: '4x4x4' });
  expect(warningCodes(stack)).toEqual(Array(3).fill('UNLISTED_ACCELERATOR'));
  expect(only(stack, 'tpuapi_queued_resource').node_specs[0].node.accelerator_type).toBe('v9z-64');
  expect(only(stack, 'google_container_node_pool').node_count).toBe(16);
});

test('a custom accelerator is checked and priced like a listed one', () => {
  const acceleratorType = Accelerator.custom({
    acceleratorType: 'tpu9-16',
    chips: 8,
    hosts: 2,
    defaultRuntimeVersion: 'v9',
  });
  const stack = newStack();
  new TpuVm(stack, 'vm', { acceleratorType });
  expect([
    warningCodes(stack),
    TpuReport.of(stack, { rates: [{ generation: 'tpu9', usdPerChipHour: 20 }] }).usdPerHour,
  ]).toEqual([[], 160]);
  expectRefusal(
    () => new TpuVm(stack, 'shared', { acceleratorType, dataDisks: [{ sourceDisk: 'd' }] }),
    /^WRITABLE_DISK_SHARED/,
  );
  expectRefusal(
    () => Accelerator.custom({ acceleratorType: 'x', chips: 8, hosts: 2, topology: '4x4' }),
    /^SHAPE_MISMATCH/,
  );
});

test.each([
  [{ type: 'pd-ssd' }, 'READ_WRITE', /^DISK_TYPE_UNSUPPORTED .*Use hyperdisk-balanced or hyperdisk-ml/],
  [{ type: 'hyperdisk-balanced' }, 'read-only', /^DISK_TYPE_UNSUPPORTED .*cannot be read-only/],
  [{ type: 'hyperdisk-ml', zone: 'us-east5-b' }, 'READ_ONLY', /^DISK_IN_OTHER_ZONE/],
])('a disk of the app that is %j is refused as %s', (disk, mode, pattern) => {
  const stack = newStack();
  const sourceDisk = new ComputeDisk(stack, 'disk', { name: 'disk', ...disk }).id;
  expectRefusal(
    () => new TpuVm(stack, 'vm', { acceleratorType: 'v6e-4', dataDisks: [{ sourceDisk, mode }] }),
    pattern,
  );
});

describe('TpuFleet', () => {
  const addFleet = (stack, props) =>
    new TpuFleet(stack, 'fleet', { name: 'ci', acceleratorType: 'v6e-1', size: 2, ...props });

  test.each([0, 3, 100_000])('of %i is one resource', (size) => {
    const stack = newStack();
    const { names } = addFleet(stack, { size });
    expect([names.length, names.at(-1)]).toEqual([size, size ? `ci-${size - 1}` : undefined]);
    expect(JSON.stringify(all(stack, 'tpuapi_node')).length).toBeLessThan(700);
  });

  test.each([
    [{ size: 1e12 }, /^INVALID_VALUE size .*0 to 100000/],
    [{ size: -1 }, /^INVALID_VALUE size/],
    [{ acceleratorType: 'v6e-16', dataDisk: { sizeGb: 10 } }, /^WRITABLE_DISK_SHARED dataDisk/],
    [{ dataDisks: [{ sourceDisk: 'one' }] }, /^WRITABLE_DISK_SHARED dataDisks/],
    [{ dataDisk: { sizeGb: 10, type: 'pd-balanced' } }, /^DISK_TYPE_UNSUPPORTED/],
    [{ dataDisk: { sizeGb: 10 }, name: 'My_Fleet' }, /^INVALID_NAME/],
    [{ dataDisk: { sizeGb: 10, mountPath: 'data' } }, /^INVALID_VALUE dataDisk.mountPath/],
  ])('refuses %j', (props, pattern) => expectRefusal(() => addFleet(newStack(), props), pattern));
});
