/** `npm run bench [WORD]`: medians of ratios between whole processes. A word picks the benchmarks whose title has it. */
import { cpus } from 'node:os';
import { Sandbox } from '../scripts/support/sandbox';
import { KEEP } from './keep';
import { KEEPER } from './keeper';
import { LIST } from './list';
import type { Benchmark } from './pairs';
import { PROCESSES } from './processes';
import { PROVIDER_START } from './provider-start';
import { PYTHON } from './python';
import { RUNS } from './runs';
import { stockOuts } from './stock-outs';
import { TERRAFORM } from './terraform';

const BENCHMARKS: Benchmark[] = [
  ...PROCESSES,
  ...PROVIDER_START,
  ...TERRAFORM,
  KEEP,
  KEEPER,
  RUNS,
  LIST,
  PYTHON,
  { title: 'Simulated stock-outs', run: stockOuts },
];

async function main(): Promise<void> {
  const sandbox = await Sandbox.open();
  console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0].model}\n`);
  try {
    for (const { title, run } of BENCHMARKS)
      if (title.includes(process.argv[2] ?? ''))
        console.log(`${title}\n${(await run(sandbox)).replace(/^ */gm, '  ')}`);
  } finally {
    sandbox.close();
  }
}

void main();
