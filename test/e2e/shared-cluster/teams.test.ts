/** A platform's app and two teams' apps on one cluster, under the real Kueue. Each test goes on from the one before. */
import { join } from 'node:path';
import { TpuCluster, TpuJob, TpuNodePool, TpuQueues, TpuService, TpuTeam } from 'cdktf-google-tpu';
import { ROOT } from '../../../scripts/support/root';
import { IMAGE } from '../../support/gke';
import { plannedActions, useGoogleOnce } from '../support/google-project';
import { useLiveCluster } from '../support/kubernetes/live-cluster';
import { unwrapped } from '../support/project';

const cluster = useLiveCluster('jobSet', 'kueue');
const { plane, kubelet } = cluster;
const world = useGoogleOnce({ 'projects/my-project/locations/us-east5/clusters/shared': {} });
const apps: any = {};
// Preempted programs save, and exit 0.
kubelet.onSigterm = () => ({ code: 0, afterMs: 200 });

beforeAll(() => {
  cluster.serve(world.google);
  for (const name of ['platform', 'speech', 'vision']) apps[name] = world.another();
  for (const token of ['speech', 'vision']) apps[token].env = { GOOGLE_OAUTH_ACCESS_TOKEN: token };
});

const TEAMS = {
  speech: { chips: 16, members: ['group:speech@example.com'] },
  vision: { chips: 16, members: ['user:vision-lead@example.com'], resources: { cpu: 1000 } },
};

const writePlatform = (teams: object = TEAMS) =>
  world.writeTo(apps.platform, (stack) => {
    const shared = TpuCluster.fromExisting(stack, 'cluster', { name: 'shared', ...cluster.charts });
    const pools = [
      shared.addNodePool('trillium', {
        name: 'trillium',
        acceleratorType: 'v6e-16',
        sliceCount: 2,
        taints: [{ key: 'shared', value: 'true', effect: 'NoSchedule' }],
      }),
      shared.addNodePool('flex', {
        name: 'flex',
        acceleratorType: 'v6e-16',
        queuedProvisioning: true,
        flexStart: { maxRunDuration: '2h' },
      }),
      shared.addNodePool('hosts', { name: 'hosts', acceleratorType: 'v6e-4' }),
    ];
    const queues = new TpuQueues(stack, 'queues', {
      cluster: shared,
      pools,
      priorities: { high: 1000, low: 100 },
    });
    for (const [name, options] of Object.entries(teams)) queues.addTeam(name, options);
  });

const writeTeam = (name: string, jobs: object, pool = {}) =>
  world.writeTo(apps[name], (stack) => {
    const shared = TpuCluster.fromExisting(stack, 'cluster', { name: 'shared' });
    const runOn = TpuNodePool.fromExisting(stack, 'pool', {
      cluster: shared,
      name: 'trillium',
      acceleratorType: 'v6e-16',
      ...pool,
    });
    const team = TpuTeam.fromName(stack, 'team', name);
    for (const [id, props] of Object.entries(jobs))
      new TpuJob(stack, id, {
        runOn,
        team,
        name: id,
        image: IMAGE,
        command: ['python', 'train.py'],
        ...props,
      });
  });

async function command(line: string, app = apps.platform) {
  const { containerCustomEndpoint, computeCustomEndpoint } = world.endpoints as any;
  const env = {
    ...app.env,
    GOOGLE_PROJECT: 'my-project',
    TPUAPI_ENDPOINT: world.emulator.endpoint,
    GOOGLE_CONTAINER_CUSTOM_ENDPOINT: containerCustomEndpoint,
    GOOGLE_COMPUTE_CUSTOM_ENDPOINT: computeCustomEndpoint,
  };
  return world.sandbox.start(join(ROOT, 'dist/cdktf-google-tpu.js'), line.split(' '), { cwd: app.cwd, env })
    .finished;
}

const linesOf = (plan: string) => /Terraform will perform[^]*Plan: .*/.exec(plan)![0].split('\n');
const SPEECH = {
  first: { priority: 'low', resources: { cpu: 100, memory: '400Gi' } },
  second: { priority: 'low' },
};
const [first, second, owner, urgent] = ['speech/first', 'speech/second', 'vision/owner', 'vision/urgent'].map(
  (path) => cluster.job(path),
);

test('the platform deploys, and plans no change', async () => {
  await writePlatform();
  await apps.platform.cdktf('deploy');
  await apps.platform.expectNoChange();
  const queues = await plane.list('/apis/kueue.x-k8s.io/v1beta2/clusterqueues');
  expect(queues.map(({ metadata, status }) => `${metadata.name} ${status.conditions[0].reason}`)).toEqual([
    'speech Ready',
    'vision Ready',
  ]);
});

test("a team's plan refuses a pool that the cluster lacks, or that has another shape", async () => {
  await writeTeam('speech', {}, { name: 'trilium' });
  expect(await apps.speech.fail('plan')).toMatch(/app\/pool: name is "trilium".* Name one of .*trillium/);
  await writeTeam('speech', {}, { acceleratorType: 'v6e-32' });
  expect(await apps.speech.fail('plan')).toMatch(
    /acceleratorType is v6e-32.* the pool has ct6e-standard-4t 4x4/,
  );
});

