import { Command } from 'commander';
import { CAPACITY_NAMES } from '../../contract/capacity-type';
import { jsonOption } from '../flags';
import { examples, EXIT, exitWith } from '../run';
import { stackOption } from '../stack/deployed';
import { type Colors, counted, jsonText, printable, stdoutColors, tell } from '../terminal';
import { findRuns, RUN_ARGUMENT } from './find-runs';
import { type RunStatus, statusOf } from './status';

export const statusCommand = (): Command =>
  new Command('status')
    .summary('show how a run is doing')
    .description(
      "Shows a TpuRun's TPU, phase, restarts and cost and, after a crash, the first host that failed with its last lines.",
    )
    .argument('[run]', `${RUN_ARGUMENT} (default: every run)`)
    .addOption(stackOption())
    .addOption(jsonOption())
    .addHelpText('after', examples(['cdktf-google-tpu status train', "From the project's folder"]))
    .action(status);

async function status(name: string | undefined, flags: { stack?: string; json?: boolean }): Promise<void> {
  const runs = await Promise.all((await findRuns(name, flags.stack)).map(statusOf));
  console.log(
    flags.json ? jsonText({ runs }, 2) : runs.map((run) => describe(run, stdoutColors())).join('\n\n'),
  );
  const notRead = runs.flatMap((run) => run.notRead);
  notRead.forEach(tell);
  if (notRead.length > 0) exitWith(EXIT.partly);
}

function describe(run: RunStatus, colors: Colors): string {
  const {
    name,
    phase = 'UNKNOWN',
    since,
    tpu,
    attempt,
    hosts,
    restarts,
    maxRestarts,
    preemptions,
    failure,
  } = run;
  const paint =
    phase === 'FAILED' ? colors.red : ['RUNNING', 'SUCCEEDED'].includes(phase) ? colors.green : colors.yellow;
  const ofMost = maxRestarts === undefined ? '' : ` of ${maxRestarts}`;
  const rows = {
    TPU:
      tpu &&
      `${tpu.name} is ${tpu.state} in ${tpu.zone}${tpu.capacityType ? ` (${CAPACITY_NAMES[tpu.capacityType]})` : ''}`,
    Attempt: attempt && `${attempt}${hosts ? `, on ${counted(hosts, 'host')}` : ''}`,
    Restarts: attempt && `${restarts}${ofMost}, and ${counted(preemptions!, 'preemption')}`,
    Cost: attempt && costText(run),
    Checkpoints: run.checkpointUrl,
  };
  const lines = [
    ...Object.entries(rows).flatMap(([label, text]) => (text ? `${label.padEnd(12)}${text}` : [])),
    ...(failure ? ['', ...failureLines(run)] : []),
    ...run.notes.flatMap((note) => ['', note]),
  ];
  const heading = `${colors.bold(printable(name))} ${paint(phase)}${since ? ` since ${since}` : ''}`;
  return [heading, ...lines.map((line) => line && `  ${printable(line)}`)].join('\n');
}

function costText({ chipHours, usd, maxUsd }: RunStatus): string | undefined {
  const dollars =
    maxUsd === undefined ? '' : `, ${usd === undefined ? 'at most ' : ''}${maxUsd.toFixed(2)} USD`;
  return chipHours === undefined ? undefined : `${chipHours.toFixed(2)} chip hours${dollars}`;
}

function failureLines({ name, failure }: RunStatus): string[] {
  const { host, attempt, message, lines } = failure!;
  if (host === undefined) return [attempt ? `Attempt ${attempt} failed. ${message}` : message];
  return [
    `Attempt ${attempt} failed first on host ${host}. ${message}`,
    ...(lines ? lines.split('\n').map((line) => `  ${line}`) : []),
    `The rest: cdktf-google-tpu logs ${name} --host ${host} --attempt ${attempt}`,
  ];
}
