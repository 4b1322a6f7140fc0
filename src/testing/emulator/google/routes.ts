import type { Json } from '../http';
import type { Cloud } from './cloud';

export interface Request {
  /** The first group of the route's pattern: a resource, or the collection of a create. */
  readonly path: string;
  readonly body: Json;
  readonly query: URLSearchParams;
}

export type Route = [method: string, pattern: RegExp, answer: (cloud: Cloud, request: Request) => unknown];

/** Checks what a create sent, and returns the resource as Google reads it back. */
export type Build = (cloud: Cloud, path: string, sent: Json) => Json;

/** One Google API, or a part of one. */
export interface Service {
  /** By collection, such as `instances`. */
  readonly builds?: Record<string, Build>;
  readonly routes: Route[];
}
