/** The built wheel in a fresh virtual environment, with the published cdktf and Google provider. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { MANIFEST, PACKAGES, ROOT } from '../../scripts/support/root';
import { README_START } from '../e2e/support/manual';
import { outside } from '../e2e/support/pack';
import { useProjects } from '../e2e/support/project';
import { starterProgram, synthesizedStarter, TEMPLATES, withoutNpx } from '../support/starters';
import { everyConstruct } from './every-construct/stack';
import { besideClone, CDKTF, manualBlock, stepsIn } from './user';

const world = useProjects();
let example;
let project;
let printed;
let env;

beforeAll(async () => {
  ({ example } = besideClone(world.sandbox.folder(), 'python'));
  project = world.sandbox.folder();
  const [wheel] = readdirSync(join(PACKAGES, 'python'));
  const start = README_START.python.slice(0, -1).join('\n');
  printed = await outside(project, 'env', `PACKAGE=${join(PACKAGES, 'python', wheel)}`, 'bash', '-ec', start);
  await outside(project, 'bash', '-ec', `${stepsIn(printed)[0]}\n${manualBlock('sh', 'provider-helm')}`);
  env = {
    PATH: join(project, '.venv/bin') + delimiter + process.env.PATH,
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

test("the README's project passes its own test, and the wheel's command rehearses it", async () => {
  const run = async (line) => (await world.sandbox.run('bash', ['-ec', line], { cwd: project })).stdout;
  expect(await run(stepsIn(printed)[1])).toMatch(/1 snapshot generated[^]*1 passed/);
  // The trainer itself is rehearsed from the npm package.
  const job = `bash -c 'cat $TPU_RUN_CHECKPOINTS/saved || echo 1 >$TPU_RUN_CHECKPOINTS/saved; sleep 4'`;
  expect(await run(`${README_START.python.at(-1)} --hosts 1 --venv .venv -- ${job}`)).toContain('resumes');
});

test('a mistake through cdktf synth takes under 15 lines', async () => {
  const main = join(project, 'main.py');
  writeFileSync(main, readFileSync(main, 'utf8').replace('python=', 'pyton='));
  const { status, output } = await world.sandbox.start(CDKTF, ['synth', '--no-color'], { cwd: project })
    .finished;
  expect([status, output]).toEqual([
    1,
    expect.stringMatching(/main.py:\d+: \[UNKNOWN_PROP\].*Did you mean python/),
  ]);
  expect(output.trim().split('\n').length).toBeLessThan(15);
});

test.each(TEMPLATES)(
  "the %s starter gives TypeScript's JSON, and loads none of Google's bindings",
  async (template) => {
    const cwd = world.sandbox.folder();
    writeFileSync(join(cwd, 'main.py'), starterProgram(template, 'python'));
    const program = `import sys, cdktf, cdktf_google_tpu, main
print(cdktf_google_tpu.TpuTesting.synth(main.TpuStack(cdktf.Testing.app(), "app")).json, end="")
assert "cdktf_cdktf_provider_google" not in sys.modules`;
    const { stdout } = await world.sandbox.run('python', ['-c', program], { cwd, env });
    expect(withoutNpx(stdout)).toBe(withoutNpx(synthesizedStarter(template).json));
  },
);

test("the wheel's smoke-test, which needs cdktf, passes", async () => {
  const { sandbox, emulator } = world;
  const args = 'smoke-test --project my-project --yes'.split(' ');
  const options = { env: { ...env, TPUAPI_ENDPOINT: emulator.endpoint } };
  expect((await sandbox.run('cdktf-google-tpu', args, options)).stdout).toContain('Passed');
  expect([emulator.calls.some(({ method }) => method === 'POST'), emulator.nodes]).toEqual([true, []]);
});
