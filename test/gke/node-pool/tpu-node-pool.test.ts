import { ContainerCluster } from '@cdktf/provider-google/lib/container-cluster';
import { TpuApis, TpuIdentity, TpuNodePool, TpuReport } from 'cdktf-google-tpu';
import { all, expectRefusal, json, newStack, only } from '../../support/stack';

const POOL = 'google_container_node_pool';
const PATH = 'projects/my-project/locations/us-east5/clusters/c';
const addPool = (stack, props = {}) =>
  new TpuNodePool(stack, 'pool', { name: 'pool', cluster: 'c', acceleratorType: 'v6e-16', ...props });

const TWO_ZONES = { acceleratorType: 'v6e-4', zones: ['us-east5-b', 'us-east5-a'], location: 'us-east5' };

describe('TpuNodePool', () => {
  test.each([
    ['v3-8', 1, undefined, 'tpu-v3-device'],
    ['v3-32', 4, { type: 'COMPACT', tpu_topology: '4x4' }, 'tpu-v3-slice'],
    ['v6e-8', 1, undefined, 'tpu-v6e-slice'],
    ['v5p-32', 4, { type: 'COMPACT', tpu_topology: '2x2x4' }, 'tpu-v5p-slice'],
  ])('of %s has %i nodes and its placement', (acceleratorType, nodes, placement, label) => {
    const stack = newStack();
    const { nodeSelector, chipsPerPod, accelerator } = addPool(stack, { acceleratorType });
    const { node_count, placement_policy } = only(stack, POOL);
    expect([node_count, placement_policy, chipsPerPod * nodes]).toEqual([
      nodes,
      placement,
      accelerator.chips,
    ]);
    expect(nodeSelector).toEqual({
      'cloud.google.com/gke-tpu-accelerator': label,
      'cloud.google.com/gke-tpu-topology': accelerator.topology,
      'cloud.google.com/gke-provisioning': 'standard',
    });
  });

  test.each([
    [{ spot: true }, { 'cloud.google.com/gke-spot': 'true' }],
    [{ flexStart: {} }, { 'cloud.google.com/gke-flex-start': 'true' }],
    [{ queuedProvisioning: true }, { 'cloud.google.com/gke-flex-start': 'true' }],
    [{ reservationName: 'ours' }, { 'cloud.google.com/reservation-name': 'ours' }],
    [{ reservationName: 'ours/reservationBlocks/b' }, { 'cloud.google.com/reservation-name': 'ours' }],
    [
      { reservationName: 'projects/owner/zones/us-east5-a/reservations/ours/reservationBlocks/b' },
      { 'cloud.google.com/reservation-name': 'ours' },
    ],
  ])('with %j selects only that kind of capacity', (props, labels) =>
    expect(addPool(newStack(), props).nodeSelector).toEqual({
      'cloud.google.com/gke-tpu-accelerator': 'tpu-v6e-slice',
      'cloud.google.com/gke-tpu-topology': '4x4',
      ...labels,
    }),
  );

  test.each([
    [
      {},
      ['machineType', 'topology', 'zone', 'labels', 'bootDiskConfig.diskSizeGb', 'bootDiskConfig.diskType'],
    ],
    [{ allowNodeRecreation: true }, ['machineType', 'topology', 'zone']],
    [{ lifecycle: { ignoreChanges: ['node_config'] } }, ['topology', 'zone']],
    [{ lifecycle: { ignoreChanges: 'all' } }, []],
  ])('with %j checks %j at plan, however often it is synthesized', (props, checked) => {
    const stack = newStack();
    addPool(stack, { serviceAccount: { email: 'nodes@my-project.iam.gserviceaccount.com' }, ...props });
    json(stack);
    const { postcondition = [] } = only(stack, POOL).lifecycle;
    expect(postcondition.map(({ error_message }) => error_message.split(' ')[1])).toEqual(checked);
  });

  test('ignores its shape marker even under a lifecycle that was assigned to its resource', () => {
    const stack = newStack();
    addPool(stack).resource.lifecycle = { preventDestroy: true };
    const { lifecycle, node_config } = only(stack, POOL);
    const marker = Object.keys(node_config.metadata).find((key) => key.includes('4x4'));
    expect(lifecycle.ignore_changes).toContain(`node_config[0].metadata["${marker}"]`);
  });

  test('that an override multiplies has no local, which could not name the copy', () => {
    const stack = newStack();
    addPool(stack, { labels: { copy: '${count.index}' } }).resource.addOverride('count', 2);
    expect(json(stack).locals).toBeUndefined();
  });

  test('in two zones reaches each node in its own', () => {
    const pool = addPool(newStack(), TWO_ZONES);
    expect(pool.sshCommand).toMatch(/zone=us-east5-a' .* --zone=us-east5-a /);
    expect(pool.allWorkersCommand('true')).toMatch(
      /--zone=\{[^ ]+\} \{.metadata.name\} .* xargs -n 2 (?!.*--zone)/,
    );
  });

  test('gives an override to every pool', () => {
    const stack = newStack();
    addPool(stack, { sliceCount: 3 }).addOverride('node_config.logging_variant', 'MAX_THROUGHPUT');
    expect(all(stack, POOL).map(({ node_config }) => node_config.logging_variant)).toEqual(
      Array(3).fill('MAX_THROUGHPUT'),
    );
  });

  test.each([{ acceleratorNetworkProfile: 'auto' }, { enableNumaAwareScheduling: true }])(
    'with %j is refused under a provider that lacks the field',
    (props) => {
      const stack = newStack();
      addPool(stack, props);
      expectRefusal(() => json(stack), /^PROVIDER_VERSION .*"6.50.0", but \w+ needs 7\./);
    },
  );

  test.each([
    [{}, ['my-project container.defaultNodeServiceAccount']],
    [{ project: 'other' }, ['other container.defaultNodeServiceAccount']],
    [
      { enableImageStreaming: true },
      ['my-project container.defaultNodeServiceAccount', 'my-project serviceusage.serviceUsageConsumer'],
    ],
  ])('with %j grants its identity %j, and waits for that', (props, granted) => {
    const stack = newStack();
    addPool(stack, { ...props, identity: new TpuIdentity(stack, 'nodes') });
    const grants = Object.entries<any>(json(stack).resource.google_project_iam_member).filter(
      ([, { role }]) => !role.endsWith('Writer'),
    );
    expect(grants.map(([, { project, role }]) => `${project} ${role.slice(6)}`).sort()).toEqual(granted);
    for (const [name] of grants)
      expect(only(stack, POOL).depends_on).toContain(`google_project_iam_member.${name}`);
  });

  test('grants nothing to an account that exists, and enables the API that streams images', () => {
    const stack = newStack();
    TpuApis.enable(stack);
    const identity = TpuIdentity.fromEmail(stack, 'nodes', 'nodes@my-project.iam.gserviceaccount.com');
    addPool(stack, { identity, enableImageStreaming: true });
    expect(Object.keys(json(stack).resource)).toEqual([POOL, 'google_project_service']);
    expect(only(stack, POOL).depends_on).toContainEqual(expect.stringContaining('containerfilesystem'));
  });

  test('scales in whole slices', () => {
    const stack = newStack();
    expect(addPool(stack, { autoscaling: { minSlices: 1, maxSlices: 3 } }).names).toEqual([
      'pool',
      'pool-1',
      'pool-2',
    ]);
    expect(
      all(stack, POOL).map(({ autoscaling }) => [autoscaling.min_node_count, autoscaling.max_node_count]),
    ).toEqual([
      [4, 4],
      [0, 4],
      [0, 4],
    ]);
  });

  test.each([
    [{}, 2, { node_count: 1 }],
    [
      { autoscaling: { minSlices: 3, maxSlices: 5 } },
      5,
      { initial_node_count: 1, autoscaling: { total_min_node_count: 3, total_max_node_count: 5 } },
    ],
    [{ flexStart: {}, autoscaling: { maxSlices: 6 } }, 6, { autoscaling: { max_node_count: 3 } }],
  ])('of single hosts in two zones with %j has at most %i of them in all', (props, hosts, size) => {
    const stack = newStack();
    addPool(stack, { ...TWO_ZONES, ...props });
    expect(only(stack, POOL)).toMatchObject({ node_locations: ['us-east5-a', 'us-east5-b'], ...size });
    expect(TpuReport.of(stack).chips).toBe(4 * hosts);
  });

  test.each([
    ['ours', 'ours'],
    ['projects/my-project/zones/us-east5-a/reservations/ours', 'ours'],
    ['projects/my-project/locations/us-east5-a/reservations/ours', 'ours'],
    [
      'https://www.googleapis.com/compute/v1/projects/owner/zones/us-east5-a/reservations/ours',
      'projects/owner/reservations/ours',
    ],
    [
      'projects/owner/reservations/ours/reservationBlocks/b',
      'projects/owner/reservations/ours/reservationBlocks/b',
    ],
    ['ours/reservationBlocks/b/reservationSubBlocks/s', 'ours/reservationBlocks/b/reservationSubBlocks/s'],
  ])('takes the reservation %s', (reservationName, value) => {
    const stack = newStack();
    addPool(stack, { reservationName });
    expect(only(stack, POOL).node_config.reservation_affinity.values).toEqual([value]);
  });

  test("takes a generated cluster's id and location, and tolerates its own taints", () => {
    const stack = newStack();
    const cluster = new ContainerCluster(stack, 'cluster', { name: 'c', location: 'us-east5-b' });
    const { tolerations } = addPool(stack, {
      cluster,
      queuedProvisioning: true,
      taints: [{ key: 'team', value: 'ml', effect: 'NoExecute' }],
    });
    expect(only(stack, POOL)).toMatchObject({
      cluster: '${google_container_cluster.cluster.id}',
      location: 'us-east5-b',
      node_locations: ['us-east5-b'],
    });
    expect(tolerations.map(({ key, effect }) => `${key}:${effect}`)).toEqual([
      'google.com/tpu:NoSchedule',
      'cloud.google.com/gke-queued:NoSchedule',
      'team:NoExecute',
    ]);
  });

  test.each([
    [{ acceleratorType: 'v2-8' }, /^ROUTE_UNSUPPORTED .*TpuVm/],
    [{ acceleratorType: 'v3-32', sliceCount: 2 }, /^MULTISLICE_UNSUPPORTED/],
    [{ acceleratorType: 'v6e-4', sliceCount: 2 }, /^MULTISLICE_UNSUPPORTED .*minSlices: 2/],
    [{ acceleratorType: 'v6e-4', queuedProvisioning: true }, /^CONFLICTING_PROPS queuedProvisioning/],
    [{ acceleratorType: 'v4-32', flexStart: {} }, /^FLEX_START_LIMIT/],
    [{ spot: true, queuedProvisioning: true }, /^CONFLICTING_PROPS queuedProvisioning .*spot/],
    [{ sliceCount: 2, autoscaling: { maxSlices: 3 } }, /^CONFLICTING_PROPS autoscaling.maxSlices/],
    [{ autoscaling: { minSlices: 2 } }, /^INVALID_VALUE autoscaling.minSlices/],
    [{ ...TWO_ZONES, acceleratorType: 'v6e-16' }, /^CONFLICTING_PROPS zones .*one zone/],
    [{ ...TWO_ZONES, zone: 'us-east5-a' }, /^CONFLICTING_PROPS zones .*excludes zone/],
    [{ ...TWO_ZONES, reservationName: 'ours' }, /^CONFLICTING_PROPS zones .*reservation/],
    [{ ...TWO_ZONES, flexStart: {}, autoscaling: { maxSlices: 3 } }, /^CONFLICTING_PROPS .*multiple of 2/],
    [{ ...TWO_ZONES, zones: ['us-east5-a', 'us-west1-c'] }, /^REGION_MISMATCH zones is "us-west1-c"/],
    [{ ...TWO_ZONES, location: undefined }, /^MISSING_PROP location/],
    [{ cluster: PATH, location: 'us-east5-a' }, /^REGION_MISMATCH location .*is in us-east5\./],
    [{ cluster: PATH, project: 'other' }, /^CONFLICTING_PROPS project .*my-project/],
    [{ cluster: PATH.replace('us-east5', 'us-west1') }, /^REGION_MISMATCH zone .*us-west1/],
    [
      { placementPolicyName: 'projects/my-project/regions/us-west1/resourcePolicies/p' },
      /^REGION_MISMATCH placementPolicyName/,
    ],
    [
      { placementPolicyName: 'projects/other/regions/us-east5/resourcePolicies/p' },
      /^CONFLICTING_PROPS placementPolicyName/,
    ],
    [{ reservationName: 'projects/p/zones/us-east5-b/reservations/r' }, /^REGION_MISMATCH reservationName/],
    [
      {
        bootDiskConfig: {
          customerEncryptionKey: { kmsKeyName: 'projects/p/locations/us-west1/keyRings/r/cryptoKeys/k' },
        },
      },
      /^REGION_MISMATCH bootDiskConfig/,
    ],
    [{ maxPodsPerNode: 4 }, /^INVALID_VALUE maxPodsPerNode .*8 to 256/],
    [{ nodeVersion: 'latest' }, /^INVALID_VALUE nodeVersion/],
    [{ upgradeSettings: { maxUnavailable: 0 } }, /^INVALID_VALUE upgradeSettings.maxUnavailable/],
    [{ location: 'europe-west4' }, /^REGION_MISMATCH/],
    [{ maintenanceInterval: 'PERIODIC' }, /^PROVIDER_CANNOT_CARRY .*GoogleBetaProvider/],
    [{ name: 'p'.repeat(39), sliceCount: 2 }, /^INVALID_NAME .*at most 38/],
    [{ nodeLabels: { team: 'm l' } }, /^INVALID_LABEL/],
    [{ bootDiskConfig: { sourceImage: 'UBUNTU_CONTAINERD' } }, /^INVALID_VALUE .*Ubuntu/],
  ])('refuses %j', (props, pattern) => expectRefusal(() => addPool(newStack(), props), pattern));
});
