import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from '../../scripts/support/root';
import { binary, binDirectory } from '../../scripts/support/tools';
import { ENGINES, until, useProjects } from './support/project';

const world = useProjects();
const node = (script, args, options = {}) =>
  world.sandbox.start(process.execPath, [join(ROOT, script), ...args], options);

describe('npm start', () => {
  function start(...programs) {
    const folder = world.sandbox.folder();
    for (const program of [process.execPath, '/bin/sh', ...programs])
      symlinkSync(program, join(folder, program.split('/').pop()));
    return node('node_modules/tsx/dist/cli.mjs', ['scripts/demo.ts'], { cwd: ROOT, env: { PATH: folder } })
      .finished;
  }

  test.each(ENGINES)(
    'deploys the multislice example with cdktf and %s, prints its workers and destroys it',
    async (engine) => {
      const { status, output } = await start(binary(engine));
      expect(output).toMatch(
        /4 slices ran on the emulator, with 16 workers: 10.128.0.2 .*\nAfter the destroy it holds 0 requests and 0 nodes/,
      );
      expect(status).toBe(0);
    },
  );

  test('without either still synthesizes, and says how to get one', async () => {
    const { status, output } = await start();
    expect(output).toContain('put terraform or tofu on PATH');
    expect([status, existsSync(join(ROOT, 'cdktf.out/stacks/multislice/cdk.tf.json'))]).toEqual([0, true]);
  });
});

test('cdktf synth works at the root, and with --hcl fails with the reason', async () => {
  const synth = (...flags) =>
    node('node_modules/cdktf-cli/bundle/bin/cdktf', ['synth', '--output', world.sandbox.folder(), ...flags], {
      cwd: ROOT,
    }).finished;
  const plain = await synth();
  expect(plain).toMatchObject({ status: 0, output: expect.stringMatching(/stacks: .*multislice/) });
  expect(plain.output).toContain('--skip-provider-lock');
  expect(await synth('--hcl')).toMatchObject({
    status: 1,
    output: expect.stringContaining('[HCL_UNSUPPORTED]'),
  });
});

test('tpu-emulator serves until it is stopped, and refuses a bad flag', async () => {
  const { child, finished } = node('dist/tpu-emulator.js', ['--port', '0']);
  const endpoint = /http:\S+/.exec((await once(child.stdout!, 'data'))[0])![0];
  const state = await (await fetch(`${endpoint}/emulator/state`)).json();
  child.kill();
  await finished;
  expect(state).toEqual({ nodes: [], queuedResources: [] });
  expect(await node('dist/tpu-emulator.js', ['--port', 'http']).finished).toMatchObject({
    status: 1,
    output: expect.stringContaining('--port is "http"'),
  });
});

describe('tpu-smoke-test', () => {
  const start = (input) => {
    const env = {
      TPUAPI_ENDPOINT: world.emulator.endpoint,
      PATH: binDirectory('terraform') + delimiter + process.env.PATH,
    };
    return node('dist/tpu-smoke-test.js', ['--project', 'my-project'], { input, env });
  };

  test.each(['', 'n\n'])('states the cost, and creates nothing on the answer %j', async (answer) => {
    expect(await start(answer).finished).toMatchObject({
      status: 1,
      output: expect.stringMatching(/billed 1\.20 USD an hour[^]*Nothing was created/),
    });
    expect(world.emulator.calls).toEqual([]);
  });

  test('brings the smallest TPU up and destroys it', async () => {
    expect(await start(' Yes\r\n').finished).toMatchObject({
      status: 0,
      output: expect.stringContaining('Passed'),
    });
    expect(world.project.calls('POST')).toMatchObject([
      { body: { tpu: { nodeSpec: [{ node: { acceleratorType: 'v5litepod-1' } }] } } },
    ]);
    expect(world.emulator.queuedResources).toEqual([]);
  });

  test('cleans up when it is interrupted, even twice', async () => {
    const { emulator, project } = world;
    emulator.hold('WAITING_FOR_RESOURCES');
    emulator.hold('DELETING');
    const { child, finished } = start('y\n');
    await until(() => emulator.queuedResources.length > 0);
    child.kill('SIGINT');
    await until(() => project.calls('DELETE').length > 0);
    child.kill('SIGINT');
    emulator.release();
    expect(await finished).toMatchObject({
      status: 1,
      output: expect.stringContaining('Nothing is left running'),
    });
    expect(emulator.queuedResources).toEqual([]);
  });

  test('gives the command that finishes a clean-up that failed', async () => {
    world.emulator.inject({ kind: 'PERMISSION_DENIED', on: 'delete' });
    expect(await start('y\n').finished).toMatchObject({
      status: 1,
      output: expect.stringMatching(
        /may still be billing[^]*queued-resources delete smoke-test-\w+ .*--force/,
      ),
    });
  });
});
