import { Command } from 'commander';
import { durationOption, eachOf, jsonOption, projectOption, zonesOption } from '../flags';
import { describeNotRead } from '../google/google';
import { cloudTpuRow } from '../ls/cloud-tpu-rows';
import { COLUMNS } from '../ls/render';
import type { Row } from '../ls/row';
import { examples, EXIT, type ExitCode, exitWith, UsageError } from '../run';
import { stackNamed, stacksHere } from '../stack/find-stacks';
import { type Column, table } from '../table';
import { counted, isConfirmed, jsonText, oneLine, stdoutColors, tell } from '../terminal';
import { type DeleteOutcome, Deletion } from './delete';
import { type Finding, findPrunable } from './findings';
import { tidyJournals } from './journals';
import { isNamed, type Verdict } from './verdict';

interface Flags {
  readonly project?: string;
  readonly zone?: string[];
  readonly orphan?: string[];
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly json?: boolean;
  readonly wait: number;
}

type Line = Row & { readonly project: string; readonly verdict: Verdict['is']; readonly why: string };

const RESULTS = { deleted: 'Deleted', left: 'Left', failed: 'Could not delete' };

export const pruneCommand = (): Command =>
  new Command('prune')
    .summary("delete ended and expired TPUs and a stack's orphans, after a yes")
    .description(
      'Lists the TPUs that have ended or are past their expiresAfter, and those that a stack made and its state has lost. It deletes them only after a yes.',
    )
    .argument('[stacks...]', 'synthesized stacks, by name or folder (default: all that are here)')
    .addOption(projectOption("the project (default: the stacks', or else GOOGLE_PROJECT)"))
    .addOption(zonesOption())
    .option(
      '--orphan <names>',
      "your word that no state has these TPUs, which have the stack's label; NAME or ZONE/NAME, with commas or repeated",
      eachOf((typed) => typed.trim()),
    )
    .option('--yes', 'delete without asking')
    .option('--dry-run', 'only list')
    .addOption(jsonOption('print JSON; it never asks, so it deletes only with --yes'))
    .addOption(
      durationOption('--wait', 'how long to wait for a TPU that Google is still creating or deleting', '2h'),
    )
    .addHelpText(
      'after',
      examples(
        ['cdktf-google-tpu prune', "In a project's folder, after a deploy was killed"],
        [
          'cdktf-google-tpu prune --project my-project --dry-run',
          'Anywhere: the ended requests that hold quota',
        ],
      ),
    )
    .action(async (names: string[], flags: Flags) => exitWith(await prune(names, flags)));

const lineOf = ({ tpu, verdict }: Finding): Line => ({
  project: tpu.project,
  ...cloudTpuRow(tpu),
  verdict: verdict.is,
  why: verdict.why,
});

function printSection(heading: string, findings: readonly Finding[]): void {
  const { name, zone, kind, shape, state, age, price } = COLUMNS;
  const columns: Column<Line>[] = [name, zone, kind, shape, state, age, price];
  for (const project of new Set(findings.map(({ tpu }) => tpu.project))) {
    const lines = findings.filter(({ tpu }) => tpu.project === project).map(lineOf);
    console.log(
      `${heading}, in project ${oneLine(project)}:\n${table(columns, lines, ({ why }) => why, stdoutColors())}\n`,
    );
  }
}

async function prune(names: string[], flags: Flags): Promise<ExitCode> {
  const stacks = names.length > 0 ? names.map((name) => stackNamed(name)) : stacksHere();
  if (stacks.length === 0)
    tell(
      'There is no synthesized stack here, so it cannot look for orphans, or tell which TPUs a stack has imported.',
    );
  const { orphan: vouchedFor = [] } = flags;
  const listing = await findPrunable(stacks, flags.project, flags.zone, vouchedFor);
  const { findings, notRead, views } = listing;
  vouchedFor.forEach((typed) => checkNamesOne(typed, findings));
  const those = (is: Verdict['is']): Finding[] => findings.filter(({ verdict }) => verdict.is === is);
  const doomed = [...those('orphan'), ...those('expired'), ...those('ended')];
  if (!flags.json) {
    printSection('Left alone', those('left'));
    printSection('Ended', those('ended'));
    printSection('Expired', those('expired'));
    printSection('Orphans', those('orphan'));
    if (doomed.length === 0) console.log('Nothing to delete.');
  }
  const gaps = [
    ...notRead.map(describeNotRead),
    ...views.flatMap(({ stack, lock }) => (lock ? `Stack ${stack.name}: ${lock}` : [])),
  ];
  gaps.forEach(tell);

  const outcomes = new Map<Finding, DeleteOutcome>();
  const onlyLists = flags.dryRun || (flags.json && !flags.yes) || doomed.length === 0;
  if (!onlyLists) {
    if (!flags.yes && !(await isConfirmed(questionAbout(doomed), process.stderr))) {
      tell('Nothing was deleted. Answer yes, or pass --yes.');
      return EXIT.partly;
    }
    await new Deletion(doomed, { stacks, vouchedFor }, (finding, { result, why }) => {
      outcomes.set(finding, { result, why });
      const line = `${RESULTS[result]} ${finding.tpu.name} in ${finding.tpu.zone}. ${why ?? ''}`;
      (flags.json ? console.error : console.log)(oneLine(line));
    }).run(flags.wait);
  }
  const deleted = doomed.filter((finding) => outcomes.get(finding)?.result === 'deleted');
  if (!flags.dryRun) await tidyJournals(listing, deleted);
  const tpus = findings.map((finding) => ({ ...lineOf(finding), ...outcomes.get(finding) }));
  if (flags.json) console.log(jsonText({ tpus, notRead }, 2));
  const results = [...outcomes.values()].map(({ result }) => result);
  if (results.includes('failed')) return EXIT.failed;
  const leavesSuspect = findings.some(({ verdict }) => verdict.isUnproven);
  return gaps.length > 0 || leavesSuspect || results.includes('left') ? EXIT.partly : EXIT.done;
}

function checkNamesOne(typed: string, findings: readonly Finding[]): void {
  const places = findings
    .filter(({ tpu }) => isNamed(tpu, typed))
    .map(({ tpu }) => `${tpu.zone}/${tpu.name}`);
  if (places.length === 1) return;
  const remedy =
    places.length === 0
      ? 'Without --orphan, prune lists what it can name.'
      : `Several TPUs have that name. Give the zone, as in ${places[0]}, and --project if need be.`;
  throw new UsageError(`--orphan is ${JSON.stringify(typed)}, which is not one TPU of the list. ${remedy}`);
}

function questionAbout(doomed: readonly Finding[]): string {
  const live = doomed.filter(({ tpu }) => tpu.status.phase !== 'ended').length;
  const warning = live > 0 ? `, ${live} of which ${live === 1 ? 'has' : 'have'} not ended` : '';
  return `Delete ${counted(doomed.length, 'TPU')}${warning}?`;
}
