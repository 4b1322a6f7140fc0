/** A run from its deploy to its destroy: what Terraform plans, and when the TPU comes and goes. */
import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformVariable } from 'cdktf';
import { QueuedResource, TpuBucket, TpuRun, TpuVm } from 'cdktf-google-tpu';
import { binary } from '../../../scripts/support/tools';
import { googleProvider } from '../support/project';
import { runTest } from '../support/runs/world';

const TPU = 'tpuapi_queued_resource.tpu';
const SPEC = 'google_storage_bucket_object.train';
const ENDS = 'echo "host $TPU_RUN_HOST of $TPU_RUN_HOSTS has $TPU_RUN_CHECKPOINTS"; work_until end';
const vm =
  (props = {}) =>
  (stack, common) =>
    new TpuVm(stack, 'tpu', { ...common, acceleratorType: 'v6e-4', ...props });

/** Makes the last synth one of a release that has another agent. */
function asLaterRelease({ cwd, json }) {
  const agent = Object.values<any>(json.resource.google_storage_bucket_object).find(({ source }) =>
    source?.endsWith('.pyz'),
  );
  const [released, later] = [join(cwd, agent.source), (agent.source = 'tpu-runs/train/agent-later.pyz')];
  writeFileSync(join(cwd, later), Buffer.concat([Buffer.from('# later\n'), readFileSync(released)]));
  rmSync(released);
  writeFileSync(join(cwd, 'cdk.tf.json'), JSON.stringify(json));
}

for (const version of ['6.49.2', '7.33.0'])
  runTest(
    `on provider ${version} an edit keeps the TPU, the end releases it, and only a new run brings it back`,
    async (world) => {
      const { project, emulator } = world;
      world.providerVersion = version;
      await world.deploy(ENDS, { linger: '0' });
      await world.runs(1);
      utimesSync(join(world.code, 'job.sh'), 1, 1);
      await world.write(ENDS, { linger: '0' });
      await project.expectNoChange();
      const [{ createTime }] = emulator.queuedResources;

      await world.write(`beat edited; ${ENDS}`, { linger: '0' });
      const { actions } = await project.plan();
      expect([actions[SPEC], actions[TPU]]).toEqual(['update', undefined]);
      await project.run('apply', 'plan');
      await world.runs(2);
      expect(await world.keepOnce()).toEqual({ status: 0, said: '' });
      world.allow('end');
      await world.reaches({ phase: 'SUCCEEDED', attempt: 2, restarts: 0, preemptions: 0 });
      expect([world.noted('edited'), emulator.queuedResources[0].createTime]).toEqual([
        ['2/0', '2/1'],
        createTime,
      ]);
      expect((await world.status()).notes).toEqual([
        'The TPU bills until `keep` releases it, which it may now.',
      ]);

      expect(await world.keepOnce()).toEqual({
        status: 0,
        said: expect.stringMatching(/released: tpu in us-east5-a is deleted. Its run train has succeeded/),
      });
      expect([emulator.queuedResources, emulator.nodes]).toEqual([[], []]);
      await project.expectNoChange();
      expect(await world.keepOnce()).toEqual({
        status: 0,
        said: expect.stringMatching(/^left: .*not asked for again until the run changes/),
      });
      expect((await world.command('logs train --host 1')).stdout).toContain(
        'host 1 of 2 has gs://runs/tpu-runs/train/checkpoints\n',
      );

      // Neither an edit of the TPU nor one of the policy is a new run.
      await world.deploy(`beat edited; ${ENDS}`, { maxRestarts: 9, linger: '0' }, { description: 'later' });
      expect(emulator.queuedResources).toEqual([]);
      await world.deploy(ENDS, { linger: '0' }, { description: 'later' });
      await world.reaches({ phase: 'SUCCEEDED', attempt: 3, preemptions: 0 });
      expect(emulator.nodes.map(({ description }) => description)).toEqual(['later', 'later']);

      await project.expectDestroyToNothing();
      expect(await world.object('spec.json')).toBeUndefined();
      expect(world.google.find('b/runs/iam/policy')).toBeUndefined();
      const byUrl = await world.command('logs gs://runs/tpu-runs/train/checkpoints --all --json');
      expect(
        new Set(
          byUrl.stdout
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line).attempt),
        ),
      ).toEqual(new Set([1, 2, 3]));
      await world.deploy(ENDS, { linger: '0' });
      await world.reaches({ phase: 'SUCCEEDED', attempt: 4 });
    },
  );

