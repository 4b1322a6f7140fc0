/** The built jar in Maven projects, with the bindings of cdktf and the provider that the build generated. */
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { insertBefore } from '../../scripts/jsii/bindings';
import { installJavaBindings, MAVEN_FLAGS, MAVEN_REPOSITORY } from '../../scripts/jsii/jar';
import { inWorkspace, SHORT_LIVED_JVM } from '../../scripts/jsii/workspace';
import { ROOT } from '../../scripts/support/root';
import { binary } from '../../scripts/support/tools';
import { outside } from '../e2e/support/pack';
import { useProjects } from '../e2e/support/project';
import { starterProgram, synthesizedStarter, TEMPLATES, withoutNpx } from '../support/starters';
import { everyConstruct } from './every-construct/stack';
import { besideClone, CDKTF, manualBlock, stepsIn } from './user';

const world = useProjects();
const env = {
  ...SHORT_LIVED_JVM,
  TRAINING_CODE: join(ROOT, 'examples/training-run'),
  MAVEN_OPTS: `-Dmaven.repo.local=${MAVEN_REPOSITORY}`,
};
const HELM =
  '<dependency><groupId>com.hashicorp</groupId><artifactId>cdktf-provider-helm</artifactId><version>12.1.2</version></dependency>';
let example;
const probed = (name) => readFileSync(join(example, name), 'utf8');

beforeAll(async () => {
  ({ example } = besideClone(world.sandbox.folder(), 'java'));
  const sources = join(example, 'src/main/java');
  const blocks = manualBlock('java', 'Builder');
  const probes = readFileSync(join(__dirname, 'Probes.java'), 'utf8');
  const starters = TEMPLATES.map((template) => {
    const source = starterProgram(template, 'java').replace(/\bMain\b/g, `Starter_${template}`);
    writeFileSync(join(sources, `Starter_${template}.java`), source);
    return `probe("${template}", () -> TpuTesting.synth(new Starter_${template}(Testing.app(), "app")).getJson());`;
  });
  writeFileSync(
    join(sources, 'Probes.java'),
    probes
      .replace("// The manual's blocks go here.", blocks)
      .replace('// The starters go here.', starters.join('\n')),
  );
  cpSync(join(__dirname, 'every-construct/EveryConstruct.java'), join(sources, 'EveryConstruct.java'));

  await inWorkspace(async ({ library }) => {
    const helm = join(library, 'node_modules/@cdktf/provider-helm');
    cpSync(join(ROOT, 'node_modules/@cdktf/provider-helm'), helm, { recursive: true });
    await installJavaBindings(helm);
  });
  insertBefore('  </dependencies>', HELM, join(example, 'pom.xml'));

  rmSync(join(MAVEN_REPOSITORY, 'cdktf'), { recursive: true, force: true });
  // This also runs the example's own test, which starts nothing that calls home.
  await outside(example, 'mvn', ...MAVEN_FLAGS, '-Dexec.skip', 'test', 'exec:java');
  const run = ['--offline', '-Dexec.mainClass=Probes', 'exec:java'];
  await world.sandbox.run('mvn', [...MAVEN_FLAGS, ...run], { cwd: example, env });
});

test('every construct gives the JSON that TypeScript does', () => {
  expect(probed('every-construct')).toBe(everyConstruct());
});

test.each(TEMPLATES)('so does the %s starter', (template) => {
  expect(withoutNpx(probed(template))).toBe(withoutNpx(synthesizedStarter(template).json));
});

test("the manual's code synthesizes", () => {
  expect(JSON.parse(probed('manual')).resource).toHaveProperty('tpuapi_queued_resource.training');
});

test('an error has its code, prop and remedy', () => {
  expect(probed('mistake')).toMatch(
    /^1 problem:\n {2}\[WRITABLE_DISK_SHARED\] app\/trainer: dataDisks\[0\]\.mode is not set\. .* Set mode: 'READ_ONLY'/,
  );
});

test('the further fields of a subtype are refused', () => {
  expect(probed('subtype')).toContain('[UNKNOWN_PROP] app/trainer: bootDiskConfig.diskType is "pd-ssd"');
});

test('cdktf synthesizes the example, and Terraform applies and destroys it', async () => {
  const { sandbox, emulator } = world;
  await sandbox.run(CDKTF, ['synth'], { cwd: example, env });
  const options = {
    cwd: join(example, 'cdktf.out/stacks/training'),
    env: { TPUAPI_ENDPOINT: emulator.endpoint },
  };
  const terraform = async (...args) =>
    (await sandbox.run(binary('terraform'), [...args, '-no-color'], options)).output;

  await terraform('init');
  expect(await terraform('apply', '-auto-approve')).toContain('granted = "RESERVED in us-east5-a"');
  expect(emulator.nodes).toHaveLength(4);
  await terraform('destroy', '-auto-approve');
  expect([emulator.queuedResources, emulator.nodes]).toEqual([[], []]);
});

test("the example's own test passes", () => {
  expect(probed('target/surefire-reports/MainTest.txt')).toContain(
    'Tests run: 1, Failures: 0, Errors: 0, Skipped: 0',
  );
});

test("init's project passes its own test, and synthesizes", async () => {
  const cwd = join(world.sandbox.folder(), 'research');
  const init = manualBlock('sh', '--language java').replace('../research', cwd);
  const [firstStep] = stepsIn((await world.sandbox.run('bash', ['-ec', init], { cwd: ROOT })).stdout);
  await world.sandbox.run('bash', ['-ec', firstStep], { cwd, env });
  expect(readFileSync(join(cwd, 'src/test/snapshot.json'), 'utf8')).toContain('"v6e-1"');
  await world.sandbox.run(CDKTF, ['synth'], { cwd, env });
  expect(readFileSync(join(cwd, 'cdktf.out/stacks/research/cdk.tf.json'), 'utf8')).toContain('"v6e-1"');
});
