/** What the agents do about crashes, notices, lost hosts and a bucket that fails. The job is a shell script. */
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signal } from '../support/runs/host';
import { RACE, runTest } from '../support/runs/world';

const ON_HOST_1 = '[ "$TPU_RUN_HOST" != 1 ] ||';
const AT_FIRST = '[ "$TPU_RUN_ATTEMPT" != 1 ] ||';
const SAVES_AND_EXITS = `trap 'beat saved; exit 0' TERM; work_until end`;

runTest(
  "a crash restarts all hosts, and past maxRestarts the run fails with the first host's own error",
  async (world) => {
    // Host 0 dies of host 1's crash, as JAX's processes do.
    const script = `trap '' TERM
    ${ON_HOST_1} { sleep 0.5; printf 'loss is \\033[1mNaN\\n'; touch "$SHARED/$TPU_RUN_ATTEMPT"; exit 7; }
    work_until "$TPU_RUN_ATTEMPT"; sleep 0.2; echo 'a peer has gone'; kill -ABRT $$`;
    await world.deploy(script, { maxRestarts: 2 });
    await world.reaches({ phase: 'FAILED' });
    expect(world.noted('start')).toEqual(['1/0', '1/1', '2/0', '2/1', '3/0', '3/1']);
    const { stdout } = await world.command('status train');
    expect(stdout).toMatch(
      /^train FAILED since \S+\n {2}TPU +tpu is ACTIVE in us-east5-a \(on demand\)\n {2}Attempt +3, on 2 hosts\n {2}Restarts +2 of 2, and 0 preemptions\n {2}Cost +0\.\d\d chip hours, 0\.\d\d USD/,
    );
    expect(stdout).toMatch(
      /Attempt 3 failed first on host 1. The job exited with status 7.\n +loss is.*NaN\n {2}The rest: cdktf-google-tpu logs train --host 1 --attempt 3/,
    );
    expect((await world.command('logs train --host 1 --attempt 3')).stdout).toBe(
      '[tpu-run] Attempt 3 starts.\nloss is NaN\n[tpu-run] The job exited with status 7.\n',
    );

    await world.deploy('work_until end', { maxRestarts: 2 });
    await world.reaches({ phase: 'RUNNING', attempt: 4, restarts: 0, failure: null });
  },
);

runTest(
  'an edit is prepared while the old job runs, which then gets its grace, and nothing of it is left',
  async (world) => {
    const old = `setsid bash -c "trap '' TERM; while :; do echo $TPU_RUN_ATTEMPT 0 >>'$SHARED/ledger'; sleep 0.1; done" &
    bash -c 'trap "sleep 0.5; touch $SHARED/saved-$TPU_RUN_HOST; exit" TERM; while :; do sleep 0.1; done'`;
    await world.deploy(old, { stopGrace: '3s' });
    await world.runs(1);
    await world.deploy('work_until end', {
      stopGrace: '3s',
      setup: 'until [ -e "$SHARED/built" ]; do sleep 0.1; done',
    });
    await world.reaches({ phase: 'PREPARING', waitsFor: 'Host 0: running setup.' });
    expect(existsSync(join(world.shared, 'saved-0'))).toBe(false);
    world.allow('built');
    await world.runs(2);
    expect([0, 1].map((host) => existsSync(join(world.shared, `saved-${host}`)))).toEqual([true, true]);
    await world.pass(10);
  },
);

runTest('an exit of 0 after a notice is no success, and counts against nothing', async (world) => {
  await world.deploy(SAVES_AND_EXITS, { maxRestarts: 0 }, { spot: true });
  await world.runs(1);
  world.hosts.forEach((host) => (host.preempted = 'TRUE'));
  await world.reaches({ phase: 'PREPARING', waitsFor: 'Host 0: it is being preempted.' });
  expect(world.noted('saved')).toEqual(['1/0', '1/1']);
  world.emulator.preempt('tpu');
  world.allow('end');
  await world.keepOnce();
  await world.reaches({ phase: 'SUCCEEDED', attempt: 3, restarts: 0, preemptions: 1 });
});

runTest('neither is an exit of any status shortly before a host is lost', async (world) => {
  await world.deploy('work_until "$TPU_RUN_ATTEMPT"; [ "$TPU_RUN_ATTEMPT" != 1 ]', { maxRestarts: 0 });
  await world.runs(1);
  world.hosts[1].halt();
  world.allow('1');
  await world.reaches({ phase: 'STOPPING', cause: 'interruption', waitsFor: 'Host 1 has gone silent.' });
  await world.hosts[1].boot();
  await world.runs(2);
  world.allow('2');
  await world.reaches({ phase: 'SETTLING' });
  await world.hosts[1].reboot();
  world.allow('3');
  await world.reaches({ phase: 'SUCCEEDED', attempt: 3, restarts: 0 });
});

