import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MANIFEST, ROOT } from '../../../scripts/support/root';
import { PIP_SOURCE_VARIABLE } from '../../../src/contract/python-command';
import { useCommand } from '../../support/command';

const { world, command } = useCommand();

async function init(...args) {
  const cwd = world.sandbox.folder();
  writeFileSync(join(cwd, 'library.tgz'), '');
  const result = await command.run(['init', ...args], { cwd });
  return { ...result, cwd, read: (path) => readFileSync(join(cwd, path), 'utf8') };
}

test('if one file exists, even as a broken link, none is written', async () => {
  const cwd = world.sandbox.folder();
  writeFileSync(join(cwd, 'cdktf.json'), 'mine');
  symlinkSync('nowhere', join(cwd, 'main.ts'));
  expect(await command.run('init', { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already has main.ts, cdktf.json, so nothing was written.'),
  });
  expect([readdirSync(cwd), readFileSync(join(cwd, 'cdktf.json'), 'utf8')]).toEqual([
    ['cdktf.json', 'main.ts'],
    'mine',
  ]);
});

test("the folder's name and the flags reach the code cleaned, with the smallest TPU of the zone", async () => {
  const { read } = await init(
    "new/Ann's TPUs",
    '--project',
    ' My-Project',
    '--zone',
    'US-WEST4-A',
    '--language',
    'TypeScript',
  );
  expect(read("new/Ann's TPUs/main.ts")).toMatch(
    /project: 'my-project', zone: 'us-west4-a'[^]*'v5litepod-1'[^]*app, 'ann-s-tpus'/,
  );
});

test.each([
  ['https://git.example/ml/tpu.git#v1', 'git+https://git.example/ml/tpu.git#v1'],
  ['git@git.example:ml/tpu.git', 'git+ssh://git@git.example:ml/tpu.git'],
  ['git+file:///srv/tpu', 'git+file:///srv/tpu'],
  ['library.tgz', 'file:CWD/library.tgz'],
])('--from %s becomes the dependency %s', async (from, dependency) => {
  const { cwd, read } = await init('--from', from);
  expect(JSON.parse(read('package.json')).dependencies['cdktf-google-tpu']).toBe(
    dependency.replace('CWD', cwd),
  );
});

test.each([
  ['https://git.example/ml/tpu.git#v1', 'git+https://git.example/ml/tpu.git@v1'],
  ['git+ssh://git@git.example/ml/tpu.git@v1', 'git+ssh://git@git.example/ml/tpu.git@v1'],
  ['git@git.example:ml/tpu.git', 'git+ssh://git@git.example/ml/tpu.git'],
  ['ssh://git@git.example:2222/ml/tpu.git', 'git+ssh://git@git.example:2222/ml/tpu.git'],
  ['github:ml/tpu#v1', 'git+https://github.com/ml/tpu@v1'],
])('for Python, --from %s becomes the requirement %s', async (from, url) => {
  const { read } = await init('--language', 'python', '--from', from);
  expect(read('requirements.txt')).toBe(`cdktf-google-tpu @ ${url}\npytest\nsyrupy\n`);
});

test.each([
  ['git+file:///srv/tpu@0a1b', ' @ git+file:///srv/tpu@0a1b'],
  ['file:///wheels/library.whl', ' @ file:///wheels/library.whl'],
  ['', `==${MANIFEST.version}`],
])(
  'from a wheel that pip took from %j, the project is in Python and takes the same',
  async (source, rest) => {
    const cwd = world.sandbox.folder();
    await command.run('init --template job', { cwd, env: { [PIP_SOURCE_VARIABLE]: source } });
    expect(readFileSync(join(cwd, 'requirements.txt'), 'utf8')).toContain(
      `cdktf-google-tpu${rest}\ncdktf-cdktf-provider-helm`,
    );
  },
);

test.each([
  [' GS://My-State/ml/tpus/ ', "bucket: 'my-state', prefix: 'ml/tpus'"],
  ['my-state', "bucket: 'my-state', prefix: 'research'"],
])('--state %j gives a run a backend and a keeper', async (state, backend) => {
  const { read, stdout } = await init('research', '--template', 'run', '--state', state);
  expect(read('research/main.ts')).toMatch(new RegExp(`${backend}[^]*new TpuKeeper`));
  expect(read('research/src/train.py')).toContain('TPU_RUN_CHECKPOINTS');
  expect(stdout).toMatch(/rehearse train[^]*login[^]*create gs:..my-state[^]*doctor[^]*deploy .*\n$/);
});

test('without a keeper, the steps of a run end with keep', async () => {
  expect((await init('--template', 'run', '--project', 'my-project')).stdout).toMatch(/-tpu keep .*\n$/);
});

test('run from a clone, it has npm install a copy of that clone and not a link', async () => {
  const { read } = await init();
  expect([JSON.parse(read('package.json')).dependencies['cdktf-google-tpu'], read('.npmrc')]).toEqual([
    `file:${ROOT}`,
    'install-links=true\n',
  ]);
});

test.each([
  [['--state', 's3://state'], '--state is "s3://state". Write it as gs://BUCKET'],
  [['--state', "gs://state/it's"], 'Write it as gs://BUCKET'],
  [['--state', 'gs://state/a/default.tfstate'], 'Name the folder'],
  [['--template', 'servce'], 'Did you mean service?'],
  [['--from', 'https://example.com/library.whl'], 'npm cannot install a wheel'],
  [['--from', 'missing.tgz'], '--from is "missing.tgz". Pass the tarball'],
  [
    ['--zone', 'us-east5-z'],
    '--zone is "us-east5-z". The catalogue lists no TPU there. The nearest with one is us-east5-',
  ],
])('%j is refused before anything is written', async (args, message) => {
  const { status, stderr, cwd } = await init('new', ...args);
  expect([status, stderr, existsSync(join(cwd, 'new'))]).toEqual([
    2,
    expect.stringContaining(message),
    false,
  ]);
});

describe.each([
  [
    'python',
    'requirements.txt',
    `python/cdktf_google_tpu-${MANIFEST.version}-py3-none-any.whl`,
    'R&D%20%231',
  ],
  ['java', 'pom.xml', 'java', 'R&amp;D%20%231'],
])('--language %s', (language, file, built, escaped) => {
  function cloneWith(...paths) {
    const clone = join(world.sandbox.folder(), 'R&D #1');
    for (const path of ['src/bin/cdktf-google-tpu.ts', 'packages/npm/library.tgz', ...paths]) {
      mkdirSync(dirname(join(clone, path)), { recursive: true });
      writeFileSync(join(clone, path), '');
    }
    return clone;
  }

  test.each(['.', 'packages/npm/library.tgz'])('finds the built package from %s of a clone', async (from) => {
    const { read } = await init('--language', language, '--from', join(cloneWith(`packages/${built}`), from));
    expect(read(file)).toContain(`/${escaped}/packages/${built}`);
    expect(JSON.parse(read('cdktf.json')).language).toBe(language);
  });

  test('writes nothing where it has not been built, and says how to build it', async () => {
    for (const from of [cloneWith(), ...(language === 'java' ? ['https://git.example/ml/tpu.git'] : [])]) {
      const { status, stderr, cwd } = await init('new', '--language', language, '--from', from);
      expect([status, existsSync(join(cwd, 'new'))]).toEqual([2, false]);
      expect(stderr).toContain(`Run \`npm run package -- ${language}\` in a clone`);
    }
  });
});
