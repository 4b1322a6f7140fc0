import { Accelerator, TpuNodePool, TpuSlice, TpuVm } from 'cdktf-google-tpu';
import { addRequest, addVm, expectRefusal, newStack, only, warningCodes, warnings } from '../support/stack';

test.each([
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

test.each([
  ['v6e-33', 'v6e-32'],
  ['v5e-12', 'v5litepod-8'],
  ['v5p-9', 'v5p-8'],
  ['v5p-200', 'v5p-256'],
])(
  '%s, a size that its generation cannot have, is refused on every route with the nearest',
  (acceleratorType, nearest) => {
    const stack = newStack();
    const refusal = new RegExp(`^UNKNOWN_ACCELERATOR .*no such size. The nearest listed is ${nearest}\\.`);
    expectRefusal(() => addVm(stack, { acceleratorType }), refusal);
    expectRefusal(() => addRequest(stack, {}, { acceleratorType }), refusal);
    expectRefusal(() => new TpuSlice(stack, 'slice', { acceleratorType }), refusal);
    expectRefusal(() => new TpuNodePool(stack, 'pool', { cluster: 'c', acceleratorType }), refusal);
  },
);

test('a size that is newer than the library passes once it is described', () => {
  const stack = newStack();
  const described = {
    acceleratorType: 'v6e-512',
    chips: 512,
    hosts: 128,
    defaultRuntimeVersion: 'v2-alpha-tpuv6e',
  };
  addVm(stack, { acceleratorType: Accelerator.custom(described) });
  new TpuNodePool(stack, 'pool', {
    cluster: 'c',
    acceleratorType: 'v6e-512',
    machineType: 'ct6e-standard-4t',
    topology: '16x32',
  });
  expect(warningCodes(stack)).toEqual(['UNLISTED_ACCELERATOR']);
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

test('flex-start is warned about in a zone that lists the accelerator only for other capacity', () => {
  const stack = newStack({ zone: 'europe-west4-a' });
  addRequest(stack, {}, {}, {}, 'steady');
  addRequest(stack, { flexStart: {} }, {}, {}, 'flex');
  expect(warnings(stack)).toMatchObject([
    { code: 'UNLISTED_ZONE', path: 'app/flex', message: expect.stringContaining('flex-start for v6e-16') },
  ]);
});
