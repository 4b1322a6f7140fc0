/** Patches for fields that have no prop. */
import { Tokenization } from 'cdktf';
import { isNullToken } from '../../../terraform/cdktf-internals';
import type { Reader } from '../../../validation/readers';
import { type Fields, isObject } from '../fields';
import { manifestText } from '../text';

const DEEPEST = 32;
const MOST_VALUES = 100_000;

/** A copy of plain JSON data, which may hold tokens. */
export const patchFields: Reader<Fields> = (given, root) => {
  let count = 0;
  const read = (value: unknown, problems: typeof root, depth: number): unknown => {
    if (root.refused) return undefined;
    if (depth > DEEPEST || ++count > MOST_VALUES)
      return root.refuse(
        'INVALID_VALUE',
        given,
        'It refers to itself, or is far larger than any manifest. Pass plain data.',
      );
    if (isNullToken(value)) return null;
    if (typeof value === 'string') return manifestText(value, problems);
    if (
      value === null ||
      typeof value === 'boolean' ||
      Number.isFinite(value) ||
      Tokenization.isResolvable(value)
    )
      return value;
    if (Array.isArray(value))
      return Array.from(value, (each, index) => read(each, problems.at(index), depth + 1));
    if (!isObject(value) || Object.hasOwn(value, '__proto__') || 'node' in value)
      return problems.refuse(
        'WRONG_TYPE',
        value,
        'Pass a string, a number, a boolean, null, or a list or object of these.',
      );
    const entries = Object.entries(value).filter(([, each]) => each !== undefined);
    return Object.fromEntries(entries.map(([key, each]) => [key, read(each, problems.at(key), depth + 1)]));
  };
  if (!isObject(given)) return root.refuse('WRONG_TYPE', given, 'Pass an object, such as { spec: { … } }.');
  return read(given, root, 0) as Fields | undefined;
};

const areNamed = (value: unknown): value is Fields[] =>
  Array.isArray(value) &&
  value.length > 0 &&
  value.every((each) => isObject(each) && typeof each.name === 'string');

/**
 * The fields of which an object may have only one, by the field or list that holds the object. Kubernetes' schemas do
 * not record them.
 */
const ALTERNATIVES: readonly [holder: RegExp, alternatives: RegExp][] = [
  [/^(volumes|valueFrom|postStart|preStop)$/, /^(?!name$)/],
  [/Probe$/, /^(exec|grpc|httpGet|tcpSocket)$/],
  [/^env$/, /^value(From)?$/],
  [/^volumeMounts$/, /^subPath(Expr)?$/],
  [/^spec$/, /^serviceAccount(Name)?$/],
];

export function alternativesIn(fields: Fields, holder: string): string[] {
  const [, alternatives] = ALTERNATIVES.find(([pattern]) => pattern.test(holder)) ?? [];
  return Object.keys(fields).filter((key) => alternatives?.test(key) && fields[key] !== null);
}

/**
 * Objects merge, null removes a field, lists of named items merge by name, and anything else is replaced. An alternative
 * that the patch chooses removes the one that was there.
 */
export function merged(target: unknown, patch: unknown, holder = ''): unknown {
  if (areNamed(target) && areNamed(patch)) {
    const byName = new Map<unknown, unknown>(target.map((each) => [each.name, each]));
    for (const each of patch) byName.set(each.name, merged(byName.get(each.name), each, holder));
    return [...byName.values()];
  }
  if (!isObject(patch)) return patch;
  const present = isObject(target) ? target : {};
  const result = new Map(Object.entries(present));
  if (alternativesIn(patch, holder).length > 0)
    for (const key of alternativesIn(present, holder)) if (!(key in patch)) result.delete(key);
  if (holder === 'strategy' && patch.type === 'Recreate') result.delete('rollingUpdate');
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else result.set(key, merged(result.get(key), value, key));
  }
  return Object.fromEntries(result);
}
