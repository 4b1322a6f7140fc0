/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { TpuNodePool } from 'cdktf-google-tpu';
import { newStack, only, problems } from '../../support/stack';

const POOL = 'google_container_node_pool';
const addPool = (stack, props) => new TpuNodePool(stack, 'pool', { name: 'pool', cluster: 'c', ...props });
const ironwood = { machineType: 'tpu7x-standard-4t', topology: '2x2x2' };

// Reported in ci-infra 545.
test('a multi-host pool scales per zone, between nothing and one whole slice', () => {
  const stack = newStack({ zone: 'us-central1-c' });
  addPool(stack, { ...ironwood, autoscaling: {} });
  const { autoscaling, node_locations } = only(stack, POOL);
  expect([autoscaling, node_locations]).toEqual([
    { min_node_count: 0, max_node_count: 2, location_policy: 'ANY' },
    ['us-central1-c'],
  ]);
});

// Reported in ci-infra 547.
test('TPU7x is placed by a workload policy, with an empty type', () => {
  const stack = newStack({ zone: 'us-central1-c' });
  expect(addPool(stack, ironwood).nodeSelector['cloud.google.com/placement-policy-name']).toBe('pool-2x2x2');
  expect(only(stack, 'google_compute_resource_policy')).toMatchObject({
    name: 'pool-2x2x2',
    workload_policy: { type: 'HIGH_THROUGHPUT', accelerator_topology: '2x2x2' },
  });
  expect(only(stack, POOL).placement_policy).toEqual({
    type: '',
    tpu_topology: '2x2x2',
    policy_name: expect.stringContaining('google_compute_resource_policy'),
  });
});

// Reported in terraform-google-kubernetes-engine 2304.
test('blocks that GKE fills in are ignored unless they are set', () => {
  const ignored = (props) => addPool(newStack(), props).resource.lifecycle!.ignoreChanges;
  expect(ignored({ machineType: 'ct6e-standard-8t' })).toEqual(
    expect.arrayContaining(['node_config[0].advanced_machine_features', 'queued_provisioning']),
  );
  expect(ignored({ ...ironwood, queuedProvisioning: true })).not.toContain('queued_provisioning');
});

// Reported in cluster-toolkit 5111.
test('flex-start gets what it needs, and refuses the opposite', () => {
  const flex = { machineType: 'ct6e-standard-4t', topology: '4x4', flexStart: {} };
  const stack = newStack();
  addPool(stack, flex);
  expect(only(stack, POOL)).toMatchObject({
    initial_node_count: 0,
    management: { auto_repair: false },
    node_config: { reservation_affinity: { consume_reservation_type: 'NO_RESERVATION' } },
  });
  expect(
    problems(() => addPool(newStack(), { ...flex, nodeCount: 4, autoRepair: true, spot: true })),
  ).toEqual([
    expect.stringMatching(/^UNKNOWN_PROP nodeCount/),
    expect.stringMatching(/^CONFLICTING_PROPS flexStart .*spot/),
    expect.stringMatching(/autoscaling from 0 and autoRepair false/),
  ]);
});
