/** The CPU time of a synth of the Python starters. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../scripts/jsii/workspace';
import { PACKAGES, ROOT } from '../scripts/support/root';
import type { Sandbox } from '../scripts/support/sandbox';
import { type Benchmark, compare, type Work } from './pairs';

const WITH_BINDINGS = 'import cdktf_cdktf_provider_google.provider\n';

async function starters(sandbox: Sandbox): Promise<string> {
  const venv = sandbox.folder();
  await run(ROOT, 'npm', 'run', 'package', '--', 'python');
  await run(venv, 'python3', '-m', 'venv', '.');
  const [wheel] = readdirSync(join(PACKAGES, 'python'));
  await run(venv, join(venv, 'bin/pip'), 'install', join(PACKAGES, 'python', wheel));

  const lines: string[] = [];
  for (const template of ['tpu', 'run']) {
    const cwd = sandbox.folder();
    await sandbox.run(join(venv, 'bin/cdktf-google-tpu'), ['init', '--template', template], { cwd });
    writeFileSync(join(cwd, 'bindings.py'), WITH_BINDINGS + readFileSync(join(cwd, 'main.py'), 'utf8'));
    const synth =
      (program: string): Work =>
      async () => {
        const script = 'TIMEFORMAT="%U %S"; { time "$0" "$1" >/dev/null 2>&1; } 2>&1';
        const { stdout } = await sandbox.run('bash', ['-c', script, join(venv, 'bin/python'), program], {
          cwd,
        });
        const [user, system] = stdout.split(' ').map(Number);
        return { milliseconds: (user + system) * 1000 };
      };
    const [ours, baseline] = [synth('main.py'), synth('bindings.py')];
    // The first start unpacks the packages into jsii's cache.
    await baseline();
    lines.push(`${template}: ${await compare({ pairs: 3, ours, baseline, timeTarget: 0.25 })}`);
  }
  return lines.join('\n');
}

export const PYTHON: Benchmark = {
  title: "Python starters' synth in CPU time, against the same with Google's bindings imported",
  run: starters,
};
