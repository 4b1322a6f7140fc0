import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { Command } from 'commander';
import {
  type Job,
  RUNS_FOLDER,
  SYNTHESIZED_CODE,
  SYNTHESIZED_RUN,
  type SynthesizedRun,
} from '../../contract/run';
import { badValue, durationOption, jsonOption, wholeNumber } from '../flags';
import { examples, EXIT, exitWith, stopSignal, UsageError } from '../run';
import { oneNamed, stackOption } from '../stack/deployed';
import { stacksMeant } from '../stack/find-stacks';
import { skipSynthOption, type SynthFlags, withFreshSynth } from '../stack/synthesize';
import { jsonText, printable, stdoutColors } from '../terminal';
import { Rehearsal, type Rehearsed, type Verdict } from './rehearsal';

interface Flags extends SynthFlags {
  readonly hosts: number;
  readonly preemptAfter?: number;
  readonly timeout: number;
  readonly env?: Record<string, string>;
  readonly venv?: string;
  readonly setup: boolean;
  readonly json?: boolean;
}

const MOST_HOSTS = 64;

function readVariable(typed: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([A-Za-z_][\w.-]*)=(.*)$/s.exec(typed) ?? [];
  if (name) return { ...earlier, [name]: value };
  throw badValue('--env', typed, 'Write it as NAME=VALUE.');
}

function readEnvironment(typed: string): string {
  if (existsSync(join(typed, 'bin/python'))) return resolve(typed);
  throw badValue('--venv', typed, 'It has no bin/python. Name the folder of a virtual environment.');
}

export const rehearseCommand = (): Command =>
  new Command('rehearse')
    .summary('prove on this machine that a run resumes')
    .description(
      "Synthesizes the app, runs its TpuRun on this machine's CPUs, preempts it, starts it again, and says whether it read its checkpoint. It needs python3 with pip, and no Google account.",
    )
    .argument('<run>', "a run's name, or its construct's id")
    .argument('[command...]', 'after --, a command in place of its own, such as one for a smaller model')
    .option('--hosts <number>', 'how many hosts', wholeNumber('--hosts', 1, MOST_HOSTS), 2)
    .addOption(durationOption('--preempt-after', 'when to preempt it (default: at its first checkpoint)'))
    .addOption(durationOption('--timeout', 'how long each of its two attempts may run', '15m'))
    .option('--env <name=value>', "a variable in place of the run's own; may be repeated", readVariable)
    .option(
      '--venv <folder>',
      'a virtual environment in place of its requirements or its image',
      readEnvironment,
    )
    .option('--no-setup', 'leave out its setup, as for one that needs root')
    .addOption(stackOption())
    .addOption(skipSynthOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        ['cdktf-google-tpu rehearse train', 'As two hosts'],
        [
          'cdktf-google-tpu rehearse train --venv .venv -- python train.py --tiny',
          'With your own packages, and less work',
        ],
      ),
    )
    .action((typed: string, words: string[], flags: Flags) =>
      withFreshSynth(flags, (outdir) => rehearse(typed, words, flags, outdir)),
    );

/** A stack's folder keeps the files of runs that have left the code, so its configuration decides. */
function synthesizedRuns(stackName: string | undefined, outdir?: string): { name: string; agent: string }[] {
  const runs = stacksMeant(stackName, outdir).flatMap(({ folder, configuration }) =>
    Object.values(configuration.resource?.google_storage_bucket_object ?? {}).flatMap(({ source }) => {
      const [top, name, file] = String(source).split('/');
      return top === RUNS_FOLDER && file?.endsWith('.pyz')
        ? { name, agent: join(folder, top, name, file) }
        : [];
    }),
  );
  if (runs.length > 0) return runs;
  throw new UsageError("No stack here has a TpuRun. Add one, and run this in the project's folder.");
}

function forThisMachine(agent: string, words: string[], flags: Flags): Rehearsed {
  const folder = dirname(agent);
  const run: SynthesizedRun = JSON.parse(readFileSync(join(folder, SYNTHESIZED_RUN), 'utf8'));
  const { code, python, requirements, setup, image, secrets: declared = {} } = run.job;
  // The job would look for chips.
  const env = { ...run.job.env, JAX_PLATFORMS: 'cpu', ...flags.env };
  const names = Object.keys(declared).filter((name) => !Object.hasOwn(env, name));
  const job: Job = {
    code,
    ...(!flags.venv && { python, requirements }),
    setup: flags.setup ? setup : undefined,
    command: words.length > 0 ? words : run.job.command,
    env,
    secrets: Object.fromEntries(names.map((name) => [name, name])),
  };
  const unknown = (what: string, remedy: string): string => `${what} is known only at deploy. ${remedy}`;
  const lacking = [
    image !== undefined &&
      !flags.venv &&
      'It has an image, which is not run here. Pass --venv with the same packages.',
    !job.command && "It runs its image's entry point. Pass the command after --.",
    job.command?.some((word) => word === null) &&
      unknown('A word of its command', 'Pass a command after --.'),
    job.python === null && unknown('Its python', 'Pass --venv.'),
    job.setup === null && unknown('A part of its setup', 'Pass --no-setup.'),
    ...Object.entries(env).map(
      ([name, value]) => value === null && unknown(name, `Pass --env ${name}=VALUE.`),
    ),
    ...names.map((name) => process.env[name] === undefined && `${name} is a secret. Set it in this shell.`),
  ].filter(Boolean);
  if (lacking.length > 0) throw new UsageError(lacking.join('\n'));
  const ownEnvironment = flags.venv && {
    VIRTUAL_ENV: flags.venv,
    PATH: join(flags.venv, 'bin') + delimiter + process.env.PATH,
  };
  return {
    agent,
    archive: join(folder, SYNTHESIZED_CODE),
    run: { ...run, job },
    secrets: Object.fromEntries(names.map((name) => [name, process.env[name]!])),
    variables: { ...process.env, ...ownEnvironment },
    hosts: flags.hosts,
    preemptAfterMs: flags.preemptAfter,
    timeoutMs: flags.timeout,
  };
}

async function rehearse(typed: string, words: string[], flags: Flags, outdir?: string): Promise<void> {
  const { name, agent } = oneNamed(typed, synthesizedRuns(flags.stack, outdir), 'run');
  const rehearsed = forThisMachine(agent, words, flags);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tpu-rehearsal-')));
  try {
    const verdict = await new Rehearsal(rehearsed, scratch, stopSignal()).run();
    console.log(flags.json ? jsonText({ name, ...verdict }, 2) : describe(name, verdict));
    exitWith(verdict.hasResumed ? EXIT.done : EXIT.failed);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function describe(name: string, { hasResumed, message, failure }: Verdict): string {
  const colors = stdoutColors();
  const cause = failure
    ? [`${failure.host === undefined ? '' : `Host ${failure.host}: `}${failure.message}`, failure.lines ?? '']
    : [];
  const lines = cause.filter(Boolean).flatMap((text) => text.split('\n'));
  const heading = `${name} ${hasResumed ? colors.green('resumes') : colors.red('does not resume')}. ${message}`;
  return [heading, ...lines.map((line) => `  ${printable(line)}`)].join('\n');
}