runTest("Autocheckpoint's signal bypasses the agent, and the host goes minutes later", async (world) => {
  await world.deploy(SAVES_AND_EXITS, {}, { autocheckpointEnabled: true });
  await world.runs(1);
  for (const host of world.hosts) signal(host.jobPids, 'SIGTERM');
  await world.reaches({ phase: 'SETTLING' });
  await world.pass(200);
  await world.hosts[0].reboot();
  await world.runs(2);
});

runTest(
  'with requireDoneFile an exit of 0 is not enough, and announced maintenance stops no job',
  async (world) => {
    await world.deploy(`${AT_FIRST} exit 0; work_until end; ${ON_HOST_1} touch "$TPU_RUN_DONE_FILE"`, {
      requireDoneFile: true,
    });
    await world.runs(2);
    expect((await world.status()).failure.message).toContain('no host created TPU_RUN_DONE_FILE');
    world.hosts[1].maintenance = 'TERMINATE_ON_HOST_MAINTENANCE';
    await world.pass(30);
    await world.reaches({ phase: 'RUNNING', attempt: 2 });
    world.allow('end');
    await world.reaches({ attempt: 3, waitsFor: 'Host 1: Google has announced maintenance.' });
    world.hosts[1].maintenance = 'NONE';
    await world.reaches({ phase: 'SUCCEEDED', attempt: 3, restarts: 1 });
  },
);

runTest(
  'a job that hangs and ignores SIGTERM is ended by silenceLimit, though one quiet host is not',
  async (world) => {
    const script = `trap '' TERM; ${ON_HOST_1} sleep 600; until [ -e "$SHARED/hang" ]; do echo step; sleep 0.1; done; sleep 600`;
    await world.deploy(script, { silenceLimit: '2s', maxRestarts: 0 });
    await world.runs(1);
    await world.pass(80);
    expect(await world.object('control.json')).toMatchObject({ phase: 'RUNNING' });
    world.allow('hang');
    expect((await world.reaches({ phase: 'FAILED' })).failure.message).toContain('silenceLimit');
    expect(world.hosts.flatMap((host) => host.jobPids)).toEqual([]);
  },
);

runTest(
  'no host starts before the last has booted, and the TPU may come before its spec and its grant',
  async (world) => {
    let isGranted = false;
    world.storage.fault = ({ host }) => (host && !isGranted ? 403 : undefined);
    world.boots = ({ place }) => place.number !== 5;
    await world.deploy('beat "of-$TPU_RUN_HOSTS"', {}, { acceleratorType: 'v6e-16' });
    await world.until(() => world.hosts[0].journal.includes("Waiting for the run's bucket: HTTP Error 403"));
    isGranted = true;
    await world.reaches({ waitsFor: 'Host 5 has not reported yet.' });
    await world.pass(100);
    expect([world.ledger, (await world.status()).notes]).toEqual([[], ['Host 5 has not reported yet.']]);
    await world.hosts[5].boot();
    await world.reaches({ phase: 'SUCCEEDED' });
    expect(world.noted('of-8')).toEqual([0, 1, 2, 3, 4, 5, 6, 7].map((host) => `1/${host}`));
  },
  0.1,
);

runTest(
  'hosts stop the job when their leader is silent, and keep replaces the TPU after 20 minutes',
  async (world) => {
    const { storage, emulator } = world;
    await world.deploy(SAVES_AND_EXITS);
    await world.runs(1);
    world.hosts[0].halt();
    await world.until(() => world.noted('saved').length > 0);
    storage.laterMs = 19 * 60_000;
    expect([(await world.status()).notes, await world.keepOnce()]).toEqual([
      ['Host 0 has written nothing for 19 minutes.'],
      { status: 0, said: '' },
    ]);
    await world.deploy(SAVES_AND_EXITS, {}, { allowReplacement: false });
    storage.laterMs = 21 * 60_000;
    expect(await world.keepOnce()).toEqual({
      status: 3,
      said: expect.stringContaining('kept, because it has allowReplacement: false'),
    });
    await world.deploy(SAVES_AND_EXITS);
    storage.fault = () => void (emulator.nodes.length === 0 && (storage.laterMs = 0));
    expect((await world.keepOnce()).said).toMatch(/deleted, to be replaced[^]*replaced: /);
    await world.reaches({ phase: 'RUNNING', attempt: 2, restarts: 0 });
  },
);

