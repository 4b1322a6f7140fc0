/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { Accelerator, TpuVm } from 'cdktf-google-tpu';
import { expectRefusal, newStack, warnings } from '../support/stack';

// Reported in levanter 1202.
test('a suffix counts cores on some generations and chips on others', () => {
  const counted = ['v4-2048', 'v5p-8', 'v5litepod-64', 'v6e-16', 'tpu7x-32']
    .map(Accelerator.of)
    .map(({ chips, hosts }) => `${chips}/${hosts}`);
  expect(counted).toEqual(['1024/256', '4/1', '64/16', '16/4', '16/4']);
});

// Reported in terraform-cdk 1076.
test('an impossible topology needs no validation pass to be noticed', () => {
  expectRefusal(
    () => new TpuVm(newStack(), 'vm', { acceleratorConfig: { type: 'V6E', topology: '3x3' } }),
    /^ILLEGAL_TOPOLOGY/,
  );
});

// Reported in dstack 2148, jax 13260 and gsoc-wav2vec2 11.
test.each([
  [
    'a runtime for older hardware on v6e',
    { runtimeVersion: 'tpu-ubuntu2204-base' },
    /^RUNTIME_MISMATCH .*Use v2-alpha-tpuv6e/,
  ],
  [
    'a runtime for older hardware on v5p',
    { acceleratorType: 'v5p-8', runtimeVersion: 'tpu-vm-base' },
    /^RUNTIME_MISMATCH .*Use v2-alpha-tpuv5/,
  ],
  ['a mistyped zone', { zone: 'europe-west-4a' }, /^UNLISTED_ZONE .*nearest listed is europe-west4-a/],
])('%s is warned of, with the right value', (_, props, pattern) => {
  const stack = newStack();
  new TpuVm(stack, 'vm', { acceleratorType: 'v6e-4', ...props });
  expect(warnings(stack).map(({ code, message }) => `${code} ${message}`)).toEqual([
    expect.stringMatching(pattern),
  ]);
});
