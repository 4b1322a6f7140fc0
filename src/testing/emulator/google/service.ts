import type { Json } from '../http';
export class Refusal extends Error {
  constructor(
    readonly code: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refusal(400, 'invalid', message);
}

export const last = (path: string): string => path.split('/').at(-1)!;
export const collectionOf = (path: string): string => path.split('/').at(-2)!;
export const idIn = (collection: string, path: string): string | undefined =>
  new RegExp(`(?:^|/)${collection}/([^/]+)`).exec(path)?.[1];
export const projectOf = (path: string): string => `projects/${idIn('projects', path)}`;
export const regionOf = (location: string): string => location.replace(/-[a-z]$/, '');

/** Google's JSON has no null, and reads one as a field that is not set. */
export const withoutNulls = (body: Json): Json =>
  JSON.parse(JSON.stringify(body, (_, value) => value ?? undefined));
