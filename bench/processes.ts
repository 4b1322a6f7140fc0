/** Synths, each timed as a whole process. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/support/root';
import type { Sandbox } from '../scripts/support/sandbox';
import { type Benchmark, compare, verdict, type Work } from './pairs';

function synth(sandbox: Sandbox, kind: string, count: number, outdir = sandbox.folder()): Work {
  return async () => {
    const start = performance.now();
    const { stdout } = await sandbox.run(process.execPath, [
      join(__dirname, 'synth.js'),
      kind,
      String(count),
      outdir,
    ]);
    return { milliseconds: performance.now() - start, kilobytes: Number(stdout) };
  };
}

function againstHandWritten(kind: string, count: number, timeTarget: number): Benchmark {
  return {
    title: `${count === 1 ? `Cold synth of one ${kind}` : `Synth of ${count} ${kind}s`}, against the same by hand`,
    run: (sandbox) =>
      compare({
        pairs: count === 1 ? 41 : 15,
        ours: synth(sandbox, kind, count),
        baseline: synth(sandbox, `${kind} by hand`, count),
        timeTarget,
      }),
  };
}

async function jsonBytes(sandbox: Sandbox, count: number): Promise<number> {
  const outdir = sandbox.folder();
  await synth(sandbox, 'a grant each', count, outdir)();
  return statSync(join(outdir, 'stacks/bench/cdk.tf.json')).size;
}

async function oversizedInput(sandbox: Sandbox): Promise<string> {
  const program = ['--max-old-space-size=512', join(ROOT, 'test/support/oversized.js')];
  const run = async (...args: string[]): Promise<string> =>
    (await sandbox.run(process.execPath, [...program, ...args])).stdout;
  const times: [number, string][] = [];
  for (const title of JSON.parse(await run())) times.push([JSON.parse(await run(title)).milliseconds, title]);
  const [most, title] = times.sort(([a], [b]) => b - a)[0];
  return `the slowest of ${times.length} is ${title}, at ${most.toFixed(0)} ms of CPU (target 1000)`;
}

export const PROCESSES: Benchmark[] = [
  againstHandWritten('QueuedResource', 1, 1.1),
  againstHandWritten('TpuVm', 1, 1.1),
  againstHandWritten('TpuVm', 1000, 1.5),
  againstHandWritten('QueuedResource', 1000, 1.5),
  againstHandWritten('TpuSlice', 200, 1.15),
  againstHandWritten('TpuNodePool', 200, 1.15),
  {
    title: 'Synth of 10000 TpuVms, against 1000',
    run: (sandbox) =>
      compare({
        pairs: 3,
        ours: synth(sandbox, 'TpuVm', 10_000),
        baseline: synth(sandbox, 'TpuVm', 1000),
        timeTarget: 11,
        memoryTarget: 11,
      }),
  },
  {
    title: 'JSON for 400 TPUs with a grant each, against 40',
    async run(sandbox) {
      const [ours, baseline] = [await jsonBytes(sandbox, 400), await jsonBytes(sandbox, 40)];
      return `size ${verdict(ours / baseline, 11)}; ${ours} bytes against ${baseline}`;
    },
  },
  { title: 'Input far past the limits, in a heap of 512 MB', run: oversizedInput },
];