test("a member's jobs take the team's slice and borrow the idle one, with no write to Google", async () => {
  const writes = world.google.writes.length;
  await writeTeam('speech', { first: SPEECH.first });
  const plan = linesOf(await apps.speech.cdktf('deploy'));

  expect(plan.length).toBeLessThan(200);
  const [pod] = await first.runs(4);
  expect(pod.spec).toMatchObject({
    serviceAccountName: 'speech',
    containers: [{ resources: { requests: { memory: '400Gi' } } }],
  });
  await writeTeam('speech', SPEECH);
  await apps.speech.run('apply');
  await second.runs(4);
  await apps.speech.expectNoChange();
  expect(world.google.writes).toHaveLength(writes);
});

test('the owner takes its slice back, and status says why the borrower waits', async () => {
  await writeTeam('vision', { owner: {} });
  await apps.vision.cdktf('deploy');
  await Promise.all([owner.runs(4), second.waits(), first.runs(4)]);
  const { status, stdout } = await plane.until(async () => {
    const result = await command('status', apps.speech);
    return /first .* RUNNING[^]*Insufficient unused quota/.test(result.stdout) ? result : undefined;
  });

  expect([status, unwrapped(stdout)]).toEqual([
    0,
    expect.stringMatching(
      /first speech shared RUNNING low 1 16 0 of 4 .* second speech shared QUEUED low 1 16 0 of 4 .* It was preempted/,
    ),
  ]);
});

test("a member can do nothing to another team's jobs, or to the queues", async () => {
  const localQueue = {
    apiVersion: 'kueue.x-k8s.io/v1beta2',
    kind: 'LocalQueue',
    metadata: { name: 'theirs' },
    spec: { clusterQueue: 'vision' },
  };
  const [pod] = await owner.pods();
  const attempts = await Promise.all(
    (
      [
        ['GET', owner.path],
        ['DELETE', owner.path],
        ['PATCH', owner.path, { spec: { suspend: true } }],
        ['DELETE', `/api/v1/namespaces/vision/pods/${pod.metadata.name}`],
        ['GET', '/api/v1/namespaces/vision/secrets'],
        ['POST', '/apis/kueue.x-k8s.io/v1beta2/namespaces/speech/localqueues', localQueue],
        ['PATCH', '/apis/kueue.x-k8s.io/v1beta2/clusterqueues/speech', {}],
        ['GET', first.path],
      ] as const
    ).map(async ([method, path, body]) => (await plane.call(method, path, body, 'speech')).status),
  );
  expect(attempts).toEqual([...Array(7).fill(403), 200]);
  expect(await command('status --cluster shared', apps.speech)).toMatchObject({
    status: 1,
    output: expect.stringMatching(/forbidden.* pass --namespace/),
  });
});

test('ls and status show every team to the platform, and logs prints a host', async () => {
  const pods = await first.pods();
  kubelet.write(pods[0], 'step 1', 'step 2');
  kubelet.write(pods[3], 'the last host');
  const [listed, status, logs, last, beyond, none] = [
    await command('ls --route gke'),
    await command('status --json'),
    await command('logs first', apps.speech),
    await command('logs FIRST --cluster shared --namespace speech --host 3', apps.speech),
    await command('logs first --host 4', apps.speech),
    await command('logs second', apps.speech),
  ];
  expect(unwrapped(listed.output)).toMatch(
    /trillium .* JOB NAMESPACE .* first speech .* second speech .* owner vision shared RUNNING/,
  );
  expect(JSON.parse(status.stdout).jobs.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'first RUNNING',
    'second QUEUED',
    'owner RUNNING',
  ]);
  expect([logs.output, last.output]).toEqual(['step 1\nstep 2\n', 'the last host\n']);
  expect([beyond.status, beyond.output, none.output]).toEqual([
    2,
    expect.stringContaining('are 0 to 3'),
    expect.stringContaining('has no pod. It is QUEUED.'),
  ]);
});

test('a new priority leaves the job running, and the plan shows little else', async () => {
  const before = await first.runs(4);
  await writeTeam('speech', { ...SPEECH, first: { ...SPEECH.first, priority: 'high' } });
  const plan = linesOf(await apps.speech.cdktf('deploy'));

  expect([plan.length < 50, plan.at(-1)]).toEqual([
    true,
    expect.stringContaining('0 to add, 1 to change, 0 to destroy'),
  ]);
  expect(plan.join()).toContain('"low" -> "high"');
  await plane.until(async () =>
    (await plane.list('/apis/kueue.x-k8s.io/v1beta2/workloads')).some(({ spec }) => spec.priority === 1000),
  );
  expect((await first.runs(4)).map(({ metadata }) => metadata.uid)).toEqual(
    before.map(({ metadata }) => metadata.uid),
  );
});