runTest(
  'with its own bucket and account, it passes shellcheck and systemd-analyze, and an upgrade restarts nothing',
  async (world) => {
    const { project } = world;
    [world.bucketName, world.runName] = ['made-here', 'train'];
    writeFileSync(
      join(world.code, 'job.sh'),
      'echo "$FROM_VARIABLE $OF_BUCKET $LITERAL $(cat "$SHARED/own-script")"; sleep 600',
    );
    const write = () =>
      project.write((stack) => {
        googleProvider(stack, '7.33.0', world.endpoints);
        const word = new TerraformVariable(stack, 'word', { default: `it's "here"` }).stringValue;
        const startupScript = `echo "\${UNSET:-ran}" >"$SHARED/own-script" # ${word}`;
        const runOn = new QueuedResource(stack, 'tpu', { acceleratorType: 'v6e-4', startupScript });
        const bucket = new TpuBucket(stack, 'bucket', { name: 'made-here', forceDestroy: true });
        const env = {
          FROM_VARIABLE: `\${HOME}${word}`,
          OF_BUCKET: bucket.url,
          LITERAL: '${file("x")}%{if}$$',
        };
        new TpuRun(stack, 'train', {
          runOn,
          bucket,
          name: 'train',
          code: world.code,
          command: ['bash', 'job.sh'],
          env,
        });
      });
    await write();
    await project.run('apply');
    await world.until(async () => (await world.command('logs')).stdout.includes('made-here'));
    expect((await world.command('logs')).stdout).toContain(
      `\${HOME}it's "here" gs://made-here \${file("x")}%{if}$$ ran\n`,
    );

    const [host] = world.hosts;
    expect(host.node.serviceAccount.email).toMatch(/^identity-\w+@my-project/);
    await world.sandbox.run(binary('shellcheck'), ['-'], { input: host.node.metadata['startup-script'] });
    expect((await world.sandbox.run('systemd-analyze', ['verify', host.unitFile])).output).toBe('');

    await write();
    asLaterRelease(project);
    await project.expectNoChange();
    await project.expectDestroyToNothing();
    expect([...world.google.resources.keys()]).toEqual([]);
  },
);

