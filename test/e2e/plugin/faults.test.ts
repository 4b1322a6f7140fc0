import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformOutput } from 'cdktf';
import { TpuVm } from 'cdktf-google-tpu';
import { KINDS } from '../support/kinds';
import { until, useProjects } from '../support/project';

const world = useProjects();
const [request, vm] = KINDS;

describe.each(KINDS)('$kind', ({ add, collection }) => {
  const held = () => world.emulator[collection];

  test("whose operation fails gives Google's message and leaves no orphan", async () => {
    const { project, emulator } = world;
    await project.write(add);
    emulator.inject({
      kind: 'FAIL_OPERATION',
      on: 'create',
      message: 'There is no more capacity in the zone "us-east5-a".',
    });
    expect(await project.fail('apply')).toMatch(
      /There is no more capacity in the zone "us-east5-a"\. Try later, or in another zone/,
    );
    expect([emulator.queuedResources, emulator.nodes, project.instances]).toEqual([[], [], []]);
  });

  test('whose delete fails stays in state', async () => {
    const { project, emulator } = world;
    await project.write(add);
    await project.run('apply');
    emulator.inject({ kind: 'FAIL_OPERATION', on: 'delete', message: 'It is stuck.' });
    expect(await project.fail('destroy')).toContain('It is stuck.');
    emulator.inject({ kind: 'ERROR', on: 'delete', status: 400, message: 'It is in use.' });
    expect(await project.fail('destroy')).toContain('It is in use.');
    expect([held().length, project.instances.length]).toEqual([1, 1]);
    await project.expectDestroyToNothing();
  });

  test('is created once and deleted through 429, 5xx, dropped connections and lost replies', async () => {
    const { project, emulator } = world;
    await project.write(add);
    for (const on of ['create', 'delete'] as const) {
      emulator.inject({
        kind: 'ERROR',
        on,
        status: 429,
        message: 'Quota exceeded for quota metric "Requests per minute".',
      });
      emulator.inject({ kind: 'DROP', on });
      emulator.inject({ kind: 'LOSE_REPLY', on });
    }
    for (const on of ['get', 'operation'] as const) emulator.inject({ kind: 'ERROR', on, status: 500 });
    await project.run('apply');
    expect(project.calls('POST')).toHaveLength(4);
    expect([held().length, emulator.nodes.length, project.instances.length]).toEqual([1, 1, 1]);
    await project.expectDestroyToNothing();
  });

  test('is not taken for gone when a read is refused', async () => {
    const { project, emulator } = world;
    await project.write(add, { maxRetries: 1 });
    await project.run('apply');
    for (const status of [403, 503]) {
      emulator.inject({ kind: 'ERROR', on: 'get', status, times: 99 });
      expect(await project.fail('apply')).toContain(`HTTP ${status}`);
      expect(await project.fail('destroy', '-refresh=false')).toContain(`HTTP ${status}`);
      emulator.clearFaults();
    }
    expect([project.calls('POST').length, project.instances.length]).toEqual([1, 1]);
  });

  test('is not taken for gone when a read gets 200 and no TPU', async () => {
    const { project, emulator } = world;
    await project.write((stack) => add(stack, { deletionProtection: true }), { maxRetries: 0 });
    await project.run('apply');
    for (const body of [{}, { error: { code: 404, status: 'NOT_FOUND', message: 'No route.' } }]) {
      emulator.inject({ kind: 'WRONG_BODY', on: 'get', body, times: 99 });
      expect(await project.fail('apply')).toContain("The answer was not the API's");
      expect(await project.fail('destroy')).toContain('has deletionProtection');
      emulator.clearFaults();
    }
    expect([held().length, project.instances.length]).toEqual([1, 1]);
  });

  test('says what to do about a disabled API, a missing permission and exhausted quota', async () => {
    const { project, emulator } = world;
    await project.write(add);
    for (const [kind, advice] of [
      ['API_DISABLED', 'gcloud services enable tpu.googleapis.com --project=my-project'],
      ['PERMISSION_DENIED', 'needs roles/tpu.admin on project my-project'],
      ['LOCATION_POLICY_VIOLATED', 'An organization policy forbids the zone, and no role changes that'],
      ['QUOTA_EXHAUSTED', 'iam-admin/quotas?project=my-project'],
    ] as const) {
      emulator.inject({ kind, on: 'create' });
      expect(await project.fail('apply')).toContain(advice);
    }
    expect([project.calls('POST').length, project.instances]).toEqual([4, []]);
  });
});