test('while a team has jobs, neither it nor the queues can be removed, and nothing of it is lost', async () => {
  const held = () =>
    JSON.stringify(
      [...world.google.resources].filter(([path]) => /nodePools|serviceAccounts\/vision/.test(path)),
    );
  const before = held();
  await writePlatform({ speech: TEAMS.speech });
  expect(await apps.platform.fail('apply')).toContain(
    'The team vision cannot be removed, since its job owner has not ended',
  );
  await writePlatform();
  expect(await apps.platform.fail('destroy')).toMatch(/The team speech cannot be removed/);
  expect([held(), before.includes('workloadIdentityUser')]).toEqual([before, true]);
  await apps.platform.expectNoChange();
  await Promise.all([first.runs(4), owner.runs(4)]);
});

test('a higher priority preempts a lower, and every job completes without a restart', async () => {
  await writeTeam('vision', { owner: {}, urgent: { priority: 'high' } });
  await apps.vision.run('apply');
  await owner.waits();

  const following = command('logs urgent --follow', apps.vision);
  const [host] = await urgent.runs(4);
  kubelet.write(host, 'one');
  await new Promise((resolve) => setTimeout(resolve, 5000));
  kubelet.write(host, 'two');
  for (const job of [urgent, owner, first, second])
    expect(await job.finishes(4)).toBe('Completed after 0 restarts');
  expect(await following).toMatchObject({ status: 0, output: 'one\ntwo\n' });
});

test("a job on queued flex-start waits for GKE's answer to one request for all its hosts", async () => {
  await writeTeam('vision', { owner: {} }, { name: 'flex' });
  await apps.vision.run('apply');
  const requests = '/apis/autoscaling.x-k8s.io/v1beta1/namespaces/vision/provisioningrequests';
  const { metadata, spec } = await plane.until(async () => (await plane.list(requests))[0]);
  expect(spec).toMatchObject({
    provisioningClassName: 'queued-provisioning.gke.io',
    parameters: { maxRunDurationSeconds: '7200' },
    podSets: [{ count: 4 }],
  });
  expect((await command('status owner', apps.vision)).output).toMatch(
    /QUEUED[^]*waits for the nodes of flex/,
  );

  const labels = { 'autoscaling.gke.io/provisioning-request': 'resize-1' };
  for (const index of [0, 1, 2, 3])
    await plane.call('PATCH', `/api/v1/nodes/flex.${index}`, { metadata: { labels } });
  const provisioned = {
    type: 'Provisioned',
    status: 'True',
    reason: 'Provisioned',
    message: '',
    lastTransitionTime: '2030-01-01T00:00:00Z',
  };
  await plane.call('PATCH', `${requests}/${metadata.name}/status`, {
    status: { conditions: [provisioned], provisioningClassDetails: { ResizeRequestName: 'resize-1' } },
  });
  expect((await owner.runs(4))[0].spec.nodeName).toMatch(/^flex/);
});

test("a service in a team's namespace is counted by its queue, and logs prints a copy", async () => {
  const app = Object.assign(world.another(), { env: apps.speech.env });
  await world.writeTo(app, (stack) => {
    const shared = TpuCluster.fromExisting(stack, 'cluster', { name: 'shared' });
    const runOn = TpuNodePool.fromExisting(stack, 'pool', {
      cluster: shared,
      name: 'hosts',
      acceleratorType: 'v6e-4',
    });
    const { namespace, serviceAccountName } = TpuTeam.fromName(stack, 'team', 'speech');
    new TpuService(stack, 'llm', { runOn, image: IMAGE, namespace, serviceAccountName });
  });
  await app.run('apply');
  const pods = () => plane.list('/api/v1/namespaces/speech/pods?fieldSelector=status.phase%3DRunning');
  kubelet.write(await plane.until(async () => (await pods())[0]), 'serving');
  expect((await command('logs llm', app)).output).toBe('serving\n');
  await plane.until(async () => {
    const { status } = (await plane.call('GET', '/apis/kueue.x-k8s.io/v1beta2/clusterqueues/speech')).body;
    return status.flavorsUsage.find(({ name }) => name === 'hosts').resources[0].total === '4';
  });
  await app.run('destroy');
});

test("a team's destroy ends its job, a team leaves, and the platform's destroy hangs on no finalizer", async () => {
  await apps.vision.cdktf('destroy');
  expect((await owner.read()).code).toBe(404);
  await writePlatform({ speech: { ...TEAMS.speech, chips: 32 } });
  expect(await plannedActions(apps.platform)).toContain('helm_release.queues: update');
  await apps.platform.run('apply', 'plan');
  const names = async (path) => (await plane.list(path)).map(({ metadata }) => metadata.name);
  await plane.until(async () => `${await names('/apis/kueue.x-k8s.io/v1beta2/clusterqueues')}` === 'speech');

  // The jobs of speech have ended, and are still there.
  await apps.platform.cdktf('destroy');
  expect(
    (await names('/apis/apiextensions.k8s.io/v1/customresourcedefinitions')).filter((name) =>
      /kueue/.test(name),
    ),
  ).toEqual([]);
  expect(await names('/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies')).toEqual([]);
  expect(await names('/api/v1/namespaces')).toEqual(expect.arrayContaining(['speech', 'vision']));
  expect([...world.google.resources.keys()]).toEqual([]);
});
