import { type IResolvable, Token, Tokenization } from 'cdktf';
import { SECRET_KEY } from '../contract/errors';
import { didYouMean } from '../formats/suggestions';
import { isKnown, strayTemplate, withStringTokens } from '../terraform/tokens';
import { LIMITS } from './limits';
import type { Problems } from './problems';

/** Checks one value that is present, and returns it cleaned, or undefined after refusing it. */
export type Reader<T> = (value: unknown, problems: Problems) => T | undefined;
export type Readers<T> = { readonly [K in keyof T]-?: Reader<T[K]> };

/** A token, or a string that is one reference from end to end, as it must be to yield anything but text. */
const isExpression = (value: unknown): boolean =>
  Tokenization.isResolvable(value) ||
  (typeof value === 'string' &&
    value.length <= LIMITS.text.most &&
    !isKnown(value) &&
    /^[$%]\{[^]*\}$/.test(withStringTokens(value)) &&
    strayTemplate(value) === undefined);

const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

export function refuseOverLimit(
  value: unknown,
  size: number,
  most: number,
  unit: string,
  problems: Problems,
): undefined {
  return problems.refuse('LIMIT_EXCEEDED', value, `It has ${size} ${unit}. Keep to ${most}.`);
}

/** A string exactly as given. */
export const text: Reader<string> = (value, problems) => {
  if (Tokenization.isResolvable(value)) return Token.asString(value);
  if (typeof value !== 'string') return problems.refuse('WRONG_TYPE', value, 'Pass a string.');
  if (value.length > LIMITS.text.most)
    return refuseOverLimit(value, value.length, LIMITS.text.most, 'characters', problems);
  return value;
};

/** A short value that is not free text: `${…}` in it is a Terraform reference, or else a mistake. It may be empty. */
export const trimmedText: Reader<string> = (value, problems) => {
  const trimmed = text(value, problems)?.trim();
  if (trimmed === undefined || /^[\w./:@-]{0,255}$/.test(trimmed)) return trimmed;
  if (trimmed.length > LIMITS.value.most)
    return refuseOverLimit(value, trimmed.length, LIMITS.value.most, 'characters', problems);
  const stray = strayTemplate(trimmed);
  if (stray === undefined) return withStringTokens(trimmed);
  const remedy = `${stray} is no Terraform expression, and no shell expands it here. Write the value out, or use a token.`;
  return problems.refuse('INVALID_VALUE', value, remedy);
};

/** A name or keyword, without the spaces around it. */
export const word: Reader<string> = (value, problems) => {
  const trimmed = trimmedText(value, problems);
  return trimmed === ''
    ? problems.refuse('INVALID_VALUE', value, 'Give it a value, or leave the prop out.')
    : trimmed;
};

/** A word that must have a form. `example` shows it. */
export function matching(pattern: RegExp, example: string, reader = word): Reader<string> {
  return refine(reader, (value, problems) =>
    pattern.test(value) ? value : problems.refuse('INVALID_VALUE', value, `Write it as ${example}.`),
  );
}

/** Applies a further rule to what a reader returns. Tokens pass. */
export function refine<T>(
  reader: Reader<T>,
  rule: (value: T, problems: Problems) => T | undefined,
): Reader<T> {
  return (value, problems) => {
    const read = reader(value, problems);
    return isKnown(read) ? rule(read, problems) : read;
  };
}

export const lowerCaseWord: Reader<string> = refine(word, (value) => value.toLowerCase());

/** An API enum value, which people also type as `read-only`. */
export const constant: Reader<string> = refine(word, (value) => value.toUpperCase().replace(/[ -]/g, '_'));

export function choice<T extends string>(choices: readonly T[]): Reader<T> {
  return refine(constant, (value, problems) =>
    choices.includes(value as T)
      ? value
      : problems.refuse('INVALID_VALUE', value, didYouMean(value, choices)),
  ) as Reader<T>;
}

export const flag: Reader<boolean | IResolvable> = (value, problems) => {
  if (typeof value === 'boolean') return value;
  return isExpression(value)
    ? Token.asAny(value)
    : problems.refuse('WRONG_TYPE', value, 'Pass true or false.');
};

