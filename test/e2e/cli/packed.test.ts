/** The command as a user has it: from the packed tarball, outside the checkout, in a project that `init` wrote. */
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { binary } from '../../../scripts/support/tools';
import { byApi, commandOn, namesIn } from '../../support/command';
import { HAND_MADE, makeByHand } from '../support/hand-made-tpus';
import { useKeep } from '../support/keep';
import { blocksOf, README_START, runBlock } from '../support/manual';
import { outside, packInto } from '../support/pack';
import { until, useProjects } from '../support/project';
import { offlinePackages } from '../support/runs/world';

const world = useProjects();
const work = mkdtempSync(join(tmpdir(), 'packed-'));
const [bare, first, cwd] = ['bare', 'first', 'research'].map((name) => join(work, name));
const bin = (name, folder = cwd) => join(folder, 'node_modules/.bin', name);
/** From an install that has no cdktf. */
const command = commandOn(world, () => bin('cdktf-google-tpu', bare));
const startKeep = useKeep(command);

const [LS, PRUNE, KEEP] = blocksOf('docs/command.md', 'sh');

beforeAll(async () => {
  const tarball = join(work, (await packInto(work)).filename);
  [bare, first].forEach((folder) => mkdirSync(folder));
  writeFileSync(join(bare, 'package.json'), '{}');
  await outside(bare, 'npm', 'install', '--legacy-peer-deps', '--no-audit', tarball);
  const settings = [`PACKAGE=${tarball}`, 'npm_config_yes=true', 'npm_config_prefer_offline=true'];
  await outside(first, 'env', ...settings, 'bash', '-ec', README_START.typescript.slice(0, -1).join('\n'));
  await world.sandbox.run(bin('cdktf-google-tpu', bare), ['init', cwd, '--project', 'my-project']);
  // Both templates have the same packages.
  symlinkSync(join(first, 'node_modules'), join(cwd, 'node_modules'));
});

const inProject = (name, ...args) =>
  world.sandbox.run(bin(name), args, { cwd, env: { TPUAPI_ENDPOINT: world.emulator.endpoint } });

/** Synthesizes one stack with this body, to a folder of its own, and returns a way to run Terraform there. */
async function synthesize(name, body, imports = '') {
  const program = `import { App, TerraformStack } from 'cdktf';
    import { QueuedResource, TpuApiProvider, TpuVm } from 'cdktf-google-tpu';
    ${imports}
    const app = new App({ outdir: 'other.out' });
    const stack = new TerraformStack(app, '${name}');
    new TpuApiProvider(stack, 'tpu', { project: 'my-project', zone: 'us-east5-a' });
    ${body}
    app.synth();`;
  writeFileSync(join(cwd, 'other.ts'), program);
  await inProject('tsx', 'other.ts');
  const folder = join(cwd, 'other.out/stacks', name);
  const options = { cwd: folder, env: { TPUAPI_ENDPOINT: world.emulator.endpoint } };
  const run = (...args) => world.sandbox.run(binary('terraform'), [...args, '-no-color'], options);
  await run('init');
  return { folder, run, start: (...args) => world.sandbox.start(binary('terraform'), args, options) };
}

test("init's project passes its own test and deploys, and keep and prune find its stack", async () => {
  const { emulator, sandbox } = world;
  expect(existsSync(join(bare, 'node_modules/cdktf'))).toBe(false);
  expect((await sandbox.run('npm', ['test'], { cwd, env: { CI: '' } })).output).toMatch(
    /1 passed[^]*1 written/,
  );
  expect(await runBlock(sandbox, blocksOf('docs/testing.md', 'sh')[0], { cwd })).toMatch(
    /Quota limit[^]*left nothing behind:[^]*"nodes": ?\[\]/,
  );
  const options = { cwd, env: { TPUAPI_ENDPOINT: emulator.endpoint } };
  const printed = await runBlock(sandbox, KEEP + LS + PRUNE, options);
  expect(printed).toMatch(/ssh = gcloud .* \\\n(.* \\\n)*.*--worker=0\n[^]*Running: 1 TPU/);
  expect(printed).not.toContain('Warning');
  rmSync(join(cwd, 'cdktf.out/stacks/research/.terraform/providers'), { recursive: true });
  await sandbox.run(binary('terraform'), ['-chdir=cdktf.out/stacks/research', 'init'], { cwd });
  expect(emulator.nodes).toMatchObject([{ acceleratorType: 'v6e-1', schedulingConfig: { spot: true } }]);

  emulator.preempt(namesIn(emulator)[0]);
  expect((await command.json('prune', { cwd })).tpus).toMatchObject([
    { verdict: 'ended', why: expect.stringContaining('stack research') },
  ]);
  expect(await command.run('keep --once', { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /Z replaced +tpuapi_queued_resource.dev: dev-\w+ is ACTIVE in us-east5-a.\n$/,
    ),
  });
});

