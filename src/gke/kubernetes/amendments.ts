/** The difference between two forms of the same objects, as steps that the chart can carry out. */
import { isObject } from './fields';

export interface Amendment {
  /** The way from the list of objects to the object that has the field. */
  readonly within: readonly (string | number)[];
  /** Absent where the list of objects itself is added to. */
  readonly field?: string;
  /** The field's new value. With neither this nor `append`, the field is removed. */
  readonly value?: unknown;
  /** Text or items to add to its end. */
  readonly append?: unknown;
}

export function amendmentsBetween(
  before: unknown,
  after: unknown,
  path: Amendment['within'] = [],
): Amendment[] {
  if (before === after) return [];
  const place = { within: path.slice(0, -1), field: path.at(-1) as string };
  if (isObject(before) && isObject(after))
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      amendmentsBetween(before[key], after[key], [...path, key]),
    );
  if (Array.isArray(before) && Array.isArray(after))
    return [
      ...before.flatMap((each, index) => amendmentsBetween(each, after[index], [...path, index])),
      ...(after.length > before.length ? [{ ...place, append: after.slice(before.length) }] : []),
    ];
  if (typeof before === 'string' && typeof after === 'string' && after.startsWith(before))
    return [{ ...place, append: after.slice(before.length) }];
  return [{ ...place, value: after }];
}
