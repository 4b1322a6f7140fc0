/** Patches that set one field of a published schema, and the ways in which people get them wrong. */

/** The way to one scalar. */
type Step = { key: string | 0; holder?; schema };

const resolve = (schema, components) => {
  const name = (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);
  return name ? { ...components[name], isQuantity: name.endsWith('Quantity') } : schema;
};

export function leavesOf(root, components): Step[][] {
  const complete = (given) => {
    const schema = resolve(given, components);
    const inner = (each) => each && typeof each === 'object' && complete(each);
    const fields = Object.entries(schema.properties ?? {}).filter(
      ([key]) => !/^(status|managedFields|ephemeralContainers)$/.test(key) || schema.required?.includes(key),
    );
    return {
      ...schema,
      items: inner(schema.items),
      additionalProperties: inner(schema.additionalProperties),
      properties: schema.properties && Object.fromEntries(fields.map(([key, each]) => [key, complete(each)])),
    };
  };
  const below = (holder): Step[][] => {
    const children: [string | 0, any][] = holder.items
      ? [[0, holder.items]]
      : holder.additionalProperties
        ? [['cpu', holder.additionalProperties]]
        : Object.entries(holder.properties ?? {});
    if (children.length === 0) return [[]];
    return children.flatMap(([key, schema]) =>
      below(schema).map((rest) => [{ key, holder, schema }, ...rest]),
    );
  };
  return below(complete(root));
}

const TEXTS = {
  operator: 'Exists',
  topologyKey: 'zone',
  path: 'path',
  mountPath: '/mnt',
  fieldPath: 'metadata.name',
  resource: 'limits.cpu',
  ip: '10.0.0.1',
};

function valueOf(schema, key, choice: number) {
  if (schema.enum) return schema.enum[choice % schema.enum.length];
  if (schema.format === 'date-time') return '2030-01-01T00:00:00Z';
  if (schema.isQuantity || schema.oneOf || schema['x-kubernetes-int-or-string']) return 2;
  if (schema.items) return [valueOf(schema.items, key, choice)];
  if (schema.type === 'object') return requiredOf(schema, key, choice);
  return { boolean: true, integer: 1 + (choice % 9), string: TEXTS[key] ?? 'extra' }[schema.type];
}

/** What an object needs to stand by itself. A container and a replicated job are ours, and so need only their names. */
function requiredOf(schema, holder, choice: number) {
  const own = { containers: { name: 'main' }, replicatedJobs: { name: 'slice' }, spec: {} }[holder];
  const fields = (schema.required ?? []).map((key) => [key, valueOf(schema.properties[key], key, choice)]);
  return own ?? { ...Object.fromEntries(fields), ...(holder === 'initContainers' && { image: 'busybox' }) };
}

/** Each changes one field of an object. */
export const DAMAGES = {
  'a letter too few': (key, value) => ({ [key.slice(0, -1)]: value }),
  'a plural': (key, value) => ({ [`${key}s`]: value }),
  'a capital': (key, value) => ({ [key[0].toUpperCase() + key.slice(1)]: value }),
  'snake case': (key, value) => ({ [key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]: value }),
  'a level too few': (_, value) =>
    value instanceof Object ? (value[0] instanceof Object ? value[0] : { ...value }) : { value },
  'a level too many': (key, value) => ({ spec: { [key]: value } }),
  'another type': (key, value) => ({
    [key]: Array.isArray(value) ? value[0] : typeof value === 'string' ? 7 : JSON.stringify(value),
  }),
  'another case': (key, value) => ({ [key]: typeof value === 'string' ? value.toUpperCase() : [value] }),
};

export function patchAt(steps: Step[], choice: number, damage?: string) {
  const fields = steps.filter(({ key }) => key !== 0);
  const damaged = fields[choice % fields.length];
  const nameAt = (index) => steps.slice(0, index + 1).findLast(({ key }) => key !== 0)?.key;
  return steps.reduceRight<unknown>(
    (value, step, index) => {
      if (step.key === 0) return [value];
      const field = damage && step === damaged ? DAMAGES[damage](step.key, value) : { [step.key]: value };
      return { ...requiredOf(step.holder, nameAt(index - 1), choice), ...field };
    },
    valueOf(steps.at(-1)!.schema, nameAt(steps.length - 1), choice),
  );
}