test('a request that fails and cannot be cleaned up stays in state for the next destroy', async () => {
  const { project, emulator } = world;
  await project.write(request.add);
  emulator.inject({ kind: 'FAIL_OPERATION', times: 2 });
  expect(await project.fail('apply')).toContain('What is left of it stays in state');
  expect([emulator.queuedResources.length, project.instances.length]).toEqual([1, 1]);
  await project.expectDestroyToNothing();
});

describe.each([
  ['in its operation', {}],
  ['over HTTP', { refusesDeletesOverHttp: true }],
])('when Google refuses a delete %s', (_, options) => {
  beforeEach(() => world.restart(options));

  async function releaseAfterRefusal(finishing) {
    const { project, emulator } = world;
    await Promise.race([finishing, until(() => project.calls('DELETE').length >= 2)]);
    emulator.release();
    await finishing;
  }

  test('a destroy that begins in PROVISIONING waits, and leaves nothing', async () => {
    const { project, emulator } = world;
    emulator.hold('PROVISIONING');
    await project.write((stack) => request.add(stack, { waitUntilActive: false }));
    await project.run('apply');
    await releaseAfterRefusal(project.expectDestroyToNothing());
  });

  test('a deploy that begins in SUSPENDING waits, and replaces the request', async () => {
    const { project, emulator } = world;
    await project.write(request.add);
    await project.run('apply');
    emulator.hold('SUSPENDING');
    emulator.preempt('tpu');
    await releaseAfterRefusal(project.run('apply'));
    expect(emulator.queuedResources).toMatchObject([{ state: { state: 'ACTIVE' } }]);
  });
});

test('a request that fails in PROVISIONING gives its reason, which is known only after SUSPENDING', async () => {
  await world.restart({ stepMs: 500 });
  const { project, emulator } = world;
  await project.write(request.add);
  emulator.inject({ kind: 'FAIL_PROVISIONING', message: "Quota 'IN_USE_ADDRESSES' exceeded. [EID: 0x1f]" });
  const said = await project.fail('apply');
  expect(said).toMatch(/IN_USE_ADDRESSES' exceeded\. .*enableExternalIps/);
  expect(said).not.toMatch(/preempted|EID/);
  expect([emulator.queuedResources, project.instances]).toEqual([[], []]);
});

test('a node that finds no capacity says so, and leaves nothing', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity({ capacityType: 'reserved' });
  await project.write((stack) => vm.add(stack, { schedulingConfig: { reserved: true } }));
  expect(await project.fail('apply')).toMatch(/Insufficient reserved capacity.*The reservation is full/);
  expect([emulator.nodes, project.instances]).toEqual([[], []]);
});

test('a sick slice under an ACTIVE request shows in health and warns at plan, which stays empty', async () => {
  const { project, emulator } = world;
  await project.write((stack) => {
    const nodeSpecs = [{ multisliceParams: { nodeCount: 2 }, node: { acceleratorType: 'v6e-4' } }];
    const health = [
      request.add(stack, { nodeSpecs }).health,
      new TpuVm(stack, 'vm', nodeSpecs[0].node).health,
    ];
    new TerraformOutput(stack, 'health', { value: health });
  });
  await project.run('apply');
  expect(project.output('health')).toEqual(['HEALTHY', 'HEALTHY']);
  for (const how of ['UNHEALTHY_MAINTENANCE', 'PREEMPTED', 'UNKNOWN']) {
    emulator.heal('tpu-1');
    emulator.sicken('tpu-1', how);
    const { actions, text, json } = await project.plan();
    expect([actions, json.output_changes.health.after]).toEqual([{}, [how, 'HEALTHY']]);
    expect(text).toMatch(new RegExp(`Warning: tpu is not healthy.*tpu-1 is ${how}`));
  }
});

test('a wait says what it waits for', async () => {
  const { project, emulator } = world;
  const progress = join(project.folder, 'progress');
  project.env = { TPUAPI_PROGRESS: progress };
  emulator.hold('WAITING_FOR_RESOURCES');
  await project.write((stack) => request.add(stack, { spot: true }));
  const applying = project.run('apply');
  const line = /tpu: WAITING_FOR_RESOURCES in us-east5-a \(Spot\).*queue/;
  await until(() => existsSync(progress) && line.test(readFileSync(progress, 'utf8')));
  emulator.release();
  await applying;
  expect(readFileSync(progress, 'utf8')).toMatch(line);
});

test('a request that expires in the queue fails the deploy and is deleted', async () => {
  const { project, emulator } = world;
  emulator.hold('WAITING_FOR_RESOURCES');
  await project.write((stack) => request.add(stack, { queueingPolicy: { validUntilDuration: '1s' } }));
  expect(await project.fail('apply')).toContain('tpu is FAILED. The request expired');
  expect([emulator.queuedResources, project.instances]).toEqual([[], []]);
});
