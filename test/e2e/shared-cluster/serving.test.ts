/** Services under the real LeaderWorkerSet controller and the real autoscaler. Each test goes on from the one before. */
import { join } from 'node:path';
import { TerraformOutput } from 'cdktf';
import { ExposeType, TpuCluster, TpuService, VllmService } from 'cdktf-google-tpu';
import { ROOT } from '../../../scripts/support/root';
import { plannedActions, useGoogleOnce } from '../support/google-project';
import { defineGkeKinds, GkeServices } from '../support/kubernetes/gke-services';
import { useLiveCluster } from '../support/kubernetes/live-cluster';
import { Metrics } from '../support/kubernetes/metrics';

const cluster = useLiveCluster('leaderWorkerSet');
const { plane, kubelet } = cluster;
const world = useGoogleOnce({});
const metrics = new Metrics(plane);
const WAITING = 'vllm:num_requests_waiting';
let gke: GkeServices;

beforeAll(async () => {
  cluster.serve(world.google);
  await Promise.all([defineGkeKinds(plane), metrics.start()]);
  (gke = new GkeServices(plane, world.google)).start();
  metrics.gauges.llm = metrics.gauges.small = { [WAITING]: 0 };
  kubelet.startsIn = ({ spec }) => (spec.containers[0].image.endsWith(':bad') ? Infinity : 500);
});
afterAll(() => [gke.stop(), metrics.stop()]);

const autoscaling = { minReplicas: 2, maxReplicas: 3, metric: WAITING, target: 10 };
const quick = { drainFor: '1s', waitUntilReady: '5m' };

/** `llm` is on slices of four hosts. `small` is on one host, and with no surge Helm's own wait would pass it at once. */
const write = (tag: string, { waitUntilReady = quick.waitUntilReady, type = ExposeType.GATEWAY } = {}) =>
  world.write((stack) => {
    const ours = new TpuCluster(stack, 'cluster', { name: 'ours', ...cluster.charts });
    const llm = new VllmService(stack, 'llm', {
      name: 'llm',
      runOn: ours.addNodePool('slices', { name: 'slices', acceleratorType: 'v6e-16', sliceCount: 4 }),
      model: 'Qwen/Qwen3-32B',
      version: tag,
      autoscaling,
      rollout: { ...quick, waitUntilReady, surge: 1 },
      expose: { type },
    });
    new TpuService(stack, 'small', {
      name: 'small',
      runOn: ours.addNodePool('hosts', {
        name: 'hosts',
        acceleratorType: 'v6e-4',
        autoscaling: { maxSlices: 3 },
      }),
      image: `server:${tag}`,
      autoscaling: { ...autoscaling, minReplicas: 1 },
      rollout: { ...quick, waitUntilReady },
    });
    metrics.receiveFor(ours.node.findChild('MetricsAdapter'));
    new TerraformOutput(stack, 'address', { value: llm.address });
  });

const podsWith = (selector: string) =>
  plane.list(`/api/v1/namespaces/default/pods?labelSelector=${encodeURIComponent(selector)}`);
const isServing = ({ metadata, status }) =>
  !metadata.deletionTimestamp &&
  status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');

/** The pods of each copy of `llm` whose hosts all serve, leader first. */
async function readyCopies() {
  const copies: any[][] = [];
  for (const pod of (await podsWith('app.kubernetes.io/name=llm')).filter(isServing))
    (copies[pod.metadata.labels['leaderworkerset.sigs.k8s.io/group-index']] ??= []).push(pod);
  return copies.filter((pods) => pods.length === 4);
}

const tagsOf = (pods) => pods.map(({ spec }) => spec.containers[0].image.split(':')[1]);
const uidsOf = (pods) => pods.map(({ metadata }) => metadata.uid);

/** Waits until that many copies of each service are all that there is, with this image. */
const settleOn = (tag: string, copies: number, small: number) =>
  plane.until(async () => {
    const pods = await podsWith('cdktf-google-tpu/workload');
    return (
      pods.length === copies * 4 + small &&
      pods.every(isServing) &&
      tagsOf(pods).every((each) => each === tag)
    );
  });

/** The fewest copies of `llm` that were ready at any look during the action. */
async function fewestDuring(action: () => Promise<unknown>) {
  let [fewest, isDone] = [Infinity, false];
  const watch = plane.until(async () => ((fewest = Math.min(fewest, (await readyCopies()).length)), isDone));
  await Promise.all([watch, action().finally(() => (isDone = true))]);
  return fewest;
}

const counts = async () =>
  Promise.all(
    [
      'leaderworkerset.x-k8s.io/v1/namespaces/default/leaderworkersets/llm',
      'apps/v1/namespaces/default/deployments/small',
    ].map(async (path) => (await plane.call('GET', `/apis/${path}`)).body.spec.replicas),
  );

test('two copies come up, each on a slice of its own, and only their leaders take requests', async () => {
  await write('one');
  await world.project.cdktf('deploy');
  await settleOn('one', 2, 1);
  const copies = await readyCopies();
  const pools = copies.map((pods) => [...new Set(pods.map(({ spec }) => spec.nodeName.split('.')[0]))]);
  expect([pools.map(({ length }) => length), new Set(pools.flat()).size]).toEqual([[1, 1], 2]);
  for (const service of ['llm-leader', 'llm-lb']) {
    const { selector } = (await plane.call('GET', `/api/v1/namespaces/default/services/${service}`)).body
      .spec;
    const pods = await podsWith(
      Object.entries(selector)
        .map((entry) => entry.join('='))
        .join(),
    );
    expect(pods.map(({ metadata }) => metadata.name)).toEqual(['llm-0', 'llm-1']);
  }
  // The commands rely on these, which the controller sets.
  expect(copies[1][2].spec.containers[0].env).toEqual(
    expect.arrayContaining([
      { name: 'LWS_LEADER_ADDRESS', value: 'llm-1.llm.default' },
      { name: 'LWS_GROUP_SIZE', value: '4' },
    ]),
  );
  const [[, { address }]] = world.google.all('addresses');
  expect(world.project.output('address')).toBe(`http://${address}`);
  expect(world.google.created('clusters')[0].cluster.networkConfig.gatewayApiConfig.channel).toBe(
    'CHANNEL_STANDARD',
  );
  await world.project.expectNoChange();
});

