import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformStack } from 'cdktf';
import { Sandbox } from '../../../scripts/support/sandbox';
import { commandOn } from '../../support/command';
import { synthesize, useProject } from '../../support/doctor';
import { addRequest, addVm, newStack } from '../../support/stack';

const world: any = useProject();
const command = commandOn(world);
let cwd;
beforeAll(async () => {
  world.sandbox = await Sandbox.open();
  cwd = synthesize((app) => {
    addVm(newStack({}, new TerraformStack(app, 'dev')));
    addRequest(newStack({}, new TerraformStack(app, 'training')), { spot: true });
  });
});
afterAll(() => world.sandbox.close());

const doctor = (flags = '', env = {}) =>
  command.run(`doctor ${flags}`, { cwd, env: { ...world.env, ...env } });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((path) => [
    path,
    statSync(join(folder, String(path))).mtimeMs,
  ]);
const TOOLS = `tools: Node ${process.versions.node}; Terraform 1.15.5`;

test('a healthy project gets a line for each check and exit code 0, and nothing is written', async () => {
  world.google.alreadyHas({
    'projects/my-project/quotas/tpu-v6e': { buckets: [{ zone: 'us-east5-a', limit: 512 }] },
  });
  const before = [cwd, world.sandbox.home].map(filesIn);
  const { status, stdout, stderr } = await doctor('--stack dev');
  expect(stdout.split('\n')).toEqual([
    'Stack dev',
    `  ok  ${TOOLS}`,
    '  ok  login: accepted',
    '  ok  project: my-project',
    '  ok  apis: compute, tpu',
    '  ok  permissions: 3 of 3 granted',
    '  ok  types: v6e-4 in us-east5-a',
    '  ok  quota: 4 on-demand v6e cores in us-east5-a, of 512 free',
    '',
    'Nothing found would stop the deploy. Only a deploy shows whether Google has the capacity.',
    '',
  ]);
  expect([status, stderr, [cwd, world.sandbox.home].map(filesIn)]).toEqual([0, '', before]);
  expect(world.google.changes).toEqual(['POST my-project:testIamPermissions']);
  expect([...new Set(world.emulator.calls.map(({ method }) => method))]).toEqual(['GET']);
});

test('a missing login is said once for all stacks, and the rest in one line', async () => {
  const { status, stdout } = await doctor('', {
    GOOGLE_OAUTH_ACCESS_TOKEN: '',
    METADATA_SERVER_DETECTION: 'none',
  });
  expect(stdout.split('\n')).toEqual([
    'Every stack',
    `  ok              ${TOOLS}`,
    '  could not tell  apis, permissions, types, quota: Not without a login.',
    '  STOPS           login: Could not log in to Google: Could not load the default credentials.',
    '                    gcloud auth application-default login',
    '',
    '1 thing would stop the deploy.',
    '',
  ]);
  expect(status).toBe(1);
});

test('a token that Google refuses stops the deploy', async () => {
  world.emulator.inject({
    kind: 'ERROR',
    status: 401,
    message: 'Request had invalid authentication credentials.',
    times: 99,
  });
  expect(await doctor()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/STOPS +login: Request had invalid .*\n +Renew the access token/),
  });
});

test('--json has the findings of each stack, and a fault of one is exit code 1', async () => {
  world.emulator.stopOffering({ acceleratorType: 'v6e-16' });
  const { status, stdout } = await doctor('--json');
  const faults = JSON.parse(stdout).stacks.map(({ stack, findings }) => [
    stack,
    findings.filter(({ verdict }) => verdict !== 'ok'),
  ]);
  expect(faults).toEqual([
    ['dev', []],
    [
      'training',
      [
        {
          verdict: 'stops',
          checks: ['types'],
          message: 'us-east5-a does not offer v6e-16.',
          remedy: expect.any(String),
        },
      ],
    ],
  ]);
  expect(status).toBe(1);
});

test('when Google is out of reach it could not tell, in one line and with exit code 3', async () => {
  const running = doctor('--stack dev');
  await Promise.all([world.emulator.stop(), world.google.stop()]);
  const { status, stdout } = await running;
  expect(stdout).toMatch(
    /^Stack dev\n.*tools.*\n {2}could not tell {2}login, apis, permissions, types, quota: No answer from .*\n\nNothing that could be checked/,
  );
  expect(status).toBe(3);
});

test('without a stack it says where to run it', async () => {
  expect(await command.run('doctor')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("in the project's folder"),
  });
});
