import { DataGoogleClientConfig } from '@cdktf/provider-google/lib/data-google-client-config';
import { DataResource, TerraformVariable } from 'cdktf';
import { QueuedResource, TpuApiProvider, TpuFleet, TpuVm } from 'cdktf-google-tpu';
import { Construct } from 'constructs';
import { byApi, commandOn, namesIn } from '../../support/command';
import { useKeep } from '../support/keep';
import { googleProvider, until, useProjects } from '../support/project';

const world = useProjects();
const startKeep = useKeep(commandOn(world));
const vm = (stack, name, props = {}) => new TpuVm(stack, name, { name, acceleratorType: 'v6e-4', ...props });
const request = (stack, name, props = {}) =>
  new QueuedResource(stack, name, { name, acceleratorType: 'v6e-4', waitUntilActive: true, ...props });
const keeping = (...flags) =>
  startKeep([world.project.cwd, ...flags], { env: { TERRAFORM_BINARY_NAME: world.project.engine } });
const states = () =>
  Object.fromEntries(world.emulator.nodes.map(({ name, state }) => [name.split('/').pop(), state]));
const polls = () =>
  world.emulator.calls.filter(({ method, url }) => method === 'GET' && /\/nodes(\?|$)/.test(url)).length;

test('--once restores what ended or vanished as it was deployed, applies no edit, and leaves what is meant to stay ended', async () => {
  const { project, emulator } = world;
  await byApi(world).addNode('imported');
  await until(() => states().imported === 'READY');
  emulator.preempt('imported');
  const write = (version) =>
    project.write((stack) => {
      const description = new TerraformVariable(stack, 'note', {}).stringValue;
      new TpuFleet(stack, 'fleet', { name: 'fleet', acceleratorType: 'v6e-4', size: 3, description });
      vm(stack, 'edited', { labels: { version } });
      vm(stack, 'dependent', { dependsOn: [new DataResource(stack, 'data', { input: { version } })] });
      vm(stack, 'job', { replaceWhenEnded: false });
      vm(stack, 'once', { runOnce: true });
      vm(stack, 'sick');
      vm(stack, 'imported').importFrom('imported');
      vm(stack, version === '1' ? 'removed' : 'added');
    });
  await write('1');
  await project.run('apply', '-var=note=a b');
  await write('2');
  ['fleet-0', 'edited', 'dependent', 'once', 'removed'].forEach((name) => emulator.preempt(name));
  ['fleet-2', 'job'].forEach((name) => emulator.remove(name));
  emulator.sicken('sick');

  const keep = keeping('--once', '--var', 'note=a b');
  const { status } = await keep.finished;
  const said = (name) =>
    keep.events(name).map(({ address, message }) => `${address.replace('tpuapi_node.', '')}: ${message}`);
  expect(said('left').sort()).toEqual(
    [
      /^added: A deploy would create it/,
      /^edited: A deploy would update it/,
      /^imported: .* imported as ended/,
      /^job: A deploy would/,
      /^job: job no longer exists.* replaceWhenEnded: false/,
      /^once: .* runOnce/,
      /^removed: A deploy would delete it/,
      /^terraform_data.data: A deploy would update it/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect([status, said('sick').length]).toEqual([0, 1]);
  const back = ['fleet-0', 'fleet-1', 'fleet-2', 'sick', 'edited', 'dependent', 'removed'];
  expect(states()).toEqual({
    ...Object.fromEntries(back.map((name) => [name, 'READY'])),
    ...Object.fromEntries(['once', 'imported'].map((name) => [name, 'PREEMPTED'])),
  });
  expect(emulator.nodes.find(({ name }) => name.endsWith('/edited'))!.labels.version).toBe('1');
});

test('under OpenTofu, a TPU that cannot be had is tried again by a later run, but not after a destroy', async () => {
  const project = (world.project = world.another('tofu'));
  const { emulator } = world;
  await project.write((stack) => vm(stack, 'vm'));
  await project.run('apply');
  const failToRecover = async (end) => {
    emulator.runOutOfCapacity();
    emulator[end]('vm');
    const keep = keeping('--once');
    expect([(await keep.finished).status, keep.events('failed')]).toMatchObject([
      1,
      [{ message: expect.stringMatching(/no more capacity/) }],
    ]);
    emulator.restoreCapacity();
  };
  await failToRecover('remove');
  expect([(await keeping('--once').finished).status, states()]).toEqual([0, { vm: 'READY' }]);

  await failToRecover('preempt');
  await project.expectDestroyToNothing();
  expect([(await keeping('--once').finished).status, states()]).toEqual([0, {}]);
});

test('a long hunt gives way to another TPU, keeps its place through that and a signal, and is finished by the next run', async () => {
  const { project, emulator } = world;
  await project.write((stack) => [request(stack, 'slow', { zone: 'us-east1-d' }), vm(stack, 'quick')]);
  await project.run('apply');
  emulator.runOutOfCapacity({ zone: 'us-east1-d' });
  emulator.preempt('slow');
  const keep = keeping();
  await until(() => keep.soFar.stderr.includes('WAITING_FOR_RESOURCES'));
  const [{ createTime }] = emulator.queuedResources;
  emulator.preempt('quick');
  await keep.logs('replacing', 3);
  await until(() => states().quick === 'READY');
  keep.child.kill('SIGINT');
  expect((await keep.stop('SIGINT')).status).toBe(3);
  expect(keep.events().slice(-2)).toMatchObject([{ event: 'unfinished' }, { event: 'stopped' }]);

  emulator.restoreCapacity();
  expect((await keeping('--once').finished).status).toBe(0);
  expect(emulator.queuedResources).toMatchObject([{ createTime, state: { state: 'ACTIVE' } }]);
  expect(project.instances.map(({ attributes }) => attributes.pending)).toEqual([false, false]);
  await project.expectNoChange();
});

test("it waits for a deploy's lock, does not go on with that deploy's hunt, and replaces a dependency before its dependent", async () => {
  const { project, emulator } = world;
  const pair = (stack) => vm(stack, 'client', { dependsOn: [vm(stack, 'server')] });
  await project.write(pair);
  await project.run('apply');
  await project.write((stack) => [pair(stack), request(stack, 'theirs')]);
  emulator.hold('WAITING_FOR_RESOURCES');
  const deploy = project.start('apply');
  await until(() => namesIn(emulator).includes('theirs'));
  ['client', 'server'].forEach((name) => emulator.preempt(name));

  const keep = keeping();
  await keep.logs('locked');
  emulator.hold('CREATING');
  deploy.child.kill('SIGINT');
  // Between its delete and the end of its create, the state does not have the server. Some polls fall in that time.
  await until(() => states().server === 'CREATING');
  const before = polls();
  await until(() => polls() >= before + 3);
  emulator.release();
  await keep.logs('replaced', 2);
  await keep.stop();
  expect(keep.events('replacing').map(({ address }) => address)).toEqual([
    'tpuapi_node.server',
    'tpuapi_node.client',
  ]);
  expect([keep.events('locked').length, keep.soFar.stdout]).toEqual([
    1,
    expect.stringContaining('A deploy left theirs unfinished'),
  ]);
});

test('a TPU that must not be destroyed is left with the cause, fails the run, and does not hold back another', async () => {
  const { project, emulator } = world;
  await project.write((stack) => [
    vm(stack, 'held', { lifecycle: { preventDestroy: true } }),
    vm(stack, 'protected', { deletionProtection: true }),
    vm(stack, 'free'),
  ]);
  await project.run('apply');
  ['held', 'protected', 'free'].forEach((name) => emulator.preempt(name));
  const keep = keeping('--once');
  expect([(await keep.finished).status, states()]).toEqual([
    3,
    { held: 'PREEMPTED', protected: 'PREEMPTED', free: 'READY' },
  ]);
  expect(keep.events('left').slice(0, 2)).toMatchObject([
    { address: 'tpuapi_node.held', message: expect.stringContaining('preventDestroy') },
    { address: 'tpuapi_node.protected', message: expect.stringContaining('deletionProtection') },
  ]);
});

test('a signal that comes between the delete and the create does not cost the TPU its entry in state', async () => {
  const { project, emulator } = world;
  await project.write((stack) => vm(stack, 'vm'));
  await project.run('apply');
  emulator.hold('DELETING');
  emulator.preempt('vm');
  const keep = keeping();
  await until(() => states().vm === 'DELETING');
  keep.child.kill('SIGTERM');
  await keep.logs('stopping');
  emulator.release();
  emulator.hold('CREATING');
  expect([(await keep.finished).status, project.instances]).toMatchObject([
    3,
    [{ attributes: { pending: true } }],
  ]);
});

test("it restores with the provider's deployed zone and labels, beside other providers' resources and a relative state path", async () => {
  const { project, emulator } = world;
  const write = (zone, team, build) =>
    project.writeBare((stack) => {
      stack.addOverride('terraform.backend.local.path', '../../terraform.tfstate');
      googleProvider(stack, '7.33.0', { zone, defaultLabels: { team } });
      const provider = googleProvider(new Construct(stack, 'other'), '7.33.0', { alias: 'other' });
      new DataGoogleClientConfig(stack, 'login', { provider });
      new TpuApiProvider(stack, 'tpu', { endpoint: emulator.endpoint });
      build(stack);
    });
  await write('us-east5-a', 'ml', (stack) => vm(stack, 'vm', { capacityOptions: [{ spot: true }] }));
  await project.run('apply');
  await write('us-east1-d', 'infra', (stack) => vm(stack, 'renamed'));
  emulator.preempt('vm');
  expect(await keeping('--once', '--var', 'dropped=1').finished).toMatchObject({ status: 0 });
  expect(emulator.nodes).toMatchObject([
    { name: expect.stringMatching(/us-east5-a.nodes.vm$/), state: 'READY', labels: { team: 'ml' } },
  ]);
  expect(project.instances).toContainEqual(
    expect.objectContaining({
      attributes: expect.objectContaining({ create_time: emulator.nodes[0].createTime }),
    }),
  );
});