export function number(min: number, max: number = LIMITS.number.most): Reader<number> {
  return (value, problems) => {
    if (isExpression(value)) return Token.asNumber(value);
    if (typeof value !== 'number') return problems.refuse('WRONG_TYPE', value, 'Pass a number.');
    if (!isKnown(value) || (Number.isFinite(value) && value >= min && value <= max)) return value;
    const range =
      value < min && max === LIMITS.number.most ? `of at least ${min}` : `from ${Math.max(min, 0)} to ${max}`;
    return problems.refuse('INVALID_VALUE', value, `Pass a number ${range}.`);
  };
}

export function integer(min: number, max: number = LIMITS.number.most): Reader<number> {
  return refine(number(min, max), (value, problems) =>
    Number.isInteger(value) ? value : problems.refuse('INVALID_VALUE', value, 'Pass a whole number.'),
  );
}

const NEEDS_PLAIN_VALUE = 'It decides what is synthesized, so pass a plain value.';

/** For a value that decides the structure of the output, and so cannot wait for Terraform. */
export function knownAtSynth<T>(reader: Reader<T>): Reader<Exclude<T, IResolvable>> {
  return (value, problems) => {
    const read = reader(value, problems);
    if (read === undefined || isKnown(read)) return read as Exclude<T, IResolvable>;
    return problems.refuse('TOKEN_NOT_ALLOWED', 'a token', NEEDS_PLAIN_VALUE);
  };
}

export const plainFlag: Reader<boolean> = knownAtSynth(flag);

/** A list whose length is known. One refused item refuses the list, so that later errors name the right index. */
export function listOf<T>(item: Reader<T>, most: number = LIMITS.items.most): Reader<T[]> {
  return (value, problems) => {
    if (isExpression(value) || (Array.isArray(value) && !isKnown(value))) {
      return problems.refuse(
        'TOKEN_NOT_ALLOWED',
        'a token',
        'Write the list out; its items may hold tokens.',
      );
    }
    if (!Array.isArray(value)) return problems.refuse('WRONG_TYPE', value, 'Pass a list.');
    if (value.length > most) return refuseOverLimit(value, value.length, most, 'items', problems);
    const items = Array.from(value, (each, index) => item(each, problems.at(index)));
    return items.includes(undefined) ? undefined : (items as T[]);
  };
}

/** A rule for `refine`. */
export const notEmpty =
  <T>(remedy: string) =>
  (items: T[], problems: Problems): T[] | undefined =>
    items.length > 0 ? items : problems.refuse('INVALID_VALUE', items, remedy);

/** A list of strings, or a token for one. */
export function stringsOf(item: Reader<string>): Reader<string[]> {
  const list = listOf(item);
  return (value, problems) => {
    if (isExpression(value)) return Token.asList(value);
    return Array.isArray(value) && !isKnown(value) ? value : list(value, problems);
  };
}

/** A map of strings, or a token for one. A null value leaves its key out. */
export function mapOf(item: Reader<string>): Reader<Record<string, string>> {
  return (value, problems) => {
    if (isExpression(value)) return Token.asStringMap(value);
    if (!isPlainObject(value))
      return problems.refuse('WRONG_TYPE', value, "Pass an object, such as { team: 'ml' }.");
    const size = Object.keys(value).length;
    if (size > LIMITS.items.most) return refuseOverLimit('a map', size, LIMITS.items.most, 'keys', problems);
    if (!isKnown(value)) return value as Record<string, string>;
    const entries: [string, string][] = [];
    for (const [key, each] of Object.entries(value)) {
      const read = each === undefined || each === null ? undefined : item(each, problems.at(key));
      // JavaScript and cdktf both lose a key of this name.
      if (key === '__proto__' || key.length > LIMITS.value.most || strayTemplate(key))
        problems.at(key).refuse('INVALID_VALUE', each, 'Terraform cannot be given that key. Rename it.');
      else if (read !== undefined) entries.push([key, read]);
    }
    return Object.fromEntries(entries);
  };
}

