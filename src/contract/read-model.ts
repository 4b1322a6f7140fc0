/** Reads values under Terraform's names into a model, whose keys are in camel case and which has no nulls. */
import { snakeCase } from '../formats/snake-case';
import { type Field, type FieldTypes, type Model, object } from './fields';

/** `decoded` sees each value first, with its path. */
export function readModel<F extends FieldTypes>(
  given: unknown,
  fields: F,
  decoded: (value: unknown, path: string) => unknown = (value) => value,
): Model<F> | undefined {
  const read = (raw: unknown, field: Field, path: string): unknown => {
    const value = decoded(raw, path);
    if (value === null || value === undefined) return undefined;
    if (!field.fields) return mapElements(value, field, path, read);
    const model: Record<string, unknown> = {};
    for (const key in field.fields) {
      const stored = (value as Record<string, unknown>)[snakeCase(key)];
      const inner = stored === null ? undefined : read(stored, field.fields[key], join(path, key));
      if (inner !== undefined) model[key] = inner;
    }
    return model;
  };
  return read(given, object(fields), '') as Model<F> | undefined;
}

export const join = (path: string, key: string | number): string => (path ? `${path}.${key}` : String(key));

export function mapElements(
  value: unknown,
  { element }: Field,
  path: string,
  convert: (value: unknown, field: Field, path: string) => unknown,
): unknown {
  if (!element) return value;
  if (Array.isArray(value)) return value.map((item, index) => convert(item, element, join(path, index)));
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [key, convert(item, element, join(path, key))]),
  );
}
