import { useCommand } from '../support/command';

const { world, command } = useCommand();

test.each(['', 'doctor', 'ls', 'adopt', 'prune', 'keep', 'init', 'emulator', 'smoke-test'])(
  'the help of "%s" goes to stdout, with examples',
  async (name) => {
    expect(await command.run(`${name} --help`)).toEqual({
      status: 0,
      stdout: expect.stringMatching(
        new RegExp(`^Usage: cdktf-google-tpu ${name}[^]*Examples:\n  # .*\n.*cdktf-google-tpu ${name}`),
      ),
      stderr: '',
    });
  },
);

test.each([
  [['lss'], "unknown command 'lss' (Did you mean ls?)"],
  [
    ['ls', '--zone', 'us-east5'],
    '--zone is "us-east5". That is a region. Name a zone in it, such as us-east5-a.',
  ],
  [['ls', '--zone', 'us-east5-a,'], '--zone is "". Write it as Google does'],
  [['ls', '--project', 'My Project'], `--project is "My Project". Pass the project's id`],
  [['ls', '--route', 'gek'], '--route is "gek". Did you mean gke?'],
  [['ls', '--interval', '5'], '--interval is "5". Write it with a unit'],
  [['keep', '--var', 'zone'], '--var is "zone". Write it as name=value.'],
  [['keep', '--var-file', 'x.tfvars'], '--var-file is "x.tfvars". There is no such file'],
  [['keep'], 'after `cdktf synth`'],
  [['prune', '\x1b[2J'], 'There is no synthesized stack "\\u001b[2J".'],
  [['init', '--language', 'cobol'], '--language is "cobol". Use one of: typescript, python, java.'],
  [['emulator', '--port', '70000'], '--port is "70000". Pass a whole number from 0 to 65535.'],
])('%j is refused in one line, with exit code 2 and no call', async (args, message) => {
  const { status, stdout, stderr } = await command.run(args);
  expect(stderr).toContain(message);
  expect([status, stdout, stderr.split('\n').length, world.emulator.calls]).toEqual([2, '', 2, []]);
});

describe.each(['ls', 'adopt', 'prune'])('%s', (name) => {
  const denied = { kind: 'ERROR', status: 403, message: 'Permission denied on resource project my-project.' };
  const noLogin = { GOOGLE_OAUTH_ACCESS_TOKEN: '', METADATA_SERVER_DETECTION: 'none' };
  test.each<[string, any, object, RegExp]>([
    [
      'missing credentials',
      undefined,
      noLogin,
      /Could not log in .* Run `gcloud auth application-default login`/,
    ],
    [
      'a disabled API',
      { kind: 'API_DISABLED' },
      {},
      /is disabled. Run `gcloud services enable tpu.googleapis.com --project=my-project`/,
    ],
    ['a wrong project', denied, {}, /Project my-project does not exist, .* `gcloud projects list`/],
    [
      'a missing role',
      { kind: 'PERMISSION_DENIED' },
      {},
      /denied .* needs roles\/tpu.viewer on project my-project/,
    ],
  ])('fails with one line of cause and remedy for %s', async (_, fault, env: any, line) => {
    if (fault) world.emulator.inject({ ...fault, times: 9 });
    const { status, stdout, stderr } = await command.run(name, { env });
    expect(stderr.trimEnd().split('\n').at(-1)).toMatch(new RegExp(`^cdktf-google-tpu: .*${line.source}`));
    expect([status, stdout]).toEqual([1, '']);
  });
});

test('without a project it says how to name one', async () => {
  expect(await command.run('ls', { env: { GOOGLE_PROJECT: '' } })).toMatchObject({
    status: 2,
    stderr: 'cdktf-google-tpu: No project is set. Pass --project, or set GOOGLE_PROJECT.\n',
  });
});
