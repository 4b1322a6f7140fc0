/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { ProviderVersions, TpuVm } from 'cdktf-google-tpu';
import { betaStack } from '../support/beta-stack';
import {
  addNode,
  addRequest,
  all,
  expectRefusal,
  json,
  newStack,
  only,
  problems,
  warningCodes,
  warnings,
} from '../support/stack';

const addVm = (stack, props = {}) => new TpuVm(stack, 'vm', { acceleratorType: 'v6e-16', ...props });
const refusedProps = (action) =>
  problems(action)
    .map((line) => /^PROVIDER_CANNOT_CARRY \S*?(\w+) /.exec(line)![1])
    .sort();

// Reported in magic-modules 12277.
test('what the generated request lacks is carried, or refused by name', () => {
  const add = (stack) =>
    addRequest(
      stack,
      { spot: true, queueingPolicy: { validUntilDuration: '6h' } },
      { acceleratorType: 'v5p-8' },
      { multisliceParams: { nodeCount: 2 } },
    );
  const stack = newStack();
  add(stack);
  expect(only(stack, 'tpuapi_queued_resource')).toMatchObject({
    spot: true,
    queueing_policy: { valid_until_duration: '21600s' },
    node_specs: [{ multislice_params: { node_count: 2 } }],
  });
  expect(refusedProps(() => add(betaStack()))).toEqual(['multisliceParams', 'queueingPolicy', 'spot']);
});

// Reported in cloud-foundation-fabric 4054.
test('a Spot request never turns into an on-demand one with the default account', () => {
  const node = {
    serviceAccount: { email: 'trainer@my-project.iam.gserviceaccount.com' },
    startupScript: 'echo hi',
  };
  expect(refusedProps(() => addRequest(betaStack(), { spot: true }, node))).toEqual([
    'serviceAccount',
    'spot',
    'startupScript',
  ]);
});

// Reported in maxtext 158.
test('multislice on v2 fails at synth, in plain words', () => {
  expectRefusal(
    () => addRequest(newStack(), {}, { acceleratorType: 'v2-8' }, { multisliceParams: { nodeCount: 2 } }),
    /Multislice needs TPU v4 or later; got v2-8/,
  );
});

// Reported in magic-modules 13759.
test('a TPU Node still synthesizes, with its end date, but not under provider 7', () => {
  const stack = newStack({ zone: 'europe-west4-a' });
  addNode(stack);
  expect(warnings(stack)[0].message).toMatch(/2025-04-25.*TpuVm/);
  ProviderVersions.google(stack, '7.0.0');
  expectRefusal(() => json(stack), /^PROVIDER_VERSION /);
});

// Reported in terraform-provider-google 16957.
test('one node config serves direct, queued and flex-start, and a slow create is not forgotten', () => {
  const node = { acceleratorType: 'v6e-4', startupScript: 'echo hi' };
  const stack = newStack();
  addVm(stack, node);
  addRequest(stack, {}, node);
  addRequest(stack, { flexStart: {} }, node, {}, 'flex');
  const { accelerator_type, runtime_version, metadata } = only(stack, 'tpuapi_node');
  expect(metadata).toEqual({ 'startup-script': 'echo hi' });
  expect(all(stack, 'tpuapi_queued_resource').map(({ node_specs }) => node_specs[0].node)).toEqual(
    Array(2).fill({ accelerator_type, runtime_version, metadata }),
  );
  const beta = betaStack();
  addVm(beta);
  expect(only(beta, 'google_tpu_v2_vm').timeouts.create).toBe('1h');
});

// Reported in ci-infra 113, cluster-toolkit 316, skypilot 1468 and 2778.
test("google-beta's blind spots are covered, warned of or refused", () => {
  const stack = betaStack();
  addVm(stack, { networkConfig: { network: 'default' }, schedulingConfig: { spot: true } });
  expect(only(stack, 'google_tpu_v2_vm')).toMatchObject({
    network_config: { network: 'projects/my-project/global/networks/default' },
    lifecycle: { ignore_changes: ['metadata["ssh-keys"]'] },
  });
  expect(warningCodes(stack)).toEqual(['BETA_MISSES_PREEMPTION']);
  expect(refusedProps(() => addVm(betaStack(), { bootDiskConfig: { diskSizeGb: 500 } }))).toEqual([
    'bootDiskConfig',
  ]);
});

// Reported in skypilot 4964.
test("SkyPilot's name for a TPU is understood, and the boot disk's size is sent", () => {
  const stack = newStack();
  new TpuVm(stack, 'vm', { acceleratorType: 'tpu-v6e-1', bootDiskConfig: { diskSizeGb: 300 } });
  expect(only(stack, 'tpuapi_node')).toMatchObject({
    accelerator_type: 'v6e-1',
    boot_disk_config: { disk_size_gb: 300 },
  });
});
