/** Props as data, before they are printed. */
import { lastSegment, withoutApiHost } from '../../formats/resource-paths';
import type { Zone } from '../../tpu-api/resource-name';

export type Value = string | number | boolean | Props | Value[];
export interface Props {
  readonly [key: string]: Value | undefined;
}

/** Without the props that are unset or false, or undefined if that leaves none. */
export function ifAny(props: Props): Props | undefined {
  const entries = Object.entries(props).filter(([, value]) => value !== undefined && value !== false);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const unlessEmpty = <T>(list: T[] | undefined): T[] | undefined => (list?.length ? list : undefined);

/** A path's last segment, if `complete` makes the same path of that again. */
export function shortest(path: string | undefined, complete: (name: string) => string): string | undefined {
  const name = path && lastSegment(path);
  return name && complete(name) === withoutApiHost(path) ? name : path || undefined;
}

export interface NodeContext extends Zone {
  /** A request echoes its nodes as they were sent, and none of their fields can change. */
  readonly isInRequest: boolean;
  /** How many slices share the node's disks. */
  readonly slices: number;
  /** Takes a comment on what is left out. */
  readonly note: (text: string) => void;
}
