/** Rewrites the names and the bits of TypeScript in a problem as a Python user would type them. */
import type { Assembly, Method, Property } from '@jsii/spec';
import { snakeCase } from '../formats/snake-case';
import type { TpuProblem } from '../validation/problem';

// cdktf's own props that messages name.
const LIFECYCLE_PROPS = [
  'createBeforeDestroy',
  'preventDestroy',
  'ignoreChanges',
  'replaceTriggeredBy',
  'errorMessage',
];

// What is quoted may be the user's text, or a command. An apostrophe follows a letter, and a quote does not.
const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`|(?<!\w)'(?:[^'\\]|\\.)*'/;
// With the colon that follows it if a value does. A part of a path, a role or an email address is no name.
const DOTTED_NAME =
  /(?<![\w/@.-])([A-Za-z]\w*(?:\[\d+\]|\.[\w-]+)*)(?![\w/@-])(: (?=['"[{\d]|true\b|false\b))?/;
const PIECE = new RegExp(
  [QUOTED.source, '[{}]', 'new (?=[A-Z]\\w+\\()', '\\(this\\b', '(?<=\\));$', DOTTED_NAME.source].join('|'),
  'g',
);
const KEYWORDS = new Map(
  Object.entries({ true: 'True', false: 'False', '(this': '(self', 'new ': '', ';': '' }),
);

export function pythonWording({ types = {} }: Assembly): (problem: TpuProblem) => TpuProblem {
  const members = Object.values(types).flatMap((type) => {
    const { properties = [], methods = [] } = type as { properties?: Property[]; methods?: Method[] };
    return [...properties, ...methods, ...methods.flatMap(({ parameters = [] }) => parameters)];
  });
  const names = new Set([...members.map(({ name }) => name), ...LIFECYCLE_PROPS]);
  const maps = members
    .filter(
      (member) => 'type' in member && 'collection' in member.type && member.type.collection.kind === 'map',
    )
    .map(({ name }) => name);

  // What follows a map's name is the user's key, and what follows a kind's `spec` is Kubernetes'.
  const renamed = (path: string): string =>
    path.replace(
      new RegExp(`^[A-Z]\\w+\\.spec\\..*|(${maps.join('|')})(\\..*)|\\w+`, 'g'),
      (word, map, key = '') => (names.has(map ?? word) ? snakeCase(map ?? word) + key : word),
    );

  const reworded = (message: string): string => {
    let depth = 0;
    return message.replace(PIECE, (piece, path?: string, colon = '') => {
      if (piece === '{' || piece === '}') depth += piece === '{' ? 1 : -1;
      if (path === undefined || KEYWORDS.has(piece)) return KEYWORDS.get(piece) ?? piece;
      if (colon && depth > 0) return `'${renamed(path)}': `;
      return renamed(path) + (colon && names.has(path.replace(/.*\./, '')) ? '=' : colon);
    });
  };
  return (problem) => ({ ...problem, prop: renamed(problem.prop), message: reworded(problem.message) });
}
