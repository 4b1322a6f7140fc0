import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import type { TpuEmulatorOptions } from '../../testing/emulator/options';
import type { TpuEmulator } from '../../testing/emulator/tpu-emulator';
import { wholeNumber } from '../flags';
import { examples, stopSignal, UsageError } from '../run';
import { singleQuoted } from '../terminal';
import { runCommand } from './run-command';

const USUAL_PORT = 8470;

const numberOption = (flag: string, description: string, least: number, most?: number): Option =>
  new Option(`${flag} <n>`, description).argParser(wholeNumber(flag, least, most));

/** `program` is what the user types to run it. */
export const emulatorCommand = (program: string): Command =>
  new Command(program.split(' ').at(-1))
    .summary('stand in for Google on this machine, to rehearse a deploy')
    .description(
      'Serves a Cloud TPU API on 127.0.0.1 until it is interrupted. Given a command after --, it serves all APIs on a free port, runs the command against them with a state of its own, and ends with its exit code. POST /emulator/inject, /hold, /runOutOfCapacity, /preempt, /sicken and others cause faults; /emulator/state shows what it holds.',
    )
    .usage('[options] [-- command...]')
    .argument('[command...]', 'a program to run against it, with its arguments')
    .option('--all-apis', 'also serve Cloud Storage, Compute Engine, GKE, IAM and what else a stack needs')
    .addOption(numberOption('--port', `the port; 0 picks a free one (default: ${USUAL_PORT})`, 0, 65_535))
    .addOption(numberOption('--step-ms', 'how long each state lasts (default: 20)', 0))
    .addOption(numberOption('--page-size', 'the most items in a page of a list (default: 100)', 1))
    .addOption(numberOption('--latency-ms', 'how long each call takes (default: 0)', 0))
    .addOption(numberOption('--creates-per-minute', 'answer more creates than this with 429', 1))
    .option('--refuses-deletes-over-http', 'refuse a delete with HTTP 400, not in its operation')
    .option('--echoes-multislice-params', 'read a multislice back with its count block')
    .addHelpText(
      'after',
      examples(
        [`${program} -- npx cdktf deploy`, 'Rehearse a deploy of the whole stack'],
        [`${program} -- bash`, 'A shell in which to deploy, edit and destroy'],
        [`${program} --step-ms 2000`, 'Only the Cloud TPU API, slow enough to watch'],
      ),
    )
    .action(async (command: string[], flags: TpuEmulatorOptions) => {
      if (command.length === 0) return serve({ port: USUAL_PORT, ...flags });
      if (!process.argv.includes('--'))
        throw new UsageError(`"${command[0]}" is no option. To run it, put -- before it.`);
      // With only the TPUs redirected, the command would meet the real state and the rest of Google.
      const emulator = await start({ ...flags, allApis: true });
      console.error(`Rehearsing against the emulator at ${emulator.endpoint}, with a state of its own.`);
      process.exitCode = await runCommand(command, emulator.environment).finally(() => emulator.stop());
    });

async function start(options: TpuEmulatorOptions): Promise<TpuEmulator> {
  const { TpuEmulator } = await import('../../testing/emulator/tpu-emulator.js');
  const projectFolder = existsSync('cdktf.json') ? process.cwd() : undefined;
  return TpuEmulator.start({ ...options, projectFolder }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${options.port} is in use. Pass another --port, or 0 for a free one.`);
  });
}

const quoted = (value: string): string => (/^[\w./:,-]+$/.test(value) ? value : singleQuoted(value));

async function serve(options: TpuEmulatorOptions): Promise<void> {
  const emulator = await start(options);
  const { endpoint, environment } = emulator;
  // It may have a temporary folder to remove.
  if (options.allApis) stopSignal().addEventListener('abort', () => void emulator.stop());
  const settings = Object.entries(environment).map(([name, value]) => `${name}=${quoted(value)}`);
  console.log(
    `Cloud TPU API emulator at ${endpoint}\n  export ${settings.join(options.allApis ? ' \\\n    ' : ' ')}`,
  );
}
