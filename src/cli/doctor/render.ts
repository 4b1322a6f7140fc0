import { type Colors, counted, oneLine } from '../terminal';
import type { Report } from './examine';
import type { Finding, Verdict } from './finding';

const MARKS = {
  ok: ['ok', 'green'],
  note: ['note', 'yellow'],
  'could-not-tell': ['could not tell', 'yellow'],
  stops: ['STOPS', 'red'],
} as const satisfies Record<Verdict, [string, keyof Colors]>;

/** A remedy has a line of its own, unbroken, so that it can be pasted. */
function linesOf(title: string, findings: Finding[], colors: Colors): string[] {
  const width = Math.max(...findings.map(({ verdict }) => MARKS[verdict][0].length));
  const lines = findings.flatMap(({ verdict, checks, message, remedy }) => {
    const [mark, color] = MARKS[verdict];
    const line = `  ${colors[color](mark.padEnd(width))}  ${checks.join(', ')}: ${oneLine(message)}`;
    return remedy ? [line, `${' '.repeat(width + 6)}${oneLine(remedy)}`] : [line];
  });
  return findings.length > 0 ? [colors.bold(oneLine(title)), ...lines, ''] : [];
}

function summaryOf(findings: Finding[]): string {
  const faults = findings.filter(({ verdict }) => verdict === 'stops').length;
  if (faults > 0) return `${counted(faults, 'thing')} would stop the deploy.`;
  return findings.some(({ verdict }) => verdict === 'could-not-tell')
    ? 'Nothing that could be checked would stop the deploy.'
    : 'Nothing found would stop the deploy. Only a deploy shows whether Google has the capacity.';
}

/** What holds for every stack, such as a missing login, is said once. */
export function render(reports: Report[], colors: Colors): string {
  const isShared = (finding: Finding): boolean =>
    reports.length > 1 &&
    reports.every(({ findings }) =>
      findings.some((each) => JSON.stringify(each) === JSON.stringify(finding)),
    );
  const sections: [string, Finding[]][] = [
    ['Every stack', reports[0].findings.filter(isShared)],
    ...reports.map(({ stack, findings }): [string, Finding[]] => [
      `Stack ${stack}`,
      findings.filter((each) => !isShared(each)),
    ]),
  ];
  const lines = sections.flatMap(([title, findings]) => linesOf(title, findings, colors));
  return [...lines, summaryOf(sections.flatMap(([, findings]) => findings))].join('\n');
}
