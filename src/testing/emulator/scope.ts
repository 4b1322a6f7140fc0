/** Where a shortage, a hold, an offer or a fault applies. */
import { Refusal } from './http';

/** A key that is unset stands for all. `zone` may name a region. */
export type Scope = Readonly<Partial<Record<string, string>>>;

const covers = (key: string, wide?: string, narrow?: string): boolean =>
  wide === undefined || wide === narrow || (key === 'zone' && narrow?.startsWith(`${wide}-`) === true);

export const contains = (wide: Scope, narrow: Scope): boolean =>
  Object.keys(wide).every((key) => covers(key, wide[key], narrow[key]));

/** A zone or region as it is typed. One that could never match would make its control do nothing. */
export function locationOf(given: unknown): string | undefined {
  if (given === undefined || given === null) return undefined;
  const location = String(given).trim().toLowerCase();
  if (/^[-a-z0-9]+$/.test(location)) return location;
  throw new Refusal(
    400,
    `TpuEmulator: zone is ${JSON.stringify(given)}. Use a zone or a region, such as us-east5-a or us-east5.`,
  );
}

/** Things that apply somewhere, and that can be ended in the whole or in a part of it. */
export class Scoped<T> {
  private entries: { scope: Scope; ended: Scope[]; value: T }[] = [];

  public add(scope: Scope, value: T): void {
    this.entries.push({ scope, ended: [], value });
  }

  public end(scope: Scope): void {
    this.entries = this.entries.filter((entry) => !contains(scope, entry.scope));
    this.entries.forEach(({ ended }) => ended.push(scope));
  }

  public at(place: Scope): T[] {
    return this.entries
      .filter(({ scope, ended }) => contains(scope, place) && !ended.some((each) => contains(each, place)))
      .map(({ value }) => value);
  }
}
