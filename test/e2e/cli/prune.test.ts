import { readFileSync } from 'node:fs';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import { commandOn, namesIn } from '../../support/command';
import { USUAL_ENGINES, until, useProjects } from '../support/project';

const world = useProjects();
const command = commandOn(world);
const request = (stack, name, props = {}) =>
  new QueuedResource(stack, name, { name, acceleratorType: 'v6e-4', waitUntilActive: true, ...props });

/** The stack's own endpoint and project are used, so the environment has neither. */
const prune = (flags: string[], options = {}) =>
  command.start(['prune', world.project.cwd, ...flags], {
    env: { TPUAPI_ENDPOINT: '', GOOGLE_PROJECT: '', TERRAFORM_BINARY_NAME: world.project.engine },
    ...options,
  });

async function killDeployOnceThereAre(count) {
  const { child, finished } = world.project.start('apply');
  await until(() => namesIn(world.emulator).length === count);
  child.kill('SIGKILL');
  await finished;
}

test.each(USUAL_ENGINES)(
  'an orphan that a deploy of %s takes over between the list and the yes is left',
  async (engine) => {
    const project = (world.project = world.another(engine));
    const { emulator } = world;
    await project.write((stack) => request(stack, 'tpu'));
    emulator.hold('WAITING_FOR_RESOURCES');
    await killDeployOnceThereAre(1);
    const during = prune([], { input: null });
    await until(() => during.soFar.stderr.includes('Delete 1 TPU, 1 of which has not ended?'));
    const later = prune([], { input: null });
    await until(() => later.soFar.stderr.includes('[y/N]'));

    const deploy = project.start('apply');
    await new Promise((resolve) =>
      deploy.child.stdout!.on('data', (text) => /Creating/.test(text) && resolve(text)),
    );
    during.child.stdin.end('y\n');
    expect(await during.finished).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/Left tpu .* is being deployed/),
    });
    emulator.release();
    expect((await deploy.finished).status).toBe(0);
    later.child.stdin.end('y\n');
    expect([(await later.finished).status, project.calls('DELETE')]).toEqual([3, []]);
  },
);

test('it deletes the orphan of a renamed construct and an ended request, and leaves what is abandoned or must stay ended', async () => {
  const { project, emulator } = world;
  const tracked = (stack) => [request(stack, 'job', { replaceWhenEnded: false }), request(stack, 'spot')];
  await project.write((stack) => [
    tracked(stack),
    request(stack, 'abandoned').addOverride('deletion_policy', 'ABANDON'),
  ]);
  await project.run('apply');
  await project.write(tracked);
  await project.run('apply');
  await project.write((stack) => [
    tracked(stack),
    new TpuVm(stack, 'before', { name: 'lost', acceleratorType: 'v6e-4' }),
  ]);
  emulator.hold('CREATING');
  await killDeployOnceThereAre(4);
  await project.write((stack) => [tracked(stack), new TpuVm(stack, 'after', { acceleratorType: 'v6e-4' })]);
  ['job', 'spot'].forEach((name) => emulator.preempt(name));
  await until(() => emulator.queuedResources.every(({ state }) => state.state !== 'SUSPENDING'));
  const state = readFileSync(project.statePath, 'utf8');

  const impatient = await prune(['--yes', '--wait', '100ms']).finished;
  expect(impatient).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('Left lost in us-east5-a. It is still CREATING.'),
  });
  emulator.release();
  expect([(await prune(['--yes']).finished).status, namesIn(emulator)]).toEqual([0, ['abandoned', 'job']]);
  expect(readFileSync(project.statePath, 'utf8')).toBe(state);
});

test.each(USUAL_ENGINES)(
  'under %s, neither orphans that stay PROVISIONING nor a delete that never ends holds up the others',
  async (engine) => {
    const project = (world.project = world.another(engine));
    const { emulator } = world;
    const zoneOf = (index) => (index < 20 ? 'europe-west4-a' : index < 24 ? 'us-east5-a' : 'us-east5-b');
    await project.write((stack) => {
      for (let index = 0; index < 25; index++) request(stack, `tpu-${index}`, { zone: zoneOf(index) });
    });
    [0, 20, 24].forEach((index) => emulator.hold('PROVISIONING', zoneOf(index)));
    await project.signalGroup('SIGKILL', () => emulator.nodes.length === 25, '-parallelism=25');
    emulator.release('us-east5-b');
    emulator.hold('DELETING', 'us-east5-b');
    emulator.inject({ kind: 'LOSE_REPLY', on: 'delete', name: 'tpu-20' });

    const pruning = prune(['--yes', '--json', '--wait', '10s']);
    await until(() => project.calls('DELETE').length > 0);
    emulator.release('us-east5-a');
    await until(() => pruning.child.exitCode !== null).finally(() => pruning.child.kill());
    const { status, stdout } = await pruning.finished;
    const named = (wanted) =>
      JSON.parse(stdout).tpus.flatMap(({ name, result }) => (result === wanted ? name : []));
    expect([status, named('deleted'), named('left').length]).toEqual([
      3,
      ['tpu-20', 'tpu-21', 'tpu-22', 'tpu-23'],
      21,
    ]);
  },
);
