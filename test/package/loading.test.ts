import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { ROOT } from '../../scripts/support/root';
import * as source from '../../src';

function modulesAfter(program, wanted = /@cdktf\/provider-.*|dist\/(provider|.*schemas.json)/) {
  const script = `${program}; console.log(JSON.stringify(Object.keys(require.cache)))`;
  // Importing a provider's index would need several times this heap.
  const loaded = JSON.parse(
    execFileSync(process.execPath, ['--max-old-space-size=64', '-e', script], {
      cwd: ROOT,
      encoding: 'utf8',
    }),
  );
  return loaded.flatMap((path) => wanted.exec(path.replaceAll('\\', '/'))?.[0] ?? []);
}

test('importing the package loads no provider module, and a construct loads only its own', () => {
  expect(modulesAfter("require('cdktf-google-tpu'); require('cdktf-google-tpu/testing')")).toEqual([]);
  const oneNode = `const { App, TerraformStack } = require('cdktf');
    const stack = new TerraformStack(new App({ outdir: require('os').tmpdir() }), 'app');
    new (require('cdktf-google-tpu').TpuNode)(stack, 'node', { acceleratorType: 'v3-8', tensorflowVersion: '2' })`;
  expect(modulesAfter(oneNode)).toEqual(['@cdktf/provider-google/lib/tpu-node/index.js']);
});

test('a part of the library loads when one of its exports is first read', () => {
  const partsAfter = (name) =>
    modulesAfter(`require('cdktf-google-tpu').${name}`, /(?<=dist\/library\/)\w+(?=\.js)/);
  expect(['__esModule', 'QueuedResource', 'TpuJob', 'TpuRun'].map(partsAfter)).toEqual([
    [],
    ['tpus'],
    ['gke'],
    ['others'],
  ]);
});

test('an ES module imports every export by name, and the parts share their classes', () => {
  const program = `import * as tpu from 'cdktf-google-tpu';
    const isShared = [tpu.TpuVm, tpu.TpuSlice, tpu.TpuNodePool].map((each) => each.prototype instanceof tpu.TpuConstruct);
    console.log(JSON.stringify([Object.keys(tpu).filter((name) => tpu[name]), isShared]))`;
  const [names, isShared] = JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', program], { cwd: ROOT, encoding: 'utf8' }),
  );
  expect(names).toEqual(expect.arrayContaining(Object.keys(source)));
  expect(isShared).toEqual([true, true, true]);
});

// A bundled package never shows in require.cache, so this asks the bundler.
test.each([
  ['index.ts', ['date-fns', 'fastest-levenshtein', 'ipaddr.js']],
  ['testing/index.ts', []],
])("%s bundles only %j, and so neither the provider's gRPC nor its login", (file, packages) => {
  const { metafile } = buildSync({
    entryPoints: [join(ROOT, 'src', file)],
    bundle: true,
    platform: 'node',
    external: ['cdktf', 'constructs', '@cdktf/*', 'cdktf-google-tpu', './archive', './all-apis'],
    write: false,
    metafile: true,
  });
  const bundled = Object.keys(metafile.inputs)
    .join('\n')
    .match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g);
  expect([...new Set(bundled)].sort()).toEqual(packages);
});

const ON_GKE = `const { App, TerraformStack } = require('cdktf');
  const { TpuCluster, TpuJob } = require('cdktf-google-tpu');
  const stack = new TerraformStack(new App({ outdir: require('fs').mkdtempSync(require('os').tmpdir() + '/out-') }), 'app');
  const cluster = new TpuCluster(stack, 'cluster', { project: 'my-project', location: 'us-east5-a' });
  const runOn = cluster.addNodePool('pool', { acceleratorType: 'v6e-4' });
  const addJob = (id, deploy) => new TpuJob(stack, id, { runOn, image: 'python', deploy });
  addJob('by-hand', false).manifests`;

test("Helm's bindings load only for what is deployed with it", () => {
  const helms = (program) => modulesAfter(program).filter((path) => path.includes('helm'));
  expect(helms(ON_GKE)).toEqual([]);
  expect(helms(`${ON_GKE}; addJob('job', true)`)).toEqual(
    ['release', 'data-helm-template'].map((name) => `@cdktf/provider-helm/lib/${name}/index.js`),
  );
});

test("Kubernetes' schemas load only for a patch", () => {
  const schemasAfter = (program) =>
    modulesAfter(`${ON_GKE}; ${program}; stack.node.root.synth()`).filter((path) => path.includes('schemas'));
  const provider = "new (require('@cdktf/provider-google/lib/provider').GoogleProvider)(stack, 'google')";
  expect(schemasAfter(`${provider}; addJob('job', true)`)).toEqual([]);
  expect(schemasAfter(`${provider}; addJob('job', true).patchPod({})`)).toEqual([
    'dist/kubernetes-schemas.json',
  ]);
});

test('without those bindings, a job that is to be deployed says what to install', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'no-helm-'));
  mkdirSync(join(cwd, 'node_modules/@cdktf'), { recursive: true });
  for (const path of ['index.js', 'library'])
    cpSync(join(ROOT, 'dist', path), join(cwd, 'node_modules/cdktf-google-tpu', path), { recursive: true });
  for (const name of ['cdktf', 'constructs', '@cdktf/provider-google'])
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  const program = `${ON_GKE}; try { addJob('job', true) } catch (error) { console.log(error.message) }`;
  expect(execFileSync(process.execPath, ['-e', program], { cwd, encoding: 'utf8' })).toMatch(
    /\[MISSING_PEER\] app\/job: deploy is true.*npm install @cdktf\/provider-helm@12/,
  );
});

test('the bundle is ASCII, since one other character makes Node decode and parse all of it more slowly', () => {
  const folder = join(ROOT, 'dist/library');
  const text = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('');
  expect(text.match(/.*\P{ASCII}.*/gu)).toBeNull();
});

test("the emulator's other APIs load only with allApis", () => {
  const loads = (options) =>
    execFileSync(
      process.execPath,
      [
        '-e',
        `require('cdktf-google-tpu/testing').TpuEmulator.start(${options}).then((emulator) => emulator.stop())
          .then(() => console.log(Object.keys(require.cache).some((path) => path.endsWith('emulator-apis.cjs'))))`,
      ],
      { cwd: ROOT, encoding: 'utf8' },
    );
  expect([loads('{}'), loads('{ allApis: true }')]).toEqual(['false\n', 'true\n']);
  for (const file of ['testing.js', 'tpu-emulator.js', 'cdktf-google-tpu.js'])
    expect(readFileSync(join(ROOT, 'dist', file), 'utf8')).not.toContain('emulator/google/');
});
