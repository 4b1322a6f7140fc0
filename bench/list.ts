/** `ls` against gcloud's own list, on one emulator. */
import { delimiter, join } from 'node:path';
import { TpuEmulator } from 'cdktf-google-tpu/testing';
import { ROOT } from '../scripts/support/root';
import type { Sandbox } from '../scripts/support/sandbox';
import { binary, binDirectory } from '../scripts/support/tools';
import { type Benchmark, compare, type Work } from './pairs';

const TPUS = 2000;
const ZONES = Array.from({ length: 20 }, (_, index) => `us-east${1 + (index >> 2)}-${'abcd'[index % 4]}`);

export const LIST: Benchmark = {
  title: `ls of ${TPUS} TPUs in ${ZONES.length} zones, against gcloud's list of all zones`,
  run: compareLists,
};

async function compareLists(sandbox: Sandbox): Promise<string> {
  const emulator = await TpuEmulator.start({ stepMs: 0 });
  const env = {
    TPUAPI_ENDPOINT: emulator.endpoint,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU: `${emulator.endpoint}/`,
    PATH: binDirectory('gcloud') + delimiter + process.env.PATH,
  };
  const listing =
    (program: string, line: string): Work =>
    async () => {
      const start = performance.now();
      const { stdout } = await sandbox.run(program, [...line.split(' '), '--project=my-project'], { env });
      const milliseconds = performance.now() - start;
      const rows = stdout.match(/^tpu-\d+ /gm)?.length;
      if (rows !== TPUS) throw new Error(`${line} printed ${rows} of ${TPUS} TPUs.`);
      return { milliseconds };
    };
  try {
    for (let index = 0; index < TPUS; index++) {
      const parent = `projects/my-project/locations/${ZONES[index % ZONES.length]}`;
      await fetch(`${emulator.endpoint}/v2/${parent}/nodes?nodeId=tpu-${index}`, {
        method: 'POST',
        headers: { authorization: 'Bearer bench' },
        body: JSON.stringify({ acceleratorType: 'v6e-16', runtimeVersion: 'v2-alpha-tpuv6e' }),
      });
    }
    const ours = listing(join(ROOT, 'dist/cdktf-google-tpu.js'), 'ls');
    const baseline = listing(binary('gcloud'), 'compute tpus tpu-vm list --zone=-');
    // gcloud's first run writes its caches.
    await baseline();
    return await compare({ pairs: 11, ours, baseline, timeTarget: 1 });
  } finally {
    await emulator.stop();
  }
}
