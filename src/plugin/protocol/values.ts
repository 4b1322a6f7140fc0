import { decode, encode, ExtData } from '@msgpack/msgpack';
import type { Attributes } from './schema';

/* eslint-disable-next-line @typescript-eslint/no-explicit-any -- Terraform has checked these against the schema */
export type Values = { [attribute: string]: any };

export interface WireValue {
  readonly msgpack: Uint8Array;
}

/** "Known after apply". */
export const UNKNOWN = new ExtData(0, Uint8Array.of(0));

export const isUnknown = (value: unknown): boolean => value instanceof ExtData;

export function holdsUnknown(value: unknown): boolean {
  return (
    isUnknown(value) ||
    (typeof value === 'object' && value !== null && Object.values(value).some(holdsUnknown))
  );
}

export function mapValues(values: Values, change: (value: Values[string], key: string) => unknown): Values {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value, key)]));
}

export function fromWire({ msgpack }: WireValue): Values | null {
  // The decoder's own strings lose a leading byte order mark.
  const withStrings = (value: unknown): unknown => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString();
    if (Array.isArray(value)) return value.map(withStrings);
    return typeof value !== 'object' || value === null || isUnknown(value)
      ? value
      : mapValues(value, withStrings);
  };
  return withStrings(decode(msgpack, { rawStrings: true })) as Values | null;
}

export function toWire(values: Values | null, attributes: Attributes): WireValue {
  return { msgpack: encode(conform(values, attributes)) };
}

/** Terraform wants every attribute of the schema and no other, with null for what is unset. */
export function conform(values: Values | null | undefined, attributes: Attributes): Values | null {
  if (values === null || values === undefined || isUnknown(values)) return values ?? null;
  return mapValues(attributes, ({ nested, isList }, name) => {
    const value = values[name];
    if (!nested) return value ?? null;
    return isList && Array.isArray(value)
      ? value.map((item) => conform(item, nested))
      : conform(value, nested);
  });
}
