/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { TpuSlice } from 'cdktf-google-tpu';
import { expectRefusal, newStack, only } from '../support/stack';

// Reported in gemma4-dev.
test('Compute Engine refuses v5e, and v6e gets an image, a real disk and scopes', () => {
  const stack = newStack();
  expectRefusal(
    () => new TpuSlice(stack, 'slice', { machineType: 'ct5lp-hightpu-1t' }),
    /v5e is not offered through Compute Engine. Use TpuVm/,
  );
  new TpuSlice(stack, 'slice', { machineType: 'ct6e-standard-1t' });
  expect(only(stack, 'google_compute_instance')).toMatchObject({
    boot_disk: {
      initialize_params: {
        size: 100,
        type: 'hyperdisk-balanced',
        image: expect.stringContaining('tpu-v5e-v5p-v6e'),
      },
    },
    scheduling: { on_host_maintenance: 'TERMINATE' },
    service_account: { scopes: ['https://www.googleapis.com/auth/cloud-platform'] },
  });
});
