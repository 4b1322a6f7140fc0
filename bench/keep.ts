/** How soon `keep` begins to bring a preempted fleet back, against Terraform's own plan of the same stack. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/support/root';
import { binary } from '../scripts/support/tools';
import { type Benchmark, compare, type Sample } from './pairs';
import { addFleet, initialized, onEmulator } from './terraform';

const SIZE = 500;

export const KEEP: Benchmark = {
  title: `keep's first delete in a preempted fleet of ${SIZE}, against a plan of that fleet`,
  run: (sandbox) =>
    onEmulator({}, async (emulator) => {
      const { terraform, folder } = await initialized(sandbox, (stack) => addFleet(stack, SIZE, emulator));
      await terraform('apply', '-auto-approve', '-parallelism=100');
      const wholeRuns: string[] = [];
      const ours = async (): Promise<Sample> => {
        emulator.nodes.forEach(({ name }) => emulator.preempt(name));
        const [start, before] = [performance.now(), emulator.calls.length];
        const keeping = sandbox.run(join(ROOT, 'dist/cdktf-google-tpu.js'), ['keep', folder, '--once'], {
          env: { TERRAFORM_BINARY_NAME: binary('terraform') },
        });
        while (!emulator.calls.slice(before).some(({ method }) => method === 'DELETE'))
          await Promise.race([sleep(20), keeping]);
        const milliseconds = performance.now() - start;
        await keeping;
        wholeRuns.push((performance.now() - start).toFixed(0));
        return { milliseconds };
      };
      const result = await compare({ pairs: 3, ours, baseline: () => terraform('plan'), timeTarget: 1 });
      return `${result}; the whole runs took ${wholeRuns.join(', ')} ms`;
    }),
};
