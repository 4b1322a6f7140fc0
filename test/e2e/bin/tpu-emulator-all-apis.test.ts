import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GcsBackend } from 'cdktf';
import {
  QueuedResource,
  TpuAlerts,
  TpuApiProvider,
  TpuBucket,
  TpuIdentity,
  TpuKeeper,
  TpuNetwork,
  TpuRun,
} from 'cdktf-google-tpu';
import { ROOT } from '../../../scripts/support/root';
import { googleProvider, useProjects } from '../support/project';

const world = useProjects();
const COMMAND = join(ROOT, 'dist/cdktf-google-tpu.js');
const emulator = (args, options = {}) => world.sandbox.start(COMMAND, ['emulator', ...args], options);

test('with the printed exports a whole stack deploys, takes an edit and is destroyed to nothing', async () => {
  const { project, sandbox } = world;
  const { child, finished } = emulator(['--all-apis', '--port', '0']);
  try {
    const [first, ...exports] = (await once(child.stdout!, 'data'))[0].split('\n');
    const held = async () => (await fetch(`${/ at (http:\S+)$/.exec(first)![1]}/emulator/state`)).json();
    const pasted = `${exports.join('\n')}\nnode -p 'JSON.stringify(process.env)'`;
    const env = {
      GOOGLE_CREDENTIALS: '/real/key.json',
      GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: 'real@example.com',
    };
    project.env = JSON.parse((await sandbox.run('sh', ['-c', pasted], { env })).stdout);
    project.backend = (stack) => new GcsBackend(stack, { bucket: 'acme-state', prefix: 'research' });
    const code = sandbox.folder();
    writeFileSync(join(code, 'train.py'), 'print(1)\n');
    const write = (steps) =>
      project.writeBare((stack) => {
        googleProvider(stack, '7.33.0', { project: 'acme-research', batching: [{ sendAfter: '200ms' }] });
        new TpuApiProvider(stack, 'provider');
        const runOn = new QueuedResource(stack, 'tpu', {
          acceleratorType: 'v6e-4',
          network: new TpuNetwork(stack, 'network'),
          identity: TpuIdentity.fromEmail(stack, 'hosts', 'trainer@acme-research.iam.gserviceaccount.com'),
        });
        const bucket = new TpuBucket(stack, 'bucket', { forceDestroy: true });
        new TpuRun(stack, 'train', { runOn, bucket, code, command: ['python', 'train.py', steps] });
        const notify = { emails: ['team@example.com'] };
        new TpuKeeper(stack, 'keeper', { notify });
        new TpuAlerts(stack, 'alerts', { notify });
      });

    await write('100');
    await project.run('apply');
    const { queuedResources, otherResources } = await held();
    expect(queuedResources).toHaveLength(1);
    expect(Object.keys(otherResources).map((path) => path.split('/').at(-2))).toEqual(
      expect.arrayContaining(['b', 'networks', 'jobs', 'schedules', 'alertPolicies', 'dashboards']),
    );
    await project.expectNoChange();
    await write('200');
    expect(await project.run('apply')).toMatch(
      /google_storage_bucket_object.train\S*: Modifications complete/,
    );
    await project.run('destroy');
    expect(await held()).toEqual({ nodes: [], queuedResources: [] });
  } finally {
    child.kill();
    await finished;
  }
  expect(existsSync(project.env['CDKTF_OUTDIR'])).toBe(false);
});

test('a rehearsed cdktf deploy neither reads nor changes the real state or the real output', async () => {
  const cwd = world.sandbox.folder();
  const program = `const { App, TerraformStack } = require(${JSON.stringify(require.resolve('cdktf'))});
    const { TpuApiProvider, TpuVm } = require(${JSON.stringify(join(ROOT, 'dist'))});
    const app = new App(), stack = new TerraformStack(app, 'app');
    new TpuApiProvider(stack, 'tpu', { project: 'acme-research', zone: 'us-east5-a' });
    new TpuVm(stack, 'dev', { acceleratorType: 'v6e-4' });
    app.synth();`;
  const settings = {
    language: 'typescript',
    app: 'node main.js',
    projectId: 'test',
    sendCrashReports: false,
  };
  writeFileSync(join(cwd, 'main.js'), program);
  writeFileSync(join(cwd, 'cdktf.json'), JSON.stringify(settings));
  // Terraform fails on a state that it cannot parse. So does it on what an earlier rehearsal left, unless that is cleared.
  const [real, stale] = [
    'terraform.app.tfstate',
    'cdktf.out/rehearsal/stacks/app/terraform.tfstate.d/rehearsal',
  ];
  writeFileSync(join(cwd, real), 'real');
  mkdirSync(join(cwd, stale), { recursive: true });
  writeFileSync(join(cwd, stale, 'terraform.tfstate'), 'stale');

  const deploy = [join(ROOT, 'node_modules/.bin/cdktf'), 'deploy', '--auto-approve', '--no-color'];
  expect(await emulator(['--', ...deploy], { cwd }).finished).toMatchObject({
    status: 0,
    output: expect.stringContaining('1 added'),
  });
  expect(readFileSync(join(cwd, real), 'utf8')).toBe('real');
  expect(readdirSync(join(cwd, 'cdktf.out'))).toEqual(['rehearsal']);
});

test.each([
  [['--', 'sh', '-c', 'exit 7'], 7, 'Rehearsing against'],
  [['--', 'sh', '-c', 'kill $PPID; exec sleep 60'], 143, 'Rehearsing against'],
  [['--', 'cdktf deploy'], 1, '"cdktf deploy" is not on the PATH'],
  [['true'], 2, 'put -- before it'],
])('emulator %j ends with %d', async (args, status, words) => {
  expect(await emulator(args).finished).toMatchObject({ status, output: expect.stringContaining(words) });
});
