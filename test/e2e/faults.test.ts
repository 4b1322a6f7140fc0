import { KINDS } from './support/kinds';
import { until, useProjects } from './support/project';

const world = useProjects();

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

  test('that fails and cannot be cleaned up stays in state for the next destroy', async () => {
    const { project, emulator } = world;
    await project.write(add);
    emulator.inject({ kind: 'FAIL_OPERATION', times: 2 });
    expect(await project.fail('apply')).toContain('What is left of it stays in state');
    expect([held().length, project.instances.length]).toEqual([1, 1]);
    await project.expectDestroyToNothing();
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
    for (const on of ['get', 'operation', 'list'] as const)
      emulator.inject({ kind: 'ERROR', on, status: 500 });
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

  test('says what to do about a disabled API, a missing permission and exhausted quota', async () => {
    const { project, emulator } = world;
    await project.write(add);
    for (const [kind, advice] of [
      ['API_DISABLED', 'gcloud services enable tpu.googleapis.com --project=my-project'],
      ['PERMISSION_DENIED', 'needs roles/tpu.admin on project my-project'],
      ['QUOTA_EXHAUSTED', 'iam-admin/quotas?project=my-project'],
    ] as const) {
      emulator.inject({ kind, on: 'create' });
      expect(await project.fail('apply')).toContain(advice);
    }
    expect([project.calls('POST').length, project.instances]).toEqual([3, []]);
  });
});

test('a delete during PROVISIONING waits until it is allowed', async () => {
  const { project, emulator } = world;
  emulator.hold('PROVISIONING');
  await project.write((stack) => KINDS[0].add(stack, { waitUntilActive: false }));
  await project.run('apply');
  const destroying = project.expectDestroyToNothing();
  await until(() => project.calls('DELETE').length >= 2);
  expect(emulator.queuedResources).toMatchObject([{ state: { state: 'PROVISIONING' } }]);
  emulator.release();
  await destroying;
});

test('a request that expires in the queue fails the deploy and is deleted', async () => {
  const { project, emulator } = world;
  emulator.hold('WAITING_FOR_RESOURCES');
  await project.write((stack) => KINDS[0].add(stack, { queueingPolicy: { validUntilDuration: '1s' } }));
  expect(await project.fail('apply')).toContain('tpu is FAILED. The request expired');
  expect([emulator.queuedResources, project.instances]).toEqual([[], []]);
});