test('forty TPUs that gcloud made are listed, and what adopt prints compiles and imports them unchanged', async () => {
  const { emulator } = world;
  await makeByHand(world);
  const { stdout: listed } = await command.run('ls');
  const rows = [...listed.matchAll(/^(tpu-\d+) +(\S+)/gm)].map(([, name, zone]) => `${name} ${zone}`);
  expect(rows.sort()).toEqual(HAND_MADE.map(({ name, zone }) => `${name} ${zone}`).sort());
  expect(listed).toMatch(/Running: 36 TPUs, 614 chips.*\nEnded: +4 TPUs/);

  const before = [emulator.queuedResources, emulator.nodes];
  const options = { cwd, env: { TPUAPI_ENDPOINT: emulator.endpoint } };
  await runBlock(world.sandbox, blocksOf('docs/adopting.md', 'sh')[0], options);
  expect(readFileSync(join(cwd, 'adopted.ts'), 'utf8')).not.toContain('Left out');
  const { run } = await synthesize('adopted', 'adopt(stack);', "import { adopt } from './adopted';");
  expect(readFileSync(join(cwd, 'tsconfig.json'), 'utf8')).toContain('"strict": true');
  await inProject('tsc');
  rmSync(join(cwd, 'adopted.ts'));

  expect((await run('apply', '-auto-approve')).output).toMatch(
    /40 imported, 0 added, \d+ changed, 0 destroyed/,
  );
  expect((await run('plan', '-detailed-exitcode')).output).toContain('No changes');
  expect([emulator.queuedResources, emulator.nodes]).toEqual(before);
});

test('keep recovers three preemptions in a row, one in another zone, and never applies a pending edit', async () => {
  const { emulator } = world;
  const code = (team) => `
    new QueuedResource(stack, 'training', { name: 'training', acceleratorType: 'v6e-16', sliceCount: 2, waitUntilActive: true,
      capacityOptions: [{ spot: true, zones: ['us-east5-a', 'us-east1-d'], waitFor: '1s' }] });
    new TpuVm(stack, 'notebook', { name: 'notebook', acceleratorType: 'v6e-1', labels: { team: '${team}' } });`;
  await (await synthesize('kept', code('ml'))).run('apply', '-auto-approve');
  const { folder, run } = await synthesize('kept', code('infra'));

  const keep = startKeep([folder]);
  const grants = new Set([emulator.queuedResources[0].createTime]);
  const zones: string[] = [];
  for (const round of [1, 2, 3]) {
    emulator[round === 2 ? 'runOutOfCapacity' : 'restoreCapacity']({ zone: 'us-east5-a' });
    emulator.preempt('training');
    await keep.logs('replaced', round);
    expect(emulator.queuedResources).toMatchObject([{ state: { state: 'ACTIVE' } }]);
    grants.add(emulator.queuedResources[0].createTime);
    zones.push(emulator.queuedResources[0].name.split('/')[3]);
  }
  expect([(await keep.stop()).status, grants.size, zones]).toEqual([
    0,
    4,
    ['us-east5-a', 'us-east1-d', 'us-east5-a'],
  ]);
  expect(keep.events('ended')).toHaveLength(3);
  expect(keep.events('left')[0]).toMatchObject({
    address: 'tpuapi_node.notebook',
    message: expect.stringContaining('would update'),
  });
  expect(emulator.calls.filter(({ method }) => method === 'PATCH')).toEqual([]);
  expect((await run('plan')).output).toMatch(/"ml" -> "infra"[^]*0 to add, 1 to change, 0 to destroy/);
});

