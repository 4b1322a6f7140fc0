import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../scripts/support/root';
import { folderWith } from '../support/folder';

const START = `const load = require('node:module').createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
const { App, TerraformStack } = load('cdktf'), { TpuApiProvider, TpuBudget, TpuVm } = load('cdktf-google-tpu');
const app = new App(), stack = new TerraformStack(app, 'app'); new TpuApiProvider(stack, 'tpu', { project: 'my-project', zone: 'us-east5-a' });
`;
const MISTAKE = "new TpuVm(stack, 'dev', { acceleratorType: 'v6e-4', spt: true, banana: 1 });";

function run(body, env: object = { CDKTF_OUTDIR: 'out' }) {
  const cwd = folderWith({ 'main.js': START + body });
  return spawnSync(process.execPath, ['main.js'], { cwd, env: { ...env }, encoding: 'utf8' });
}

test("under a synth, each problem is one line that starts with the app's own", () => {
  const { status, stderr } = run(MISTAKE);
  expect([status, ...stderr.split('\n')]).toEqual([
    1,
    'main.js:4: [UNKNOWN_PROP] app/dev: spt is true. There is no such prop. Did you mean spot?',
    expect.stringMatching(
      /^main.js:4: .* banana is 1. There is no such prop. The nearest of \d+ are (\w+, ){3}\w+\.$/,
    ),
  ]);
});

test('so is one that waits for the synth', () => {
  const body =
    "new TpuBudget(stack, 'b', { maxChips: 1 }); new TpuVm(stack, 'dev', { acceleratorType: 'v6e-4' });";
  expect(run(`${body}\napp.synth();`).stderr).toMatch(/^(main.js:5: )?\[BUDGET_EXCEEDED\] .*$/);
});

test("other errors, an app's own handler and a run outside a synth are left to Node", () => {
  expect(run(`try { ${MISTAKE} } catch {}\nthrow new Error('mine');`).stderr).toMatch(/Error: mine\n +at /);
  expect(run(`process.on('uncaughtException', () => process.exit(7));\n${MISTAKE}`).status).toBe(7);
  expect(run(MISTAKE, {}).stderr).toMatch(/TpuValidationError: 2 problems[^]*\n +at /);
});
