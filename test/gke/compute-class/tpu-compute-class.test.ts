import { TpuCluster, TpuNetwork } from 'cdktf-google-tpu';
import { addClass, newCluster, objectOf } from '../../support/gke';
import { expectRefusal, json, newStack, only, warnings } from '../../support/stack';

const rulesOf = (props) => objectOf(addClass(newCluster(), props), 'ComputeClass').spec.priorities;
const inZone = (zone) => ({ location: { zones: [zone] } });

describe('TpuComputeClass', () => {
  test("has a rule for each zone of each option, in order, with a host's chips", () => {
    const tpu = { type: 'tpu-v6e-slice', count: 4, topology: '4x4' };
    const capacityOptions = [
      { reservationName: 'projects/owner/zones/us-east5-a/reservations/ours/reservationBlocks/b' },
      { spot: true, zones: ['us-east5-b', 'us-east5-a'], waitFor: '20m' },
      { flexStart: { maxRunDuration: '2d' } },
      {},
    ];
    const specific = [
      { name: 'ours', project: 'owner', reservationBlock: { name: 'b' }, zones: ['us-east5-a'] },
    ];
    expect(rulesOf({ acceleratorType: 'v6e-16', capacityOptions })).toEqual([
      { tpu, reservations: { affinity: 'Specific', specific } },
      { tpu, spot: true, ...inZone('us-east5-b'), capacityCheckWaitTimeSeconds: 1200 },
      { tpu, spot: true, ...inZone('us-east5-a'), capacityCheckWaitTimeSeconds: 1200 },
      {
        tpu,
        flexStart: { enabled: true },
        maxRunDurationSeconds: 172_800,
        ...inZone('us-east5-a'),
      },
      { tpu, spot: false, ...inZone('us-east5-a') },
    ]);
  });

  test('writes no wait that GKE would ignore', () =>
    expect(
      rulesOf({ capacityOptions: [{ spot: true }, { flexStart: {} }, {}] }).map(
        (rule) => rule.capacityCheckWaitTimeSeconds,
      ),
    ).toEqual([undefined, undefined, undefined]));

  test.each([
    [{ flexStart: {}, waitFor: '2m' }, ['WAIT_TOO_SHORT 15m']],
    [{ flexStart: {}, waitFor: '15m' }, []],
    [{ spot: true, waitFor: '6h' }, ['WAIT_TOO_SHORT 9h45m']],
    [{ spot: true, waitFor: '10h' }, []],
  ])('of several hosts with %j warns %j', (option, expected) => {
    const stack = newStack();
    addClass(newCluster({}, stack), { acceleratorType: 'v6e-16', capacityOptions: [option, {}] });
    expect(
      warnings(stack).map(({ code, message }) => `${code} ${/at least (\w+)/.exec(message)![1]}`),
    ).toEqual(expected);
  });

  test('takes a reservation of its own project alike by name and by path', () =>
    expect(
      rulesOf({
        capacityOptions: [{ reservationName: 'projects/my-project/zones/us-east5-a/reservations/ours' }],
      }),
    ).toEqual(rulesOf({ capacityOptions: [{ reservationName: 'ours' }] })));

  test("of several TPU7x hosts names a workload policy in every rule, which outlives the cluster, and runs as the cluster's account", () => {
    const stack = newStack({ zone: 'us-central1-c' });
    addClass(newCluster({}, stack), { acceleratorType: 'tpu7x-16', capacityOptions: [{ spot: true }, {}] });
    const [[{ spec }]] = Object.entries<any>(json(stack).locals).flatMap(([key, value]) =>
      key.startsWith('class_Manifests') ? [value] : [],
    );
    const [policy] = Object.keys(json(stack).resource.google_compute_resource_policy);
    const cluster = only(stack, 'google_container_cluster');
    expect(spec.priorities.map(({ placement }) => placement.policyName)).toEqual(
      Array(2).fill(`\${google_compute_resource_policy.${policy}.name}`),
    );
    expect(cluster.depends_on).toContain(`google_compute_resource_policy.${policy}`);
    expect(spec.nodePoolConfig.serviceAccount).toBe(cluster.node_config.service_account);
  });

  test('gets a default name that GKE does not reserve', () =>
    expect(addClass(newCluster(), {}, 'gke-serving').name).toMatch(/^tpu-gke-serving-/));

  test('warns of the very zone that Google does not list', () => {
    const stack = newStack();
    addClass(newCluster({}, stack), { capacityOptions: [{}, { zones: ['us-east5-b', 'us-east5-c'] }] });
    expect(warnings(stack)).toMatchObject([{ code: 'UNLISTED_ZONE', prop: 'capacityOptions[1].zones[1]' }]);
    expect(warnings(stack)[0].message).toMatch(/us-south1-ai1b.*ai-zones-visibility/);
  });

  test('needs a later version in a new cluster, which has no auto-provisioning', () => {
    expectRefusal(
      () => addClass(newCluster({ minMasterVersion: '1.32' })),
      /^GKE_VERSION .*1.33.3-gke.1136000/,
    );
    const inExisting = (version) =>
      addClass(TpuCluster.fromExisting(newStack(), 'cluster', { name: 'ours', version }));
    expect(inExisting('1.32').chipsPerPod).toBe(8);
    expectRefusal(() => inExisting('1.31.1'), /^GKE_VERSION .*1.31.2-gke.1518000/);
  });

  const option = (fields) => ({ capacityOptions: [fields] });
  test.each([
    [
      option({ race: true, zones: ['us-east5-a', 'us-east5-b'] }),
      /^ROUTE_UNSUPPORTED capacityOptions\[0\].race/,
    ],
    [option({ waitFor: '5m' }), /^ROUTE_UNSUPPORTED capacityOptions\[0\].waitFor .*single host/],
    [
      option({ acceleratorType: 'v5e-8' }),
      /^ROUTE_UNSUPPORTED capacityOptions\[0\].acceleratorType .*a class for each/,
    ],
    [option({ runtimeVersion: 'ours' }), /^ROUTE_UNSUPPORTED capacityOptions\[0\].runtimeVersion/],
    [
      option({ flexStart: {}, waitFor: '6h' }),
      /^ROUTE_UNSUPPORTED capacityOptions\[0\].waitFor .*single host/,
    ],
    [
      { ...option({ flexStart: {}, waitFor: '2d' }), acceleratorType: 'v6e-16' },
      /^ROUTE_UNSUPPORTED capacityOptions\[0\].waitFor .*1d/,
    ],
    [
      { ...option({ waitFor: '${var.wait}' }), acceleratorType: 'v6e-16' },
      /^TOKEN_NOT_ALLOWED capacityOptions\[0\].waitFor/,
    ],
    [option({ flexStart: { maxRunDuration: '5m' } }), /^FLEX_START_LIMIT .*GKE needs at least 10m/],
    [option({ flexStart: { maxRunDuration: '8d' } }), /^FLEX_START_LIMIT/],
    [
      option({ zones: ['europe-west4-a'] }),
      /^REGION_MISMATCH capacityOptions\[0\].zones\[0\] .*cluster is in us-east5/,
    ],
    [option({ reservationName: '-' }), /^INVALID_VALUE capacityOptions\[0\].reservationName/],
    [
      option({ reservationName: 'projects/p/zones/us-east5-b/reservations/r' }),
      /^REGION_MISMATCH capacityOptions\[0\].reservationName/,
    ],
    [{ spot: true }, /^UNKNOWN_PROP spot .*capacityOptions/],
    [{ name: 'gke-tpus' }, /^INVALID_NAME name .*its own classes/],
    [{ acceleratorType: 'v2-8' }, /^ROUTE_UNSUPPORTED acceleratorType/],
    [{ machineType: 'ct6e-standard-8t-tpu' }, /^ROUTE_UNSUPPORTED machineType .*TpuNodePool/],
    [{ placementPolicyName: 'ours' }, /^CONFLICTING_PROPS placementPolicyName/],
    [{ cluster: 'ours' }, /^WRONG_TYPE cluster .*fromExisting/],
  ])('refuses %j', (props, pattern) => expectRefusal(() => addClass(newCluster(), props), pattern));

  test("refuses an option's own network", () => {
    const cluster = newCluster();
    expectRefusal(
      () => addClass(cluster, option({ network: new TpuNetwork(cluster, 'other') })),
      /^ROUTE_UNSUPPORTED capacityOptions\[0\].network/,
    );
  });
});
