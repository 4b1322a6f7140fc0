import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TpuFleet, TpuVm } from 'cdktf-google-tpu';
import { namesIn } from '../../support/command';
import { useHttpBackend } from '../support/http-backend';
import { A, useHunts } from '../support/hunts';
import { USUAL_ENGINES, PARENT, until, useProjects } from '../support/project';

const world = useProjects();
const addressOf = useHttpBackend();
const IMPORT_LINE = `importFrom('${PARENT}/nodes/vm')`;
const vm = (stack, props = {}, name = 'vm') =>
  new TpuVm(stack, name, { name, acceleratorType: 'v6e-4', ...props });
const onHttp = (stack) => stack.addOverride('terraform.backend', { local: undefined, http: {} });

/** Each makes the project work on the named state, from the same folder. */
const SWITCHES: Record<string, (name: string) => unknown> = {
  TF_HTTP_ADDRESS: (name) => (world.project.env = { TF_HTTP_ADDRESS: addressOf(name) }),
  '-state': (name) => {
    const flag = name === 'prod' ? '-state=prod.tfstate' : '';
    world.project.env = { TF_CLI_ARGS_apply: flag, TF_CLI_ARGS_destroy: flag };
  },
  'a workspace, with TF_WORKSPACE empty': async (name) => {
    const { project, sandbox } = world;
    project.env = { TF_WORKSPACE: '' };
    await sandbox.run(project.engine, ['workspace', 'select', '-or-create', name], { cwd: project.cwd });
  },
  // Nothing that the provider can see tells these two apart.
  'which file lies at the path': (name) => {
    const { statePath } = world.project;
    if (name === 'dev') renameSync(statePath, `${statePath}.prod`);
  },
};

describe.each(USUAL_ENGINES)('under %s', (engine) => {
  const { command } = useHunts(world, engine);

  test.each(Object.keys(SWITCHES))(
    "where two states differ by %s, dev's deploys, destroy and prune leave prod's TPUs",
    async (how) => {
      const { project, emulator } = world;
      const write = (build) =>
        project.write((stack) => [how === 'TF_HTTP_ADDRESS' && onHttp(stack), build(stack)]);
      if (how === 'TF_HTTP_ADDRESS') SWITCHES[how]('prod');
      await write((stack) => [vm(stack), vm(stack, { deletionProtection: true }, 'protected')]);
      await SWITCHES[how]('prod');
      await project.run('apply');
      const before = emulator.nodes;

      await SWITCHES[how]('dev');
      for (const acceleratorType of ['v6e-8', 'v6e-4']) {
        await write((stack) => vm(stack, { acceleratorType }));
        expect(await project.fail('apply')).toContain(IMPORT_LINE);
      }
      await project.run('destroy');
      await command('prune', '--yes');
      expect([emulator.nodes, project.calls('DELETE')]).toEqual([before, []]);
    },
  );

  test('after `state rm`, prune deletes a TPU only when it is named, and a protected one never', async () => {
    const { project, emulator, sandbox } = world;
    await project.write((stack) => [vm(stack), vm(stack, { deletionProtection: true }, 'protected')]);
    await project.run('apply');
    await sandbox.run(engine, ['state', 'rm', 'tpuapi_node.vm', 'tpuapi_node.protected'], {
      cwd: project.cwd,
    });
    await project.write(() => undefined);

    expect(await command('prune', '--yes')).toMatchObject({
      status: 3,
      stdout: expect.stringContaining(`--orphan ${A}/vm`),
    });
    expect(namesIn(emulator)).toEqual(['protected', 'vm']);
    const { stdout } = await command('prune', '--yes', '--orphan', `${A}/vm,protected`);
    expect([stdout, namesIn(emulator)]).toEqual([
      expect.stringContaining('deletionProtection'),
      ['protected'],
    ]);
  });

  test('what a deploy was killed over on another machine is kept, and the import line takes it', async () => {
    const { project, emulator } = world;
    await project.write((stack) => vm(stack));
    emulator.hold('CREATING');
    await project.signalGroup('SIGKILL', () => emulator.nodes.length === 1);
    emulator.release();
    rmSync(join(project.cwd, '.terraform'), { recursive: true });
    await project.run('init');

    expect(await project.fail('apply')).toContain(IMPORT_LINE);
    await project.write((stack) => vm(stack).importFrom(`${PARENT}/nodes/vm`));
    await project.run('apply');
    expect(project.calls('DELETE')).toEqual([]);
    await project.expectDestroyToNothing();
  });

  test('members that a killed deploy had finished, and its backend had not stored, are taken over', async () => {
    const { project, emulator } = world;
    SWITCHES.TF_HTTP_ADDRESS('prod');
    await project.write((stack) => [
      onHttp(stack),
      new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-1', size: 6 }),
    ]);
    await project.signalGroup('SIGKILL', () => emulator.nodes.length >= 4, '-parallelism=1');
    await project.run('apply');
    expect([emulator.nodes.length, project.calls('DELETE')]).toEqual([6, []]);
    await project.run('destroy');
    expect(emulator.nodes).toEqual([]);
  });

  test('a deploy that is still running is not taken for a killed one', async () => {
    const { project, emulator } = world;
    await project.write((stack) => vm(stack));
    emulator.hold('CREATING');
    const prod = project.start('apply');
    await until(() => emulator.nodes.length === 1);
    // The look-alike finds the same path free and unlocked.
    renameSync(project.statePath, `${project.statePath}.prod`);
    const dev = await project.fail('apply').finally(() => emulator.release());
    expect([dev, (await prod.finished).status]).toEqual([expect.stringContaining(IMPORT_LINE), 0]);
  });
});
