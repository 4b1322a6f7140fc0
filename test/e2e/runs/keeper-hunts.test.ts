/** What meets a keeper while it hunts. Whatever it is, there are never two TPUs, and no lock stays. */
import { TerraformHclModule } from 'cdktf';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import { folderWith } from '../../support/folder';
import { keeperTest, type KeeperWorld } from '../support/keeper/world';
import { RACE } from '../support/runs/world';

const [A, B] = RACE[0].zones;
const QUEUED = [`${A} WAITING_FOR_RESOURCES`, `${B} WAITING_FOR_RESOURCES`];

const request = (stack, identity) =>
  new QueuedResource(stack, 'tpu', {
    name: 'tpu',
    acceleratorType: 'v6e-4',
    identity,
    capacityOptions: RACE,
    waitUntilActive: true,
  });

function loseTpu({ emulator }: KeeperWorld) {
  [A, B].forEach((zone) => emulator.runOutOfCapacity({ zone }));
  emulator.preempt('tpu');
}

const isQueued = (world: KeeperWorld) => world.until(() => String(world.requests) === String(QUEUED));
const createTimes = ({ emulator }: KeeperWorld) =>
  emulator.queuedResources.map(({ createTime }) => createTime).sort();

keeperTest(
  'of two executions one hunts, and after its kill the next goes on with the same requests',
  async (world) => {
    const { emulator } = world;
    await world.deployTpus(request);
    await world.check();
    loseTpu(world);
    const both = await Promise.all([world.execute(), world.execute()]);
    await isQueued(world);
    const { Who } = await world.lock();
    const [hunter, other] = Who.endsWith(both[0].name) ? both : both.reverse();
    expect(await other.finished).toMatchObject({ status: 0, said: expect.stringMatching(/^locked/) });
    const queuedAt = createTimes(world);

    // Its process is gone, but only Cloud Run can say that it will not come back.
    hunter.kill();
    await hunter.finished;
    const { completionTime } = hunter.resource;
    hunter.resource.completionTime = undefined;
    expect([await world.check(), (await world.lock()).Who]).toEqual([expect.stringMatching(/^locked/), Who]);
    hunter.resource.completionTime = completionTime;

    // This one runs out of its time.
    const brief = await world.execute({ TPU_KEEPER_WORK_SECONDS: '5' });
    expect(await brief.finished).toMatchObject({
      status: 0,
      said: expect.stringMatching(/^unlocked/),
    });
    expect([createTimes(world), await world.lock()]).toEqual([queuedAt, undefined]);

    // Both zones grant while nobody watches.
    emulator.restoreCapacity({ zone: A });
    emulator.restoreCapacity({ zone: B });
    await world.until(() => world.requests.every((each) => each.endsWith('ACTIVE')));
    expect(await world.check()).toMatch(/replaced: tpu is ACTIVE/);
    expect([world.requests.length, await world.lock(), world.storage.refused]).toEqual([1, undefined, []]);
    expect(world.incidents.map((each) => each.split(':')[0])).toEqual(['granted', 'preempted', 'granted']);
    await world.project.expectNoChange();
  },
);

keeperTest(
  'a deploy that meets a hunt is told to pause it, which loses no place, and so is a destroy',
  async (world) => {
    const { project } = world;
    await world.deployTpus(request);
    loseTpu(world);
    const first = await world.execute();
    await isQueued(world);
    const queuedAt = createTimes(world);
    const advice = /Error acquiring the state lock.* Run `cdktf-google-tpu keep app --pause`/;
    expect(await project.fail('apply')).toMatch(advice);

    expect(await world.command('keep --pause')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('paused'),
    });
    expect(await world.lock()).toBeUndefined();
    expect(await first.finished).toMatchObject({
      status: 0,
      said: expect.stringMatching(/It keeps its place.$/),
    });
    expect(await world.check()).toMatch(/^paused: The keeper was paused from/);

    // The deploy goes on with the hunt, and its user gives up waiting.
    await world.writeTpus((stack, identity) => {
      request(stack, identity);
      new TpuVm(stack, 'notebook', {
        name: 'notebook',
        acceleratorType: 'v6e-4',
        zone: 'us-east1-d',
        identity,
      });
    });
    const { child, finished } = project.start('apply');
    let printed = '';
    child.stdout!.on('data', (text) => (printed += text));
    await world.until(
      () => /notebook: Creation complete/.test(printed) && /job.keeper: Modifications complete/.test(printed),
    );
    child.kill('SIGINT');
    await finished;

    world.storage.laterMs = 3_600_000;
    await world.check();
    await world.check();
    expect(world.incidents.filter((each) => each.startsWith('failed'))).toEqual([
      expect.stringMatching(/tpu is not back yet. Nothing is done about it. The keeper was paused/),
    ]);
    world.storage.laterMs = 0;

    expect((await world.command('keep --resume')).status).toBe(0);
    const second = await world.execute();
    await world.until(() => second.said.includes('Going on with its hunt'));
    // The hunt gives way to another TPU that ends, and then has both.
    world.emulator.preempt('notebook');
    await world.until(() => world.emulator.nodes[0]?.state === 'READY');
    expect(createTimes(world)).toEqual(queuedAt);

    expect(await project.fail('destroy')).toMatch(advice);
    expect((await world.command('keep --pause')).status).toBe(0);
    await world.expectDestroyToNothing();
  },
);

