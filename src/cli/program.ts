import { Command } from 'commander';
import { adoptCommand } from './adopt/command';
import { doctorCommand } from './doctor/command';
import { emulatorCommand } from './emulator/command';
import { initCommand } from './init/command';
import { manifestIn } from './init/package-source';
import { keepCommand } from './keep/command';
import { lsCommand } from './ls/command';
import { pruneCommand } from './prune/command';
import { rehearseCommand } from './rehearse/command';
import { examples } from './run';
import { smokeTestCommand, type Synthesize } from './smoke-test/command';
import { sshCommand } from './ssh/command';
import { logsCommand } from './tpu-run/logs-command';
import { restartCommand, stopCommand } from './tpu-run/order-commands';
import { statusCommand } from './tpu-run/status-command';

const EXIT_CODES = `
Exit codes:
  0  done
  1  failed
  2  the command line is wrong
  3  done in part: something could not be read or was left, and the output says what

It logs in as the bundled provider does: GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_CREDENTIALS or
application default credentials. TPUAPI_ENDPOINT points it at an emulator.`;

export const program = (packageRoot: string, synthesize: Synthesize): Command =>
  new Command('cdktf-google-tpu')
    .description('See, adopt, clean up and keep Google Cloud TPUs, and follow the jobs on them.')
    .version(manifestIn(packageRoot).version)
    .addCommand(doctorCommand())
    .addCommand(lsCommand())
    .addCommand(adoptCommand())
    .addCommand(pruneCommand())
    .addCommand(keepCommand())
    .addCommand(statusCommand())
    .addCommand(logsCommand())
    .addCommand(restartCommand())
    .addCommand(stopCommand())
    .addCommand(sshCommand())
    .addCommand(rehearseCommand())
    .addCommand(initCommand(packageRoot))
    .addCommand(emulatorCommand('cdktf-google-tpu emulator'))
    .addCommand(smokeTestCommand('cdktf-google-tpu smoke-test', synthesize))
    .addHelpText(
      'after',
      `${examples(
        ['cdktf-google-tpu ls --project my-project', 'What runs, and what it costs'],
        ['cdktf-google-tpu adopt --project my-project > adopted.ts', 'Bring it under code'],
        ['cdktf-google-tpu keep --help', 'The flags and examples of one command'],
      )}\n${EXIT_CODES}`,
    );
