import { ProviderVersions, TpuSlice } from 'cdktf-google-tpu';
import { expectRefusal, json, newStack, only } from '../support/stack';

const addSlice = (stack, props = {}) => new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-16', ...props });

describe('TpuSlice', () => {
  test.each([
    [{}, 'STANDARD', [undefined, true], [undefined, true]],
    [{ spot: true }, 'SPOT', ['DELETE', false], ['STOP', false]],
    [{ flexStart: {} }, 'FLEX_START', ['DELETE', false], ['DELETE', true]],
    [{ reservationName: 'ours' }, 'RESERVATION_BOUND', ['DELETE', true], ['DELETE', true]],
  ])('with %j is scheduled as %s', (props, model, single, group) => {
    for (const [acceleratorType, type, expected] of [
      ['v6e-4', 'instance', single],
      ['v6e-16', 'instance_template', group],
    ]) {
      const stack = newStack();
      ProviderVersions.google(stack, '~> 7.28');
      addSlice(stack, { acceleratorType, ...props });
      const { scheduling } = only(stack, `google_compute_${type}`);
      expect([
        scheduling.provisioning_model,
        scheduling.instance_termination_action,
        scheduling.automatic_restart,
      ]).toEqual([model, ...expected!]);
    }
  });

  test('of several hosts is a group with one instance for each host', () => {
    const stack = newStack();
    ProviderVersions.google(stack, '~> 7.28');
    addSlice(stack, { acceleratorType: 'v6e-32' });
    expect(only(stack, 'google_compute_instance_group_manager').target_size).toBe(8);
  });

  test('of several hosts shows the ProviderVersions line under an older provider', () => {
    const stack = newStack();
    addSlice(stack);
    expectRefusal(
      () => json(stack),
      /^PROVIDER_VERSION .*"6.50.0".*ProviderVersions.google\(stack, '~> 7.28'\)/,
    );
  });

  test('of eight chips is one host with one thread a core, or two hosts on request', () => {
    const stack = newStack();
    addSlice(stack, { acceleratorType: 'v6e-8' });
    expect(only(stack, 'google_compute_instance')).toMatchObject({
      advanced_machine_features: { threads_per_core: 1 },
      lifecycle: { replace_triggered_by: [expect.stringMatching(/^terraform_data/)] },
    });
    expect(
      addSlice(newStack(), { acceleratorType: 'v6e-8', machineType: 'ct6e-standard-4t' }).accelerator.hosts,
    ).toBe(2);
  });

  test.each([
    [{ acceleratorType: 'v4-8' }, /^ROUTE_UNSUPPORTED .*TpuVm or QueuedResource, or TpuNodePool/],
    [{ sliceCount: 2 }, /^MULTISLICE_UNSUPPORTED .*QueuedResource or TpuNodePool/],
    [{ topology: '4x8' }, /^SHAPE_MISMATCH topology .*32 chips, but v6e-16 has 16/],
    [{ machineType: 'ct5p-hightpu-4t' }, /^SHAPE_MISMATCH machineType/],
    [{ acceleratorType: undefined }, /^MISSING_SHAPE/],
    [{ acceleratorType: '${var.type}' }, /^TOKEN_NOT_ALLOWED/],
    [{ spot: true, reservationName: 'r' }, /^CONFLICTING_PROPS/],
    [{ reservationName: '-' }, /^INVALID_VALUE .*Name it/],
    [{ flexStart: { maxRunDuration: '5m' } }, /^FLEX_START_LIMIT .*10m/],
    [{ bootDiskConfig: { diskType: 'pd-balanced' } }, /^DISK_TYPE_UNSUPPORTED/],
    [{ name: 'Sky_tpu' }, /^INVALID_NAME/],
  ])('refuses %j', (props, pattern) => expectRefusal(() => addSlice(newStack(), props), pattern));
});

test('a slice of several hosts says where to find them instead of giving addresses', () =>
  expectRefusal(() => addSlice(newStack()).workerIps, /^PROVIDER_CANNOT_CARRY .*Use hostNames/));

test('importFrom is refused for a group with no subnetwork, which the import would replace', () =>
  expectRefusal(
    () => addSlice(newStack()).importFrom(),
    /^PROVIDER_CANNOT_CARRY .*would replace the template/,
  ));
