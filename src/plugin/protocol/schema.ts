/** Declares attributes, and puts them in the form that Terraform asks for. */
type Type = string | readonly ['list' | 'map', Type] | readonly ['object', Record<string, Type>];

export interface Attribute {
  readonly type?: Type;
  readonly nested?: Attributes;
  readonly isList?: boolean;
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
}
export type Attributes = Readonly<Record<string, Attribute>>;

export const STRING: Attribute = { type: 'string', optional: true };
export const NUMBER: Attribute = { type: 'number', optional: true };
export const BOOL: Attribute = { type: 'bool', optional: true };
export const STRINGS: Attribute = { type: ['list', 'string'], optional: true };
export const STRING_MAP: Attribute = { type: ['map', 'string'], optional: true };

export const object = (nested: Attributes): Attribute => ({ nested, optional: true });
export const listOf = (nested: Attributes): Attribute => ({ nested, isList: true, optional: true });
export const required = (attribute: Attribute): Attribute => ({
  ...attribute,
  optional: false,
  required: true,
});
export const defaulted = (attribute: Attribute): Attribute => ({ ...attribute, computed: true });
export const output = (attribute: Attribute): Attribute => ({
  ...attribute,
  optional: false,
  computed: true,
});

export function schemaMessage(attributes: Attributes, version: number): object {
  return { version, block: { attributes: attributeMessages(attributes) } };
}

function attributeMessages(attributes: Attributes): object[] {
  return Object.entries(attributes).map(([name, { type, nested, isList, ...flags }]) => ({
    name,
    ...flags,
    type: type && Buffer.from(JSON.stringify(type)),
    nested: nested && { attributes: attributeMessages(nested), nesting: isList ? 2 : 1 },
  }));
}
