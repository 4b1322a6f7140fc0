/** New projects outside the checkout. Only npm runs outside the sandbox, since it needs its registry. */
import { copyFileSync, cpSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ROOT } from '../../../scripts/support/root';
import { binDirectory } from '../../../scripts/support/tools';
import { blocksOf } from '../support/manual';
import { commitCopy, outside, packInto } from '../support/pack';
import { useProjects } from '../support/project';

const world = useProjects('google7');
const work = mkdtempSync(join(tmpdir(), 'install-'));
const repository = join(work, 'repository');
const tarball = join(work, 'cdktf-google-tpu.tgz');
const PEERS = {
  cdktf: '0.21.0',
  constructs: '~10.7.0',
  '@cdktf/provider-google': '16.12.1',
  '@types/node': '20',
};

const tool = (name) => join(ROOT, 'node_modules/.bin', name);

let packed: string[];
beforeAll(async () => {
  const { filename, files: contents } = await packInto(work);
  copyFileSync(join(work, filename), tarball);
  packed = contents.map(({ path }) => path);
});

async function newProject(manifest) {
  const cwd = mkdtempSync(join(work, 'project-'));
  const write = (name, content) =>
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
  write('package.json', { private: true, ...manifest });
  write('cdktf.json', {
    language: 'typescript',
    app: 'node main.js',
    projectId: 'test',
    sendCrashReports: false,
  });
  write('tsconfig.json', {
    compilerOptions: { strict: true, module: 'node16', target: 'es2022', types: ['node'] },
  });
  write(
    'main.ts',
    `import { App } from 'cdktf';\n${readFileSync(join(ROOT, 'examples/multislice.ts'))}\nconst app = new App();\nnew Multislice(app, 'multislice');\napp.synth();\n`,
  );
  write(
    'testing.ts',
    `import { TpuEmulator, TpuTesting } from 'cdktf-google-tpu/testing';\nconsole.log(typeof TpuEmulator.start, typeof TpuTesting.synth);\n`,
  );
  await outside(cwd, 'npm', 'install', '--prefer-offline');
  return { cwd, write };
}

async function expectToDeploy(cwd, nodeFolder, cli = tool('cdktf')) {
  const { sandbox, emulator } = world;
  const options = {
    cwd,
    env: { TPUAPI_ENDPOINT: emulator.endpoint, PATH: nodeFolder + delimiter + process.env.PATH },
  };
  await sandbox.run(tool('tsc'), [], options);
  expect((await sandbox.run('node', ['testing.js'], options)).stdout).toBe('function function\n');
  expect((await sandbox.run(cli, ['deploy', '--auto-approve'], options)).output).toContain('10.128.0.17');
  expect(emulator.nodes).toHaveLength(4);
  await sandbox.run(cli, ['destroy', '--auto-approve'], options);
  expect([emulator.queuedResources, emulator.nodes]).toEqual([[], []]);
}

test('the tarball holds only what users need, and passes publint and arethetypeswrong', async () => {
  expect(packed.filter((path) => !/\.d\.ts$|^dist\/library\/[\w-]+\.js$/.test(path)).sort()).toEqual([
    ...[
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'SECURITY.md',
      'dist/THIRD-PARTY-LICENSES.txt',
      'dist/cdktf-google-tpu.js',
      'dist/emulator-apis.cjs',
      'dist/index.js',
      'dist/kubernetes-schemas.json',
      'dist/post-render.cjs',
      'dist/provider/google-transport.cjs',
      'dist/provider/main.cjs',
      'dist/provider/provider.cjs',
      'dist/provider/service.cjs',
      'dist/run/agent.pyz',
      'dist/run/archive.cjs',
      'dist/run/keeper.cjs',
      'dist/run/loader.py',
      'dist/sbom.cdx.json',
      'dist/testing.js',
    ],
    ...['dist/tpu-emulator.js', 'dist/tpu-smoke-test.js'],
    ...['examples/training-run/requirements.txt', 'examples/training-run/train.py', 'package.json'],
  ]);
  expect(readFileSync(join(ROOT, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
    /^@grpc\/grpc-js [^]*^google-auth-library /m,
  );
  await world.sandbox.run(tool('publint'), ['run', tarball, '--strict']);
  await world.sandbox.run(tool('attw'), [tarball, '--no-definitely-typed']);
});

test('the package deploys from the tarball, as CommonJS, with the oldest constructs and without google-beta', async () => {
  const { cwd, write } = await newProject({
    dependencies: { ...PEERS, constructs: '10.4.2', 'cdktf-google-tpu': `file:${tarball}` },
  });
  expect(existsSync(join(cwd, 'node_modules/@cdktf/provider-google-beta'))).toBe(false);
  await expectToDeploy(cwd, dirname(process.execPath));
  expect((await world.sandbox.run(join(cwd, 'node_modules/.bin/tpu-emulator'), ['--help'])).stdout).toContain(
    'Usage',
  );

  write('main.js', readFileSync(join(__dirname, '../../fixtures/two-stacks.js'), 'utf8'));
  const options = {
    cwd,
    env: { TPUAPI_ENDPOINT: world.emulator.endpoint },
  };
  await world.sandbox.run(tool('cdktf'), ['deploy', '*', '--auto-approve'], options);
  const [member, server, client] = world.emulator.nodes;
  const ip = server.networkEndpoints[0].ipAddress;
  expect(client).toMatchObject({
    name: expect.stringContaining('/europe-west4-a/'),
    metadata: { 'startup-script': `curl "\${PROXY}" ${ip}`, fleet: member.networkEndpoints[0].ipAddress },
  });
});

test('the package deploys from a git URL, as an ES module, on Node 22, with constructs 10.8 and google-beta', async () => {
  await commitCopy(repository);
  const dependencies = {
    ...PEERS,
    constructs: '~10.8.0',
    '@cdktf/provider-google-beta': '16.12.1',
    'cdktf-google-tpu': `git+file://${repository}`,
  };
  await expectToDeploy((await newProject({ type: 'module', dependencies })).cwd, binDirectory('node'));
});

test('the package deploys under CDK Terrain, and synthesizes what it does under cdktf', async () => {
  const { dependencies, overrides } = JSON.parse(blocksOf('docs/installing.md', 'json').at(-1)!);
  const { cwd } = await newProject({
    dependencies: {
      ...PEERS,
      ...dependencies,
      'cdktn-cli': dependencies.cdktn,
      '@cdktf/provider-helm': '12.1.2',
      'cdktf-google-tpu': `file:${tarball}`,
    },
    overrides,
  });
  await expectToDeploy(cwd, binDirectory('node'), join(cwd, 'node_modules/.bin/cdktn'));

  // The other constructs give the same resources as under cdktf.
  cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), { recursive: true });
  const synth = async (folder) => {
    const outdir = mkdtempSync(join(work, 'out-'));
    await world.sandbox.run(tool('tsx'), ['examples/main.ts'], {
      cwd: folder,
      env: { CDKTF_OUTDIR: outdir, PATH: binDirectory('node') + delimiter + process.env.PATH },
    });
    const withoutMetadata = (key, value) => (key === '//' ? undefined : value);
    return Object.keys(JSON.parse(readFileSync(join(outdir, 'manifest.json'), 'utf8')).stacks).map(
      (stack) =>
        JSON.parse(readFileSync(join(outdir, 'stacks', stack, 'cdk.tf.json'), 'utf8'), withoutMetadata)
          .resource,
    );
  };
  expect(await synth(cwd)).toEqual(await synth(ROOT));
});
