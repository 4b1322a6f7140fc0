/** What `doctor` has found, in the form that `--json` prints. */
import { singleQuoted } from '../terminal';

export const CHECKS = [
  'tools',
  'login',
  'project',
  'state',
  'apis',
  'permissions',
  'types',
  'quota',
] as const;
export type Check = (typeof CHECKS)[number];

/** A note is about something that is amiss and does not stop this deploy. */
export type Verdict = 'ok' | 'note' | 'could-not-tell' | 'stops';

export interface Finding {
  readonly verdict: Verdict;
  /** Several, where one cause has left them all open. */
  readonly checks: Check[];
  readonly message: string;
  /** A command to paste, or else a sentence. */
  readonly remedy?: string;
}

const finding =
  (verdict: Verdict) =>
  (checks: Check | Check[], message: string, remedy?: string): Finding => ({
    verdict,
    checks: [checks].flat(),
    message,
    remedy,
  });

export const ok = finding('ok');
export const note = finding('note');
export const couldNotTell = finding('could-not-tell');
export const stops = finding('stops');

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export function groupedBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)!.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** A list for a sentence, which a large fleet does not make long. */
export function some(names: string[], most = 3, separator = ', '): string {
  const all = unique(names);
  return all.length > most
    ? `${all.slice(0, most).join(separator)} and ${all.length - most} more`
    : all.join(separator);
}

/** A word of a command to paste. Names come from the stack, and must stay text in a shell. */
export const word = (text: string): string => (/^[\w@%+:,./-]+$/.test(text) ? text : singleQuoted(text));

export const createBucket = (url: string, project?: string): string =>
  `gcloud storage buckets create ${word(url)}${project ? ` --project=${word(project)}` : ''} --uniform-bucket-level-access`;

/** Says each cause once, and `ok` in one line for a check that has neither a fault nor a doubt. */
export function condensed(findings: Finding[]): Finding[] {
  const amiss = groupedBy(
    findings.filter(({ verdict }) => verdict !== 'ok'),
    ({ verdict, message, remedy }) => `${verdict} ${message} ${remedy}`,
  ).map((same) => ({
    ...same[0],
    checks: CHECKS.filter((check) => same.some(({ checks }) => checks.includes(check))),
  }));
  const fine = CHECKS.filter(
    (check) => !amiss.some(({ verdict, checks }) => verdict !== 'note' && checks.includes(check)),
  ).flatMap((check) => {
    const messages = findings
      .filter(({ verdict, checks }) => verdict === 'ok' && checks[0] === check)
      .map(({ message }) => message);
    return messages.length > 0 ? ok(check, some(messages, 3, '; ')) : [];
  });
  const order: Verdict[] = ['ok', 'note', 'could-not-tell', 'stops'];
  return [...fine, ...amiss].sort(
    (a, b) =>
      order.indexOf(a.verdict) - order.indexOf(b.verdict) ||
      CHECKS.indexOf(a.checks[0]) - CHECKS.indexOf(b.checks[0]),
  );
}
