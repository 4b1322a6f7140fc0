// eslint-disable-next-line no-restricted-syntax -- each copy of the package may work these out for itself
const converted = new Map<string, string>();

/** Terraform's name for a prop or a field of Google's API. A plan asks for the same few names thousands of times. */
export function snakeCase(name: string): string {
  if (!converted.has(name)) converted.set(name, name.replace(/[A-Z]/g, '_$&').toLowerCase());
  return converted.get(name)!;
}
