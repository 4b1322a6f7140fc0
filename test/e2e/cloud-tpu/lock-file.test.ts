import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/support/root';
import { binary } from '../../../scripts/support/tools';
import { ENGINES, useProjects } from '../support/project';

const world = useProjects('google6', 'google7');
const PROGRAM = `
  const load = require('node:module').createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
  const { App, TerraformStack } = load('cdktf');
  const { ProviderVersions, TpuApiProvider, TpuVm } = load('cdktf-google-tpu');
  const app = new App();
  const stack = new TerraformStack(app, 'app');
  new TpuApiProvider(stack, 'tpu', { project: 'my-project', zone: 'us-east5-a' });
  new TpuVm(stack, 'vm', { acceleratorType: 'v6e-4' });
  if (process.env.GOOGLE_VERSION) {
    new (load('@cdktf/provider-google/lib/provider').GoogleProvider)(stack, 'google', {});
    ProviderVersions.google(stack, process.env.GOOGLE_VERSION);
  }
  app.synth();`;

test.each(ENGINES)(
  'under %s, plain cdktf deploy works at first, with another provider and after its upgrade',
  async (engine) => {
    const cwd = world.sandbox.folder();
    writeFileSync(join(cwd, 'main.js'), PROGRAM);
    writeFileSync(
      join(cwd, 'cdktf.json'),
      JSON.stringify({
        app: 'node main.js',
        language: 'typescript',
        projectId: 'test',
        sendCrashReports: false,
      }),
    );
    const lockedAfter = async (GOOGLE_VERSION) => {
      const env = {
        GOOGLE_VERSION,
        TPUAPI_ENDPOINT: world.emulator.endpoint,
        TERRAFORM_BINARY_NAME: binary(engine),
      };
      const { output } = await world.sandbox.run(
        join(ROOT, 'node_modules/.bin/cdktf'),
        ['deploy', '--auto-approve'],
        {
          cwd,
          env,
        },
      );
      // Google's provider comes from a folder here, and so may have the warning.
      expect(output).not.toMatch(/Incomplete lock file[^]*- bundled\.invalid/);
      const locks = readFileSync(join(cwd, 'cdktf.out/stacks/app/.terraform.lock.hcl'), 'utf8');
      return [...locks.matchAll(/version\s*= "(.*)"/g)].map(([, version]) => version).slice(1);
    };
    expect(await lockedAfter('')).toEqual([]);
    expect(await lockedAfter('6.49.2')).toEqual(['6.49.2']);
    // A wider constraint is no reason to leave the version that the user has locked.
    expect(await lockedAfter('>= 6.0, < 8.0')).toEqual(['6.49.2']);
    expect(await lockedAfter('~> 7.28')).toEqual(['7.33.0']);
    expect(world.project.calls('POST')).toHaveLength(1);
  },
);