runTest(
  "a stale lock is removed, another's process is waited for, and a device that stays busy has the TPU replaced",
  async (world) => {
    world.boots = () => false;
    await world.deploy('work_until end');
    await world.until(() => world.hosts.length === 2);
    const [first, second] = world.hosts;
    await first.boot();
    await first.startup;
    const lock = join(first.root, 'tmp/libtpu_lockfile');
    writeFileSync(lock, '');
    await second.boot();
    const device = openSync(join(second.root, 'dev/accel0'), 'w');
    const holder = spawn('sleep', ['600'], { stdio: [device] });
    closeSync(device);
    try {
      await world.command('restart train');
      await world.reaches({
        phase: 'PREPARING',
        isStuck: true,
        waitsFor: `Host 1: process ${holder.pid} (sleep) has the TPU.`,
      });
      expect([existsSync(lock), holder.exitCode]).toEqual([false, null]);
      world.boots = () => true;
      expect((await world.keepOnce()).said).toMatch(/to be replaced. Host 1: process[^]*replaced: /);
      await world.reaches({ phase: 'RUNNING', restarts: 0, preemptions: 1 });
    } finally {
      holder.kill();
    }
  },
  0.02,
);

runTest(
  'while the bucket does not answer the job runs on, its output is held, and nobody is judged',
  async (world) => {
    const { storage } = world;
    await world.deploy(
      'n=0; until [ -e "$SHARED/end" ]; do echo "line $((n++))"; beat; sleep 0.1; done; echo "last $n"',
    );
    await world.runs(1);
    for (const fault of [() => 'drop', ({ method }) => (method === 'POST' ? 503 : undefined)]) {
      storage.fault = fault as any;
      await world.pass(220);
    }
    storage.fault = () => undefined;
    const follow = world.start('logs --follow');
    await world.pass(70);
    world.allow('end');
    const lines = (await follow.finished).stdout.trim().split('\n').slice(1, -1);
    const count = lines.length - 1;
    expect(lines).toEqual([...Array.from({ length: count }, (_, index) => `line ${index}`), `last ${count}`]);
    await world.reaches({ phase: 'SUCCEEDED', attempt: 1 });
  },
);

runTest(
  "of a race's two TPUs only one runs the job, and it stops before the other may take over",
  async (world) => {
    await world.deploy(`trap '' TERM; work_until end`, { stopGrace: '5m' }, { capacityOptions: RACE });
    await world.runs(1);
    const holders = world.hosts;
    const [held, other] =
      holders[0].zone === 'us-east5-a' ? ['us-east5-a', 'us-east5-b'] : ['us-east5-b', 'us-east5-a'];
    holders.forEach(({ node, place }) =>
      world.addHost({ ...node, name: node.name.replace(held, other) }, place),
    );
    await world.pass(220);
    expect([world.noted('start'), (await world.object('control.json')).holder.tpu]).toEqual([
      ['1/0', '1/1'],
      `my-project/${held}/tpu`,
    ]);

    world.storage.fault = ({ host }) => (host?.startsWith(held) ? 'drop' : undefined);
    await world.runs(2);
    expect(holders.flatMap((host) => host.jobPids)).toEqual([]);
    world.storage.fault = () => undefined;
    await world.pass(60);
    world.allow('end');
    await world.reaches({ phase: 'SUCCEEDED', attempt: 2, holder: ({ tpu }) => tpu.includes(other) });
  },
);

runTest('stop ends the job and keeps the TPU, and restart starts it again', async (world) => {
  await world.deploy(SAVES_AND_EXITS, { linger: '0' });
  await world.runs(1);
  expect(JSON.parse((await world.command('stop train --json')).stdout)).toMatchObject({
    action: 'stop',
    isOrdered: true,
  });
  await world.until(() => world.noted('saved').length === 2);
  expect([await world.keepOnce(), (await world.status()).phase]).toEqual([
    { status: 0, said: 'finished: Its run train has stopped. The TPU is kept, and bills.' },
    'STOPPED',
  ]);
  await world.command(['restart', ' Train ']);
  await world.runs(2);
  world.allow('end');
  await world.reaches({ phase: 'SUCCEEDED' });
  expect((await world.command('stop train')).stdout).toBe('train has ended already, as SUCCEEDED.\n');
});
