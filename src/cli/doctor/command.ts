import { Command } from 'commander';
import { jsonOption } from '../flags';
import { examples, EXIT, type ExitCode, exitWith, UsageError } from '../run';
import { stackOption } from '../stack/deployed';
import { inOwnFolder, NO_STACK_HERE, stacksMeant } from '../stack/find-stacks';
import type { Stack } from '../stack/stack';
import { skipSynthOption, type SynthFlags, withFreshSynth } from '../stack/synthesize';
import { jsonText, stdoutColors } from '../terminal';
import { examine } from './examine';
import { render } from './render';

interface Flags extends SynthFlags {
  readonly json?: boolean;
}

export const doctorCommand = (): Command =>
  new Command('doctor')
    .summary('say what would stop a deploy, and change nothing')
    .description(
      "Checks the tools, the login, the state's bucket, the APIs, the permissions, the zones' TPU types and the quota that a stack needs. It only reads. It exits with 1 if something would stop the deploy, and with 3 if it only could not tell.",
    )
    .addOption(stackOption())
    .addOption(skipSynthOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        ['cdktf-google-tpu doctor', 'Before a first deploy'],
        [
          'TF_VAR_zone=us-east5-b cdktf-google-tpu doctor --stack training',
          'One stack, whose zone is a variable',
        ],
      ),
    )
    .action((flags: Flags) =>
      withFreshSynth(flags, async (outdir) => {
        const stacks = stacksMeant(flags.stack, outdir);
        exitWith(await doctor(outdir ? stacks.map(inOwnFolder) : stacks, flags));
      }),
    );

async function doctor(stacks: Stack[], { json }: Flags): Promise<ExitCode> {
  if (stacks.length === 0) throw new UsageError(`There is no synthesized stack here. ${NO_STACK_HERE}`);
  const reports = await Promise.all(stacks.map(examine));
  console.log(json ? jsonText({ stacks: reports }, 2) : render(reports, stdoutColors()));
  const verdicts = reports.flatMap(({ findings }) => findings.map(({ verdict }) => verdict));
  if (verdicts.includes('stops')) return EXIT.failed;
  return verdicts.includes('could-not-tell') ? EXIT.partly : EXIT.done;
}
