/** The flags that several commands share. Each reader cleans a value as people type it, or names the remedy. */
import { Option } from 'commander';
import { durationSeconds } from '../formats/duration';
import { lastSegment } from '../formats/resource-paths';
import { didYouMean } from '../formats/suggestions';
import { UsageError } from './run';

const LONGEST_TIMER_SECONDS = 7 * 86_400;

export const badValue = (flag: string, value: string, remedy: string): UsageError =>
  new UsageError(`${flag} is ${JSON.stringify(value)}. ${remedy}`);

function readProject(typed: string): string {
  const id = typed
    .trim()
    .toLowerCase()
    .replace(/^projects\//, '');
  if (/^[a-z0-9][a-z0-9.:_-]*$/.test(id)) return id;
  throw badValue('--project', typed, "Pass the project's id, such as my-project, not its display name.");
}

function readZone(typed: string): string {
  const zone = lastSegment(typed.trim().toLowerCase());
  if (/^[a-z]+-[a-z]+\d+$/.test(zone))
    throw badValue('--zone', typed, `That is a region. Name a zone in it, such as ${zone}-a.`);
  if (/^[a-z]+(-[a-z0-9]+){2,}$/.test(zone)) return zone;
  throw badValue('--zone', typed, 'Write it as Google does, such as us-east5-a.');
}

/** For a flag that may be repeated, or given a list with commas. */
export const eachOf =
  <T>(read: (typed: string) => T) =>
  (typed: string, earlier: T[] = []): T[] => [...new Set([...earlier, ...typed.split(',').map(read)])];

export const oneOf =
  <T extends string>(flag: string, choices: readonly T[]) =>
  (typed: string): T => {
    const choice = choices.find((each) => each === typed.trim().toLowerCase());
    if (choice) return choice;
    throw badValue(flag, typed, didYouMean(typed.trim(), choices));
  };

export const wholeNumber =
  (flag: string, least: number, most = Infinity) =>
  (typed: string): number => {
    const number = /^\d+$/.test(typed.trim()) ? Number(typed) : NaN;
    if (number >= least && number <= most) return number;
    throw badValue(
      flag,
      typed,
      `Pass a whole number ${most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`}.`,
    );
  };

export const projectOption = (description = 'the project (default: GOOGLE_PROJECT)'): Option =>
  new Option('--project <id>', description).argParser(readProject);

export const zoneOption = (description: string): Option =>
  new Option('--zone <zone>', description).argParser(readZone);

export const zonesOption = (): Option =>
  new Option('--zone <zones>', 'only these zones, with commas or repeated (default: all)').argParser(
    eachOf(readZone),
  );

export const jsonOption = (description = 'print JSON'): Option => new Option('--json', description);

/** A duration, read as milliseconds. */
export function durationOption(flag: string, description: string, byDefault?: string): Option {
  const read = (typed: string): number => {
    const seconds = durationSeconds(typed);
    if (seconds && seconds <= LONGEST_TIMER_SECONDS) return seconds * 1000;
    throw badValue(flag, typed, 'Write it with a unit, as 30s, 5m or 2h, and keep it above 0 and within 7d.');
  };
  const option = new Option(`${flag} <duration>`, description).argParser(read);
  return byDefault ? option.default(read(byDefault), byDefault) : option;
}