runTest("a new run id brings that release's agent, and the hosts become it", async (world) => {
  await world.deploy('work_until end');
  await world.runs(1);
  await world.write('beat edited; work_until end');
  asLaterRelease(world.project);
  await world.project.run('apply');
  await world.runs(2);
  for (const { root } of world.hosts)
    expect(readFileSync(join(root, 'var/lib/tpu-run/agent.pyz'), 'latin1')).toMatch(/^# later/);
  await world.reaches({ phase: 'RUNNING', attempt: 2, restarts: 0, preemptions: 0 });
});

runTest(
  'keep brings a preempted TPU back while edits of the run wait for a deploy, and applies none of them',
  async (world) => {
    await world.deploy('work_until end', {}, { spot: true });
    await world.runs(1);
    await world.write('beat undeployed', { secrets: { TOKEN: 'hf-token' } }, { spot: true });
    world.emulator.preempt('tpu');
    await world.until(() => world.hosts.length === 0);
    expect(await world.status()).toMatchObject({
      phase: 'WAITING',
      notes: [expect.stringContaining('asks for it again')],
    });
    expect(await world.keepOnce()).toEqual({
      status: 0,
      said: expect.stringMatching(/replaced: [^]*A deploy would update it/),
    });
    await world.runs(2);
    expect([await world.status(), world.noted('undeployed')]).toMatchObject([
      { phase: 'RUNNING', restarts: 0, preemptions: 1 },
      [],
    ]);
  },
);

runTest(
  'a release reads the spec again at the last moment, and a TPU that went all the same is brought back',
  async (world) => {
    const { storage, emulator } = world;
    await world.deploy('true', { linger: '0' });
    await world.reaches({ phase: 'SUCCEEDED' });
    world.boots = () => false;
    world.hosts.forEach((host) => host.halt());
    const spec = await world.object('spec.json');
    // The deploy's upload lands between keep's first look and its last.
    let looks = 0;
    storage.fault = async ({ name, host }) => {
      if (!host && name.endsWith('spec.json') && ++looks === 2)
        await storage.write('runs', name, JSON.stringify({ ...spec, runId: 'newer' }));
      return undefined;
    };
    expect((await world.keepOnce()).said).toMatch(/^finished: [^\n]*$/);
    expect([looks > 1, emulator.queuedResources.length]).toEqual([true, 1]);

    emulator.remove('tpu');
    expect((await world.keepOnce()).said).toContain('replaced: tpu is ACTIVE');
  },
);

runTest('a TPU lingers, and whenDone KEEP and a bucket that cannot be read both keep it', async (world) => {
  const { emulator, storage, project } = world;
  await world.deploy('exit 1', { maxRestarts: 0 }, vm());
  await world.reaches({ phase: 'FAILED' });
  expect(await world.keepOnce()).toEqual({
    status: 0,
    said: 'finished: Its run train has failed. The TPU is released after its linger.',
  });

  await world.deploy('exit 1', { maxRestarts: 0, whenDone: 'keep' }, vm());
  storage.laterMs = 3_600_000;
  expect(await world.keepOnce()).toEqual({
    status: 0,
    said: 'finished: Its run train has failed. The TPU is kept, and bills.',
  });

  await world.deploy('exit 1', { maxRestarts: 0 }, vm());
  storage.fault = ({ host, name }) => (!host && name.endsWith('control.json') ? 403 : undefined);
  expect(await world.command('keep --once')).toMatchObject({
    status: 1,
    output: expect.stringContaining('needs roles/storage.objectViewer'),
  });
  expect(emulator.nodes).toHaveLength(1);
  emulator.preempt('tpu');
  expect(await project.fail('plan')).toContain("only its run's folder can tell whether it is needed again");

  storage.fault = () => undefined;
  await project.expectNoChange();
  expect((await world.keepOnce()).said).toContain('released');
  expect([emulator.nodes, world.noted('start')]).toEqual([[], ['1/0']]);
  await world.command('restart train');
  expect((await project.plan()).actions).toEqual({ 'tpuapi_node.tpu': 'delete then create' });
});

runTest('adding a run replaces a request, and the plan says why', async (world) => {
  await world.deploy('', null as any);
  await world.write('true');
  const { actions, text } = await world.project.plan();
  expect(actions[TPU]).toBe('delete then create');
  expect(text).toMatch(/Changing its startupScript, TpuRun takes a new TPU.*editing those keeps the TPU/);
});

runTest('a TpuVm that exists is kept when a run is added, renamed and removed', async (world) => {
  await world.deploy('', null as any, vm());
  const [{ createTime }] = world.emulator.nodes;
  expect(await world.deploy('work_until never', {}, vm())).toContain(
    'ssh tpu --worker all -- sudo google_metadata_script_runner startup',
  );
  world.storage.laterMs = 7_200_000;
  expect(await world.keepOnce()).toEqual({
    status: 3,
    said: expect.stringMatching(/No host has written.*The TPU is kept/),
  });
  world.hosts[0].runStartupScript();
  await world.runs(1, 1);

  world.runName = 'second';
  await world.deploy('touch "$SHARED/second"; sleep 600', {}, vm());
  await world.until(() => existsSync(join(world.shared, 'second')));
  // The same deploy takes the grant away, so the hosts may never read that the spec has gone.
  world.storage.fault = ({ host }) => (host ? 403 : undefined);
  expect(world.hosts[0].jobPids).not.toEqual([]);
  await world.deploy('', null as any, vm());
  await world.until(() => world.hosts[0].jobPids.length === 0);
  expect(world.emulator.nodes.map((node) => node.createTime)).toEqual([createTime]);
});
