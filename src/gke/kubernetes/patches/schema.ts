/**
 * The fields that Kubernetes, JobSet, LeaderWorkerSet, Kueue and ComputeClass publish. A type is a scalar, the name of an object, `(A|B)` for an
 * enum, or one of these with `[]` for a list or `{}` for a map. `!` marks a required field. A `server` field is the
 * cluster's to set, and a `gated` one is behind a feature gate that is off. `apiVersions` has that of each kind.
 */
type Schemas = Readonly<Record<string, Readonly<Record<string, string>>>>;

export const SCHEMA_VERSIONS =
  'Kubernetes 1.34, JobSet 0.10.1, LeaderWorkerSet 0.10.0, Kueue 0.17.8 and ComputeClass of August 2026';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- only a stack that has a patch loads them
const schemas = (): Schemas => require('./schemas.json');

export const kindsOf = (apiVersion?: string): string[] =>
  Object.entries(schemas().apiVersions).flatMap(([kind, own]) => (own === (apiVersion ?? own) ? kind : []));

export const hasSchema = ({ apiVersion, kind }: Record<string, unknown>): boolean =>
  kindsOf(apiVersion as string).includes(kind as string);

/** The type of each field of an object. Undefined for a type that is no object. */
export function fieldsOf(type: string): Map<string, string> | undefined {
  if (!Object.hasOwn(schemas(), type)) return undefined;
  return new Map(Object.entries(schemas()[type]).map(([name, each]) => [name, each.replace('!', '')]));
}

export const requiredIn = (type: string): string[] =>
  Object.entries(schemas()[type]).flatMap(([name, each]) => (each.endsWith('!') ? name : []));

export const itemType = (type: string): string | undefined => /^(.+)\[\]$/.exec(type)?.[1];
export const entryType = (type: string): string | undefined => /^(.+)\{\}$/.exec(type)?.[1];
export const choicesOf = (type: string): string[] | undefined => /^\((.*)\)$/.exec(type)?.[1].split('|');

/** Every path to a field below a type, such as `spec.containers[].image`, with the nearest first. */
export function pathsBelow(root: string): string[] {
  const found: [path: string, type: string][] = [['', root]];
  for (const [path, type] of found) {
    const [prefix, fields] = [path + (itemType(type) ? '[]' : ''), fieldsOf(itemType(type) ?? type)];
    for (const [name, inner] of fields ?? []) found.push([prefix ? `${prefix}.${name}` : name, inner]);
  }
  return found.slice(1).map(([path]) => path);
}
