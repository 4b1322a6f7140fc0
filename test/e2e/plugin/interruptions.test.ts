import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { DataResource } from 'cdktf';
import { KINDS } from '../support/kinds';
import { PARENT, until, unwrapped, useProjects } from '../support/project';

const world = useProjects();

const childrenOf = (pid) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([child, parent]) => (parent === String(pid) ? [child] : []));
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

describe.each(KINDS)('$kind', ({ add, address, collection, slowState }) => {
  const held = () => world.emulator[collection];
  const withDependent = (props) => (stack) =>
    new DataResource(stack, 'dependent', { dependsOn: [add(stack, props)] });

  async function startAndSignal(signal) {
    const before = held()[0]?.createTime;
    const { child, finished } = world.project.start('apply');
    await until(() => held().length > 0 && held()[0].createTime !== before);
    const providers = childrenOf(child.pid);
    child.kill(signal);
    return { providers, ...(await finished) };
  }

  async function expectToGoOnWaiting() {
    const { project, emulator } = world;
    expect(project.instances).toEqual([expect.objectContaining({ address })]);
    expect(project.instances[0].status).toBeUndefined();
    await project.write(withDependent({}));
    expect((await project.plan()).actions).toEqual({
      [address]: 'update',
      'terraform_data.dependent': 'create',
    });
    const polls = project.calls('GET').length;
    const applying = project.run('apply');
    await until(() => project.calls('GET').length > polls + 3);
    emulator.release();
    await applying;
    expect([project.calls('POST').length, project.calls('DELETE').length, project.instances.length]).toEqual([
      1, 0, 2,
    ]);
    expect(emulator.nodes).toMatchObject([{ state: 'READY' }]);
    await project.expectNoChange();
  }

  test('keeps its place when the wait runs out of time, and holds its dependents back', async () => {
    world.emulator.hold(slowState);
    await world.project.write(withDependent({ timeouts: { create: '1s', update: '1s' } }));
    expect(await world.project.fail('apply')).toMatch(
      /tpu is still \w+ .*The timeout of 1s ran out.*It is kept: deploy again/,
    );
    expect(await world.project.fail('apply')).toContain(`tpu is still ${slowState}`);
    await expectToGoOnWaiting();
  });

  test('keeps its place when the wait is interrupted', async () => {
    world.emulator.hold(slowState);
    await world.project.write(withDependent({}));
    const { status, output } = await startAndSignal('SIGINT');
    expect([status, unwrapped(output)]).toEqual([1, expect.stringContaining('Terraform was interrupted')]);
    await expectToGoOnWaiting();
  });

  test('whose create lands after Ctrl-C is in state, and a destroy waits for it', async () => {
    const { project, emulator } = world;
    await project.write(add);
    emulator.inject({ kind: 'LAND_LATE', on: 'create', delayMs: 4000 });
    emulator.inject({ kind: 'ERROR', on: 'create', status: 504, times: 99 });
    await project.interrupt(() => project.calls('POST').length > 0);
    expect(project.instances).toHaveLength(1);
    await project.expectDestroyToNothing();
    expect(project.calls('DELETE')).not.toEqual([]);
  });

  test('whose create was interrupted is destroyed from another folder with the same state', async () => {
    const { project, emulator } = world;
    const elsewhere = world.another();
    await Promise.all([project.write(add), elsewhere.write(add)]);
    emulator.hold('CREATING');
    await project.interrupt(() => held().length > 0);
    emulator.release();
    copyFileSync(project.statePath, elsewhere.statePath);
    await elsewhere.expectDestroyToNothing();
  });

  test.each(['its timeout', 'Ctrl-C'])(
    'whose create is never answered stops at %s, and stays in state',
    async (how) => {
      const { project, emulator } = world;
      await project.write((stack) => add(stack, { timeouts: { create: how === 'Ctrl-C' ? '1h' : '2s' } }));
      emulator.inject({ kind: 'HANG_AFTER_EFFECT', on: 'create' });
      const said = await (how === 'Ctrl-C'
        ? project.interrupt(() => held().length > 0)
        : project.fail('apply'));
      expect(said).toContain(how === 'Ctrl-C' ? 'Terraform was interrupted' : 'The timeout of 2s ran out');
      expect(emulator.calls.at(-1)!.method).toBe('POST');
      await project.run('apply');
      expect([project.calls('POST').length, held().length]).toEqual([1, 1]);
      await project.expectDestroyToNothing();
    },
  );

  test('is picked up after SIGKILL in the middle of its create, which no provider process outlives', async () => {
    const { project, emulator } = world;
    emulator.hold(slowState);
    await project.write(add);
    const { providers } = await startAndSignal('SIGKILL');
    expect(providers).toHaveLength(1);
    await until(() => !isRunning(providers[0]));
    expect(project.instances).toEqual([]);

    emulator.release();
    await project.run('apply');
    expect(project.calls('POST')).toHaveLength(1);
    expect(project.instances).toMatchObject([{ attributes: { create_time: held()[0].createTime } }]);
    await project.expectDestroyToNothing();
  });

  test('that a killed deploy left, and Google then granted, is not given back for an edit', async () => {
    const { project, emulator } = world;
    emulator.hold(slowState);
    await project.write(add);
    await startAndSignal('SIGKILL');
    emulator.release();
    await project.write((stack) => add(stack, {}, { acceleratorType: 'v6e-8' }));
    expect(await project.fail('apply')).toContain('The plan showed no delete, so it is left alone');
    expect(emulator.nodes).toMatchObject([{ acceleratorType: 'v6e-4', state: 'READY' }]);
  });

  test('of the same name and settings, from another copy of the same program, is neither adopted nor deleted', async () => {
    const [mine, theirs] = [world.project, world.another()];
    await Promise.all([mine.write(add), theirs.write(add)]);
    await mine.run('apply');
    world.emulator.remove('tpu');
    await theirs.run('apply');
    const before = held();

    await mine.run('destroy', '-refresh=false');
    expect(await mine.fail('apply')).toContain(`tpu.importFrom('${PARENT}/${collection}/tpu');`);
    await mine.run('destroy');
    expect([held(), mine.calls('DELETE')]).toEqual([before, []]);
  });
});

test('a request that is still queued after a timeout can be destroyed', async () => {
  world.emulator.hold('WAITING_FOR_RESOURCES');
  await world.project.write((stack) => KINDS[0].add(stack, { timeouts: { create: '1s' } }));
  await world.project.fail('apply');
  await world.project.expectDestroyToNothing();
});
