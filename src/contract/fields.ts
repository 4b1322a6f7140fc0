/** Declares a field once, so that its TypeScript type and its Terraform schema both follow. */

export interface Field<T = unknown> {
  readonly kind: 'string' | 'number' | 'bool' | 'list' | 'map' | 'object';
  readonly element?: Field;
  readonly fields?: FieldTypes;
  /** Never set. It carries the type for `Model`. */
  readonly type?: T;
}
export type FieldTypes = Readonly<Record<string, Field>>;

/** An object with the given fields, any of which may be unset. */
export type Model<F extends FieldTypes> = { readonly [K in keyof F]?: NonNullable<F[K]['type']> };

export const STRING: Field<string> = { kind: 'string' };
export const NUMBER: Field<number> = { kind: 'number' };
export const BOOL: Field<boolean> = { kind: 'bool' };
export const STRING_MAP: Field<Record<string, string>> = { kind: 'map', element: STRING };

export const listOf = <T>(element: Field<T>): Field<T[]> => ({ kind: 'list', element });
export const object = <F extends FieldTypes>(fields: F): Field<Model<F>> => ({ kind: 'object', fields });

export const STRINGS = listOf(STRING);