/** An object that is passed on untouched, such as a construct. */
export function instance<T>(accepts: (value: object) => boolean, wanted: string): Reader<T> {
  return (value, problems) =>
    typeof value === 'object' && value !== null && accepts(value)
      ? (value as T)
      : problems.refuse('WRONG_TYPE', value, `Pass ${wanted}.`);
}

interface ObjectRules<T> {
  /** An example value for each prop that must be present. */
  readonly required?: { readonly [K in keyof T]?: string };
  /** Advice for keys that people expect here and that live elsewhere. */
  readonly misplacedProps?: Readonly<Record<string, string>>;
}

/** An object with fixed keys. A null prop is unset, and a refused prop is left out of the result. */
export function objectOf<T>(fields: Readers<T>, rules: ObjectRules<T> = {}): Reader<T> {
  const readers = new Map<string, Reader<unknown>>(Object.entries(fields));
  const misplacedProps = new Map(Object.entries(rules.misplacedProps ?? {}));
  const required = Object.entries(rules.required ?? {});
  return (value, problems) => {
    if (isExpression(value)) {
      return problems.refuse(
        'TOKEN_NOT_ALLOWED',
        'a token',
        'Write the object out; its fields may be tokens.',
      );
    }
    if (!isPlainObject(value)) {
      const keys = [...readers.keys()].slice(0, 4).join(', ');
      return problems.refuse('WRONG_TYPE', value, `Pass an object of props such as ${keys}.`);
    }
    const result: Record<string, unknown> = {};
    for (const key in value) {
      const given = value[key];
      if (given === undefined || given === null) continue;
      const reader = readers.get(key);
      const read = reader
        ? reader(given, problems.at(key))
        : refuseKey(key, given, misplacedProps.get(key) ?? didYouMean(key, [...readers.keys()]), problems);
      if (read !== undefined) result[key] = read;
    }
    for (const [key, example] of required) {
      if (value[key] === undefined || value[key] === null) {
        problems.at(key).refuse('MISSING_PROP', undefined, `It is required, for example ${key}: ${example}.`);
      }
    }
    // Top-level props are returned even if a required one is missing, so that the other rules can report too.
    const isWhole = problems.prop === '' || required.every(([key]) => key in result);
    return isWhole ? (result as T) : undefined;
  };
}

function refuseKey(key: string, value: unknown, advice: string, problems: Problems): undefined {
  const shown = SECRET_KEY.test(key) ? '(hidden)' : value;
  return problems.at(key).refuse('UNKNOWN_PROP', shown, `There is no such prop. ${advice}`);
}

/** Refuses two arms of a oneof. `false` counts as unset, and so does a boolean token, which may resolve to false. */
export function atMostOne<T extends object>(
  value: T,
  arms: readonly (keyof T & string)[],
  problems: Problems,
): T {
  const [first, ...others] = arms.filter((arm) => value[arm] && !Tokenization.isResolvable(value[arm]));
  for (const arm of others) {
    problems.at(arm).refuse('CONFLICTING_PROPS', value[arm], `It excludes ${first}. Keep one of the two.`);
  }
  return value;
}

/** Refuses each of the named props that is set, as one that something else excludes. */
export function refuseEach<T extends object>(
  props: T,
  keys: readonly (keyof T & string)[],
  remedy: string,
  problems: Problems,
): void {
  for (const key of keys) if (props[key]) problems.at(key).refuse('CONFLICTING_PROPS', props[key], remedy);
}

/** An object that is passed on to Terraform as it is, and so must be finite. */
export function plainData<T>(accepts: (value: object) => boolean, wanted: string): Reader<T> {
  const isShallow = (value: unknown, depth: number): boolean =>
    typeof value !== 'object' ||
    value === null ||
    Tokenization.isResolvable(value) ||
    (depth < LIMITS.depth.most && Object.values(value).every((inner) => isShallow(inner, depth + 1)));
  return (value, problems) =>
    isShallow(value, 0)
      ? instance<T>(accepts, wanted)(value, problems)
      : problems.refuse(
          'LIMIT_EXCEEDED',
          value,
          `It refers to itself, or is nested too deeply. Pass ${wanted}.`,
        );
}
