import type { Field } from './fields';

/** A field of a resource or of the provider block. Without flags it is optional. */
export interface Attribute<T = unknown> extends Field<T> {
  readonly flags?: { required?: boolean; optional?: boolean; computed?: boolean; sensitive?: boolean };
}
export type Attributes = Readonly<Record<string, Attribute>>;

export const required = <T>(field: Field<T>): Attribute<T> => ({ ...field, flags: { required: true } });
export const output = <T>(field: Field<T>): Attribute<T> => ({ ...field, flags: { computed: true } });
export const defaulted = <T>(field: Field<T>): Attribute<T> => ({
  ...field,
  flags: { optional: true, computed: true },
});
export const sensitive = <T>(field: Field<T>): Attribute<T> => ({
  ...field,
  flags: { optional: true, sensitive: true },
});

export const isOutput = ({ flags }: Attribute): boolean => Boolean(flags?.computed && !flags.optional);