test('after SIGKILL in a create, prune finds that orphan and nothing else', async () => {
  const { emulator } = world;
  const request = (name) =>
    `new QueuedResource(stack, '${name}', { name: '${name}', acceleratorType: 'v6e-4', waitUntilActive: true });`;
  await byApi(world).addRequest('by-hand');
  await (await synthesize('neighbour', request('neighbours'))).run('apply', '-auto-approve');
  await (await synthesize('killed', request('tracked'))).run('apply', '-auto-approve');
  const { folder, start } = await synthesize('killed', request('tracked') + request('lost'));
  emulator.hold('PROVISIONING');
  const { child, finished } = start('apply', '-auto-approve');
  await until(() => emulator.nodes.length === 4);
  expect(await command.run(`prune ${folder} --yes`)).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/lost .*\n.*Stack killed is being deployed[^]*Nothing to delete/),
  });

  child.kill('SIGKILL');
  await finished;
  expect((await command.json(`prune ${folder}`)).tpus).toMatchObject([{ name: 'lost', verdict: 'orphan' }]);
  const prune = command.start(`prune ${folder}`, { input: 'y\n' });
  await until(() => prune.soFar.stderr.includes('lost is PROVISIONING'));
  emulator.release();
  expect([(await prune.finished).status, namesIn(emulator)]).toEqual([
    0,
    ['by-hand', 'neighbours', 'tracked'],
  ]);
});

test.each([
  [['tpu-emulator'], ['tpu-smoke-test']],
  [
    ['cdktf-google-tpu', 'emulator'],
    ['cdktf-google-tpu', 'smoke-test'],
  ],
])(
  '%j and %j take the released flags',
  async ([emulator, ...emulatorArgs], [smokeTest, ...smokeTestArgs]) => {
    const flags =
      '--port 0 --step-ms=5 --page-size 1 --latency-ms 1 --creates-per-minute 9 --refuses-deletes-over-http --echoes-multislice-params';
    const served = commandOn(world, () => bin(emulator, bare)).start([...emulatorArgs, ...flags.split(' ')]);
    await until(() => served.soFar.stdout.includes('TPUAPI_ENDPOINT'));
    const own = '--project my-project --zone us-east5-a --accelerator-type v6e-1 --wait 5m --yes';
    const { status, stdout } = await commandOn(world, () => bin(smokeTest)).run(
      [...smokeTestArgs, ...own.split(' ')],
      {
        env: { TPUAPI_ENDPOINT: /http:\S+/.exec(served.soFar.stdout)![0] },
      },
    );
    served.child.kill();
    await served.finished;
    expect([status, stdout, world.emulator.calls]).toEqual([
      0,
      expect.stringMatching(/v6e-1 .* us-east5-a[^]*billed 2.70[^]*Passed/),
      [],
    ]);
  },
);

test('without cdktf, smoke-test says what it needs', async () => {
  expect(await command.run('smoke-test --project my-project')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('It needs cdktf.'),
  });
});

test("by the README, the run's rehearsal passes, and fails once the trainer no longer restores", async () => {
  const { sandbox } = world;
  const { UV_OVERRIDE, ...env } = offlinePackages(sandbox.folder());
  const options = { cwd: first, env };
  expect(await runBlock(sandbox, README_START.typescript.at(-1), options)).toMatch(
    /resumed after step \d+[^]*finished on 2 hosts[^]*train-\w+ resumes. It read what it had saved, and ran to its end/,
  );
  expect(existsSync(join(first, 'cdktf.out'))).toBe(false);

  const trainer = join(first, 'src/train.py');
  writeFileSync(trainer, readFileSync(trainer, 'utf8').replace('checkpoints.latest_step() or 0', '0'));
  expect(await command.run('rehearse train --hosts 1 -- python train.py --steps 60', options)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('does not resume. It started over'),
  });
});

test('a mistake through cdktf synth takes under 15 lines', async () => {
  const main = join(first, 'main.ts');
  writeFileSync(main, readFileSync(main, 'utf8').replace('python:', 'pyton:'));
  const { status, output } = await world.sandbox.start(bin('cdktf'), ['synth'], { cwd: first }).finished;
  expect([status, output]).toEqual([
    1,
    expect.stringMatching(/main.ts:\d+: \[UNKNOWN_PROP\].*Did you mean python/),
  ]);
  expect(output.trim().split('\n').length).toBeLessThan(15);
});
