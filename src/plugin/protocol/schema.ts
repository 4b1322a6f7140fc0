/** Puts declared fields in the form that Terraform asks for. */
import { type Attributes, isOutput } from '../../contract/attributes';
import type { Field } from '../../contract/fields';
import { snakeCase } from '../../formats/snake-case';

export function schemaMessage(attributes: Attributes, version: number): object {
  return { version, block: { attributes: attributeMessages(attributes) } };
}

const NESTING = { object: 1, list: 2 };

function attributeMessages(attributes: Attributes): object[] {
  return Object.entries(attributes).map(([key, attribute]) => {
    const { kind, element, flags = { optional: true } } = attribute;
    // A nested attribute lets the configuration leave fields out, which an object type does not.
    const fields = isOutput(attribute) ? undefined : (element ?? attribute).fields;
    return {
      name: snakeCase(key),
      ...flags,
      ...(fields
        ? {
            nested: { attributes: attributeMessages(fields), nesting: NESTING[kind as keyof typeof NESTING] },
          }
        : { type: Buffer.from(JSON.stringify(typeOf(attribute))) }),
    };
  });
}

function typeOf({ kind, element, fields }: Field): unknown {
  if (element) return [kind, typeOf(element)];
  if (!fields) return kind;
  return [
    kind,
    Object.fromEntries(Object.entries(fields).map(([key, each]) => [snakeCase(key), typeOf(each)])),
  ];
}
