/** Converts between Terraform's attributes and the API's JSON. */
import { mapValues, type Values } from '../protocol/values';

const isUserMap = (key: string): boolean => key === 'labels' || key === 'metadata';

function renamed(value: unknown, rename: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map((item) => renamed(item, rename));
  if (typeof value !== 'object' || value === null) return value;
  const present = Object.entries(value).filter(([, inner]) => inner !== null && inner !== undefined);
  return Object.fromEntries(
    present.map(([key, inner]) => [rename(key), renamed(inner, isUserMap(key) ? String : rename)]),
  );
}

/** Camel case, without nulls. */
export const toApi = (values: Values): Values =>
  renamed(values, (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase())) as Values;

export const fromApi = (remote: Values): Values =>
  renamed(remote, (key) => key.replace(/[A-Z]/g, '_$&').toLowerCase()) as Values;

export function pick(values: Values, keys: readonly string[]): Values {
  return Object.fromEntries(keys.filter((key) => key in values).map((key) => [key, values[key]]));
}

/** Equal for two requests that ask for the same: keys are sorted, and proto3's zero values are left out. */
export function canonical(body: Values): string {
  const reduce = (value: unknown, key: string): unknown => {
    if (typeof value !== 'object' || value === null) return value || undefined;
    const entries = Object.entries(isUserMap(key) ? value : mapValues(value, reduce)).filter(
      ([, inner]) => inner !== undefined,
    );
    const saysSomethingWhenEmpty = key === 'spot' || key === 'guaranteed';
    return entries.length > 0 || saysSomethingWhenEmpty
      ? entries.sort(([a], [b]) => (a < b ? -1 : 1))
      : undefined;
  };
  return JSON.stringify(reduce(body, '') ?? []);
}
