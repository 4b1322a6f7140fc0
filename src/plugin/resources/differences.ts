/** Compares a request with what Google returns, which has defaults filled in and names completed. */
import { withoutSupport } from '../../contract/support-block';
import { lastSegment, withoutApiHost } from '../../formats/resource-paths';

const isSet = (value: unknown): boolean => Boolean(value);

/** Fields that count as a difference when only Google has them. Any other such field is taken for Google's default. */
const NOT_A_DEFAULT: [RegExp, (value: never) => boolean][] = [
  [
    /^(schedulingConfig\.(spot|preemptible|reserved|reservationName)|spot|reservationName|runDuration)$/,
    isSet,
  ],
  [/^node\.schedulingConfig\.preemptible$/, isSet],
  [/\b(enableExternalIps|canIpForward|enableSecureBoot|kmsKeyName|autocheckpointEnabled|sourceDisk)$/, isSet],
  [/\bnetwork$/, (network: string) => lastSegment(network) !== 'default'],
  [/\bemail$/, (email: string) => !/^default$|-compute@developer\./.test(email)],
  [/\bmode$/, (mode: string) => mode === 'READ_ONLY'],
];

export const differenceLine = (path: string, wanted: unknown, found: unknown): string =>
  `${path}: the code says ${shown(wanted)}, Google has ${shown(found)}`;

/** One line for each field in which Google's resource differs from the request. */
export function differences(wanted: unknown, found: unknown, path = ''): string[] {
  const line = (): string[] => [differenceLine(path, wanted, found)];
  const isAbsent = wanted === undefined;
  if (
    isAbsent &&
    NOT_A_DEFAULT.some(
      ([pattern, differs]) => pattern.test(path) && found !== undefined && differs(found as never),
    )
  )
    return line();
  if (typeof (wanted ?? found) !== 'object') return isAbsent || isSame(wanted, found, path) ? [] : line();
  if (Array.isArray(wanted) && /\b(scope|tags)$/.test(path)) {
    const present = ((found ?? []) as string[]).map(lastSegment);
    return wanted.every((item) => present.includes(lastSegment(item))) ? [] : line();
  }
  if (Array.isArray(wanted) && wanted.length !== ((found ?? []) as unknown[]).length) return line();
  const [ours, theirs] = [wanted ?? {}, found ?? {}] as Record<string, unknown>[];
  const keys = new Set([
    ...Object.keys(ours),
    ...(/\b(labels|metadata)$/.test(path) ? [] : Object.keys(theirs)),
  ]);
  return [...keys].flatMap((key) => differences(ours[key], theirs[key], path ? `${path}.${key}` : key));
}

function isSame(wanted: unknown, found: unknown, path: string): boolean {
  if (typeof wanted !== 'string' || typeof found !== 'string')
    return String(wanted || '') === String(found || '');
  if (/\b(labels|metadata)\./.test(path)) return withoutSupport(wanted) === withoutSupport(found);
  if (path.endsWith('Time')) return Date.parse(wanted) === Date.parse(found);
  if (path.endsWith('Duration')) return parseFloat(wanted) === parseFloat(found);
  return /(network|sourceDisk|reservationName)$/.test(path) ? isSameLink(wanted, found) : wanted === found;
}

// Either side may be a short name, and Google may give the project by its number.
function isSameLink(a: string, b: string): boolean {
  if (!a.includes('/') || !b.includes('/')) return lastSegment(a) === lastSegment(b);
  const isNumbered = /projects\/\d+\//.test(`${a} ${b}`);
  const [first, second] = [a, b].map((link) =>
    withoutApiHost(link).replace(isNumbered ? /^projects\/[^/]+/ : /^/, ''),
  );
  return first === second;
}

function shown(value: unknown): string {
  return value === undefined ? 'nothing' : JSON.stringify(value).slice(0, 100);
}
