/** What a field that the schema lacks may have been meant as. Names are in backticks, which Python's wording leaves alone. */
import { distance } from 'fastest-levenshtein';
import { nearest } from '../../../formats/suggestions';
import { pathsBelow, SCHEMA_VERSIONS } from './schema';

const folded = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const lastStep = (path: string): string => path.replace(/.*\./, '');

/** How many steps lie between two paths, up to where they part and down again. */
function stepsBetween(from: string, to: string): number {
  const [a, b] = [from, to].map((path) => path.split('.'));
  const shared = a.findIndex((step, index) => step !== b[index]);
  return a.length + b.length - 2 * (shared < 0 ? a.length : shared);
}

export const newerFieldRemedy = (name: string): string =>
  `If your cluster has it, pass newerFields: [${JSON.stringify(name)}].`;

/** `path` leads from `root` to the field, and `siblings` are the fields that may stand there. */
export function adviceFor(name: string, path: string, root: string, siblings: readonly string[]): string {
  const typed = folded(name.slice(0, 100));
  const isSame = (each: string): boolean => folded(each) === typed;
  const isClose = (each: string): boolean => distance(folded(each), typed) <= Math.max(1, each.length / 5);
  const paths = pathsBelow(root).sort((a, b) => stepsBetween(path, a) - stepsBetween(path, b));
  const here = (test: typeof isSame): string | undefined => {
    const matches = siblings.filter(test);
    return matches.length > 0 ? `Did you mean \`${nearest(typed, matches)}\`?` : undefined;
  };
  const elsewhere = (test: typeof isSame): string | undefined => {
    const found = paths.find((each) => test(lastStep(each)));
    return found && `It belongs at \`${found}\`.`;
  };
  const guess =
    (name.includes('.') ? 'Write a path as objects inside each other.' : undefined) ??
    here(isSame) ??
    elsewhere(isSame) ??
    here(isClose) ??
    elsewhere(isClose);
  return `There is no such field there, so it would be dropped. ${guess ?? `The schemas are those of ${SCHEMA_VERSIONS}.`} ${newerFieldRemedy(name)}`;
}