test("the gateway's and the autoscaler's objects have no field that their definitions lack", async () => {
  const { locals } = world.project.json;
  const all = Object.entries<any>(locals).flatMap(([name, objects]) =>
    /^llm_.*Manifests/.test(name) ? objects : [],
  );
  const custom = all.filter(({ apiVersion }) =>
    /\.(gke\.io|googleapis\.com|networking\.k8s\.io|x-k8s\.io)\//.test(apiVersion),
  );
  const objections = custom.map(async (each) => {
    const plain = JSON.parse(JSON.stringify(each).replace(/\$\{google_compute_address[^}]*\}/, 'address'));
    return [
      each.kind,
      await plane.objectionTo({ ...plain, metadata: { ...plain.metadata, name: 'strict' } }),
    ];
  });
  expect(await Promise.all(objections)).toEqual(
    ['PodMonitoring', 'LeaderWorkerSet', 'Gateway', 'HTTPRoute', 'HealthCheckPolicy', 'GCPBackendPolicy']
      .sort((a, b) => custom.findIndex(({ kind }) => kind === a) - custom.findIndex(({ kind }) => kind === b))
      .map((kind) => [kind, undefined]),
  );
});

test('a lost host restarts its own copy alone, and a drain cannot take the other meanwhile', async () => {
  const [first, second] = await readyCopies();
  await plane.until(async () => (await kubelet.evict(first[2])).status === 201);
  expect((await kubelet.evict(second[1])).status).toBe(429);
  const after = await plane.until(async () => {
    const copies = await readyCopies();
    return copies.length === 2 && !uidsOf(copies[0]).some((uid) => uidsOf(first).includes(uid))
      ? copies
      : undefined;
  });
  expect(uidsOf(after[1])).toEqual(uidsOf(second));
});

test("the command prints a leader's output first", async () => {
  (await readyCopies()).flat().forEach((pod) => kubelet.write(pod, `from ${pod.metadata.name}`));
  const env = {
    GOOGLE_PROJECT: 'my-project',
    GOOGLE_CONTAINER_CUSTOM_ENDPOINT: (world.endpoints as any).containerCustomEndpoint,
  };
  const { output } = await world.sandbox.start(
    join(ROOT, 'dist/cdktf-google-tpu.js'),
    ['logs', 'llm', '--cluster', 'ours'],
    { env },
  ).finished;
  expect(output).toContain('from llm-0\n');
});

test('a rising metric scales both up, and a new image keeps the counts and every copy of a service with a surge', async () => {
  metrics.gauges.llm[WAITING] = 100;
  await settleOn('one', 3, 3);
  // From here on the autoscaler has no metric, so it could not repair a count that a deploy had reset.
  delete metrics.gauges.llm;
  delete metrics.gauges.small;
  await write('two');
  expect(await fewestDuring(() => world.project.cdktf('deploy'))).toBe(3);
  // The deploy has waited for the last copy.
  expect(new Set(tagsOf((await readyCopies()).slice(0, 3).flat()))).toEqual(new Set(['two']));
  expect(await counts()).toEqual([3, 3]);
  await settleOn('two', 3, 3);
});

test('a bad image fails the deploy, and the version before it serves again with its count', async () => {
  const before = uidsOf((await readyCopies()).flat());
  await plane.call('PATCH', '/apis/apps/v1/namespaces/default/deployments/small', { spec: { replicas: 1 } });
  await write('bad', { waitUntilReady: '10s' });
  let output = '';
  const fewest = await fewestDuring(async () => {
    output = await world.project.cdktf('deploy').then(() => 'It succeeded.', String);
    await settleOn('two', 3, 1);
  });
  for (const name of ['llm', 'small'])
    expect(output.replace(/[\s│]+(app\s+)?/g, ' ')).toMatch(
      new RegExp(`rolled back .*job ${name}-until-ready failed`),
    );
  expect([fewest, uidsOf((await readyCopies()).flat()), await counts()]).toEqual([3, before, [3, 1]]);
  expect(await plannedActions(world.project)).toEqual([
    'helm_release.llm: update',
    'helm_release.small: update',
  ]);
});

test('a load balancer takes the place of the gateway and restarts nothing, and a destroy leaves nothing', async () => {
  const before = uidsOf((await readyCopies()).flat());
  await write('two', { type: ExposeType.LOAD_BALANCER });
  await world.project.run('apply');
  const { status } = (await plane.call('GET', '/api/v1/namespaces/default/services/llm-lb')).body;
  expect(world.project.output('address')).toBe(`http://${status.loadBalancer.ingress[0].ip}:8000`);
  expect(uidsOf((await readyCopies()).flat())).toEqual(before);

  await world.project.cdktf('destroy');
  expect([...world.google.resources.keys()].filter((path) => !path.endsWith('/iam/policy'))).toEqual([]);
  await plane.until(async () => (await plane.list('/api/v1/pods')).length === 0);
});