keeperTest(
  'a destroy finds what a killed hunt asked for, even for a run that was released and restarted',
  async (world) => {
    const { emulator, project } = world;
    await world.deploy('true', { linger: '0' }, { capacityOptions: RACE });
    await world.reaches({ phase: 'SUCCEEDED' });
    expect(await world.check()).toMatch(/released: tpu in .* is deleted/);
    await project.run('apply');
    [A, B].forEach((zone) => emulator.runOutOfCapacity({ zone }));
    await world.command('restart train');
    const hunter = await world.execute();
    await isQueued(world);
    hunter.kill();
    await hunter.finished;
    expect(world.incidents.map((each) => each.split(':')[0])).toEqual(['granted', 'done']);
    expect((await world.command('keep --pause')).stdout).toMatch(/unlocked[^]*paused/);
    expect((await world.status()).notes).toEqual([
      'The TPU has ended. The keeper, or a deploy, asks for it again.',
      expect.stringMatching(/^The keeper was paused from/),
    ]);
    await world.expectDestroyToNothing();
  },
);

keeperTest(
  "it never frees another's lock, and says once that one holds it up, or that a TPU cannot be had",
  async (world) => {
    const { emulator, storage } = world;
    // The keeper has no modules, so it takes this label from the state.
    const source = folderWith({ 'main.tf': 'output "team" { value = "speech" }' });
    await world.deployTpus((stack, identity) => {
      const team = new TerraformHclModule(stack, 'names', { source }).getString('team');
      new TpuVm(stack, 'tpu', {
        name: 'tpu',
        acceleratorType: 'v6e-4',
        spot: true,
        identity,
        labels: { team },
      });
    });
    await world.check();
    emulator.runOutOfCapacity();
    emulator.preempt('tpu');
    const ofAnotherKeeper = 'projects/my-project/locations/us-east5/jobs/keeper-2/executions/keeper-2-gone';
    for (const who of [ofAnotherKeeper, 'someone@laptop']) {
      await world.lockAs(who);
      expect([await world.check(), (await world.lock()).Who]).toEqual([
        expect.stringMatching(/^locked/),
        who,
      ]);
    }
    expect(world.incidents).toHaveLength(1);
    storage.laterMs = 3_600_000;
    await Promise.all([world.check(), world.check(), world.check()]);
    const [, id] = /force-unlock (\d+)/.exec(world.incidents[1])!;
    expect(world.incidents).toHaveLength(2);
    await world.sandbox.run('terraform', ['force-unlock', '-force', id], {
      cwd: world.project.cwd,
      env: world.project.env,
    });

    // The reply to its own lock is lost, and so is that to its note of what it has told.
    const lost = new Set();
    storage.fault = ({ method, name }) =>
      method === 'POST' && /tflock|told/.test(name) && !lost.has(name) && lost.add(name)
        ? 'lose-reply'
        : undefined;
    expect(await world.check()).toMatch(/failed: .*capacity/);
    expect(await world.check()).toMatch(/failed: .*capacity/);
    emulator.restoreCapacity();
    await world.check();
    expect(emulator.nodes).toMatchObject([{ labels: { team: 'speech' } }]);
    expect([lost.size, await world.lock(), ...world.incidents.slice(2)]).toEqual([
      2,
      undefined,
      expect.stringMatching(/^preempted: tpu in us-east5-a is PREEMPTED/),
      expect.stringMatching(/^failed: .*capacity.* The keeper goes on trying.$/),
      'granted: tpu is READY in us-east5-a.',
    ]);
  },
);
