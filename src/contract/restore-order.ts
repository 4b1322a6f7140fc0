/** How `keep` has the provider bring TPUs back. It is an update, so that an entry never leaves the state. */
import { snakeCase } from '../formats/snake-case';
import { isOutput } from './attributes';
import { COMMON_ATTRIBUTES } from './state';

/** Holds the path of a JSON file with a `RestoreOrder`. */
export const RESTORE_VARIABLE = 'TPUAPI_RESTORE';

export interface RestoreOrder {
  /** The stack's own folder. Terraform runs in another. */
  readonly folder: string;
  /** The `id` of each entry to restore. Every other entry is left as it is. */
  readonly ids: readonly string[];
}

/** The attributes that only the provider sets. Every other one is taken from the state. */
export const OUTPUT_ATTRIBUTES = [
  ...Object.entries(COMMON_ATTRIBUTES).flatMap(([name, each]) => (isOutput(each) ? snakeCase(name) : [])),
  'node_ids',
  'network_endpoints',
];
