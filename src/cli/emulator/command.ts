import { Command, Option } from 'commander';
import type { TpuEmulatorOptions } from '../../testing/emulator/options';
import { wholeNumber } from '../flags';
import { examples } from '../run';

const numberOption = (flag: string, description: string, least: number, most?: number): Option =>
  new Option(`${flag} <n>`, description).argParser(wholeNumber(flag, least, most));

/** `program` is what the user types to run it. */
export const emulatorCommand = (program: string): Command =>
  new Command(program.split(' ').at(-1))
    .summary('serve a Cloud TPU API on this machine')
    .description(
      'Serves a Cloud TPU API on 127.0.0.1 until it is interrupted. POST /emulator/inject, /hold, /runOutOfCapacity, /preempt, /sicken and others cause faults; /emulator/state shows what it holds.',
    )
    .addOption(numberOption('--port', 'the port; 0 picks a free one', 0, 65_535).default(8470))
    .addOption(numberOption('--step-ms', 'how long each state lasts (default: 20)', 0))
    .addOption(numberOption('--page-size', 'the most items in a page of a list (default: 100)', 1))
    .addOption(numberOption('--latency-ms', 'how long each call takes (default: 0)', 0))
    .addOption(numberOption('--creates-per-minute', 'answer more creates than this with 429', 1))
    .option('--refuses-deletes-over-http', 'refuse a delete with HTTP 400, not in its operation')
    .option('--echoes-multislice-params', 'read a multislice back with its count block')
    .addHelpText('after', examples([`${program} --step-ms 2000`, 'Slow enough to watch']))
    .action(async (options: TpuEmulatorOptions) => {
      const { TpuEmulator } = await import('../../testing/emulator/tpu-emulator.js');
      const { endpoint } = await TpuEmulator.start(options).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'EADDRINUSE') throw error;
        throw new Error(`Port ${options.port} is in use. Pass another --port, or 0 for a free one.`);
      });
      console.log(
        `Cloud TPU API emulator at ${endpoint}\n  export TPUAPI_ENDPOINT=${endpoint} GOOGLE_OAUTH_ACCESS_TOKEN=emulator`,
      );
    });
