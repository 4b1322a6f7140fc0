/** The built wheel in a fresh virtual environment, with the published cdktf and Google provider. */
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { MANIFEST, PACKAGES, ROOT } from '../../scripts/support/root';
import { outside } from '../e2e/support/pack';
import { useProjects } from '../e2e/support/project';
import { everyConstruct } from './every-construct/stack';
import { besideClone, CDKTF, initProject, manualBlock } from './user';

const world = useProjects();
let example;
let venv;
let env;

beforeAll(async () => {
  const folders = besideClone(world.sandbox.folder(), 'python');
  await outside(folders.project, 'bash', '-ec', manualBlock('sh', 'pip install'));
  example = folders.example;
  venv = join(folders.project, '.venv');
  env = {
    PATH: join(venv, 'bin') + delimiter + process.env.PATH,
    PYTHONDONTWRITEBYTECODE: '1',
  };
});

test("the tests in test/python pass, and so does the example's", async () => {
  const expected = join(world.sandbox.folder(), 'every-construct.json');
  writeFileSync(expected, everyConstruct());
  const flags = ['-vv', '--tb=short', '-p', 'no:cacheprovider'];
  const { stdout } = await world.sandbox.run('pytest', [...flags, join(ROOT, 'test/python'), example], {
    env: { ...env, JSON_FROM_TYPESCRIPT: expected },
  });
  expect(stdout).toMatch(/1 snapshot passed[^]*= \d+ passed in/);
});

test("the wheel has the checkout's version, the licences and the list of what is bundled", async () => {
  const { stdout } = await world.sandbox.run('pip', ['show', '--files', 'cdktf-google-tpu'], { env });
  expect(stdout).toContain(`Version: ${MANIFEST.version}\n`);
  expect(stdout).toMatch(/dist-info\/.*THIRD-PARTY-LICENSES.txt[^]*cdktf_google_tpu\/sbom.cdx.json/);
});

test.each([
  ['typescript', 'allWorkersCommand'],
  ['typescript-testing', 'runOutOfCapacity'],
  ['python', 'all_workers_command'],
  ['java', 'TpuVm.Builder'],
])('the reference for %s is built with the packages', (page, word) =>
  expect(readFileSync(join(PACKAGES, 'docs', `${page}.md`), 'utf8')).toContain(word),
);

test('cdktf deploys the example where there is capacity, plans no change, and destroys it', async () => {
  const { sandbox, emulator } = world;
  const cdktf = async (...args) => {
    const options = { cwd: example, env: { ...env, TPUAPI_ENDPOINT: emulator.endpoint } };
    return (await sandbox.run(CDKTF, [...args, '--no-color'], options)).output;
  };
  emulator.runOutOfCapacity({ zone: 'us-east5-a' });
  emulator.runOutOfCapacity({ zone: 'europe-west4-a' });

  expect(await cdktf('deploy', '--auto-approve')).toContain('granted = SPOT in us-east1-d');
  expect(emulator.queuedResources).toHaveLength(1);
  expect(emulator.nodes.map(({ acceleratorType }) => acceleratorType)).toEqual(Array(4).fill('v6e-16'));
  expect(await cdktf('diff')).toContain('No changes');
  await cdktf('destroy', '--auto-approve', '--skip-synth');
  expect([emulator.queuedResources, emulator.nodes]).toEqual([[], []]);
});

test("init's project installs, passes its own test and synthesizes", async () => {
  const { sandbox } = world;
  const { cwd, steps } = await initProject(sandbox, 'python');
  const [, install, runTests] = steps;
  // The environment that is there saves installing the provider again.
  symlinkSync(venv, join(cwd, '.venv'));
  await outside(cwd, 'bash', '-ec', install);
  const [tests] = await Promise.all([
    sandbox.run('bash', ['-ec', runTests], { cwd }),
    sandbox.run(CDKTF, ['synth'], { cwd }),
  ]);
  expect(tests.stdout).toMatch(/1 snapshot generated[^]*1 passed/);
  expect(readFileSync(join(cwd, 'cdktf.out/stacks/research/cdk.tf.json'), 'utf8')).toContain('"v6e-1"');
});
