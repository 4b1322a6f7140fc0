/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { ComputeSubnetwork } from '@cdktf/provider-google/lib/compute-subnetwork';
import { NatMode, TpuBucket, TpuChecks, TpuIdentity, TpuNetwork, TpuVm } from 'cdktf-google-tpu';
import { all, newStack, only, warningCodes, warnings } from '../support/stack';

const addVm = (stack, props = {}) => new TpuVm(stack, 'vm', { acceleratorType: 'v6e-16', ...props });

// Reported in jax 35905.
test('workers reach each other on every port, and nobody else does', () => {
  const stack = newStack();
  addVm(stack, { network: new TpuNetwork(stack, 'network', { name: 'tpu' }) });
  expect(only(stack, 'tpuapi_node').tags).toEqual(['tpu']);
  expect(
    all(stack, 'google_compute_firewall').map((rule) => [
      rule.source_ranges ?? rule.source_tags,
      rule.target_tags,
      rule.allow,
    ]),
  ).toEqual([
    [['35.235.240.0/20'], ['tpu'], [{ protocol: 'tcp', ports: ['22'] }]],
    [['tpu'], ['tpu'], [{ protocol: 'all' }]],
  ]);
});

// Reported in marin 5150.
test('a private TPU waits for its way out, or is warned that it has none', () => {
  const typesBefore = (nat) => {
    const stack = newStack();
    addVm(stack, { network: new TpuNetwork(stack, 'network', { nat }) });
    expect([only(stack, 'google_compute_subnetwork').private_ip_google_access, warnings(stack)]).toEqual([
      true,
      [],
    ]);
    return [...new Set(only(stack, 'tpuapi_node').depends_on.map((address) => address.split('.')[0]))];
  };
  expect(typesBefore(undefined)).toEqual(['google_compute_firewall', 'google_compute_router_nat']);
  expect(typesBefore(NatMode.EXISTING)).toEqual(['google_compute_firewall']);
  const stack = newStack();
  addVm(stack, {
    networkConfig: { subnetwork: new ComputeSubnetwork(stack, 'subnet', { name: 's', network: 'n' }).id },
  });
  expect(warningCodes(stack)).toEqual(['NO_EGRESS']);
});

// Reported in marin 8136.
test('reading a bucket in another region is not silent', () => {
  const stack = newStack({ zone: 'us-central2-b' });
  const identity = new TpuIdentity(stack, 'identity');
  const vm = addVm(stack, { acceleratorType: 'v4-8', identity });
  new TpuBucket(stack, 'near').grantRead(identity);
  TpuBucket.fromName(stack, 'far', 'datasets', { location: 'US-CENTRAL1' }).grantRead(identity);
  expect(warnings(stack)).toMatchObject([
    {
      message: expect.stringContaining(
        'app/far is in us-central1 and the TPU in us-central2, so transfer is billed',
      ),
    },
  ]);
  TpuChecks.acknowledge(vm, 'BUCKET_IN_OTHER_REGION', 'It is read once.');
  expect(warnings(stack)).toEqual([]);
});
