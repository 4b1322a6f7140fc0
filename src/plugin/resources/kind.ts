import type { ApiVersion } from '../api/client';
import { type Attributes, BOOL, defaulted, object, output, required, STRING } from '../protocol/schema';
import type { Values } from '../protocol/values';
import type { Collection, Place } from './place';

/** Raise it, and migrate in UpgradeResourceState, when stored attributes change their meaning. */
export const SCHEMA_VERSION = 1;

export const COMMON_ATTRIBUTES: Attributes = {
  name: required(STRING),
  project: defaulted(STRING),
  zone: defaulted(STRING),
  timeouts: object({ create: STRING, update: STRING, delete: STRING }),
  deletion_protection: BOOL,
  replace_when_ended: BOOL,
  owner_key: defaulted(STRING),
  id: output(STRING),
  create_time: output(STRING),
  state: output(STRING),
  state_reason: output(STRING),
  pending: output(BOOL),
};

/** What differs between nodes and queued resources. `values` are Terraform's attributes; `remote` is Google's resource. */
export interface Kind {
  readonly type: string;
  readonly betaType: string;
  readonly collection: Collection;
  readonly attributes: Attributes;
  /** The attributes that Google cannot change. */
  readonly fixed: readonly string[];
  /** The states in which Google refuses a delete, and which it leaves by itself. */
  readonly busyStates: readonly string[];
  readonly deleteQuery: Record<string, string>;
  createQuery(name: string): Record<string, string>;
  version(values: Values): ApiVersion;
  /** The request for as many attributes as are given. */
  body(values: Values, place: Place, version: ApiVersion): Values;
  /** A request or resource with the ids spelt out that Google derives when they are left out. */
  withImpliedIds(body: Values, place: Place): Values;
  /** The nodes in a request or a resource, which carry its labels. */
  nodesIn(body: Values): Values[];
  /** `state` and `state_reason`. */
  status(remote: Values): Values;
  hasEnded(values: Values): boolean;
  /** Whether a deploy has nothing more to wait for. */
  isSettled(values: Values): boolean;
  addresses(remote: Values, nodesOfZone: () => Promise<Map<string, Values>>): Promise<Values>;
  /** The attributes of a resource that Terraform did not create. */
  observe(remote: Values): Values;
  /** Present when some attributes can change in place. */
  readonly changes?: Changes;
}

export interface Changes {
  /** The changeable attributes as they are now, as far as they are ours. */
  readBack(values: Values, remote: Values, place: Place): Values;
  /** The fields to patch, which may be none. */
  patch(prior: Values, planned: Values, remote: Values, place: Place): Values;
  /** The changeable attributes whose change is to replace the resource nonetheless. */
  forcedReplacements(prior: Values, config: Values): string[];
}
