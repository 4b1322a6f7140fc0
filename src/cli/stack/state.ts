/** The TPUs in a stack's state. */
import type { Collection } from '../../tpu-api/resource-name';
import { endedAfterExpiry } from '../../tpu-api/safeguards';
import { GONE } from '../../tpu-api/status';
import type { CloudTpu } from '../google/cloud-tpus';

/** One TPU that exists or may exist for an entry. */
interface AttemptRecord {
  readonly zone?: string | null;
  readonly create_time?: string | null;
  readonly label?: string | null;
}

/** What the code and the state both say of a TPU's life. In the code any of it may be a reference. */
export interface LifeCycle {
  readonly owner_key?: string | null;
  readonly project?: string | null;
  readonly replace_when_ended?: unknown;
  readonly run_once?: unknown;
  readonly deletion_protection?: unknown;
}

export interface Attributes extends AttemptRecord, LifeCycle {
  readonly id?: string | null;
  readonly name?: string;
  readonly grant_time?: string | null;
  readonly expires_after?: string | null;
  readonly capacity_options?: unknown;
  readonly state?: string | null;
  readonly state_reason?: string | null;
  readonly capacity_type?: string | null;
  readonly pending?: boolean | null;
  readonly attempts?: AttemptRecord[] | null;
}

export interface Entry {
  readonly address: string;
  /** The address without its index, and that index. */
  readonly resource: string;
  readonly key?: string | number;
  readonly collection: Collection;
  /** False for one of google-beta. */
  readonly isBundled: boolean;
  readonly isDeposed: boolean;
  readonly isTainted: boolean;
  /** The alias of its provider. */
  readonly alias?: string;
  readonly dependencies: string[];
  readonly attributes: Attributes;
  /** From the provider's private data. */
  readonly huntId?: string;
  readonly observed?: boolean;
  readonly importedEnded?: boolean;
  readonly begunByKeep?: boolean;
}

interface StateFile {
  readonly resources?: {
    readonly module?: string;
    readonly mode: string;
    readonly type: string;
    readonly name: string;
    readonly provider: string;
    readonly instances: {
      readonly index_key?: string | number;
      readonly deposed?: string;
      readonly status?: string;
      readonly dependencies?: string[];
      readonly attributes: Attributes;
      readonly private?: string;
    }[];
  }[];
}

const COLLECTIONS: Partial<Record<string, Collection>> = {
  tpuapi_node: 'nodes',
  tpuapi_queued_resource: 'queuedResources',
  google_tpu_v2_vm: 'nodes',
  google_tpu_v2_queued_resource: 'queuedResources',
};

const resourcesIn = (stateJson: string): NonNullable<StateFile['resources']> =>
  JSON.parse(stateJson.trim() || '{}').resources ?? [];

/** Terraform wants a block for each of these, even in a run that touches none of their resources. */
export function providersIn(stateJson: string): { source: string; alias?: string }[] {
  return [...new Set(resourcesIn(stateJson).map(({ provider }) => provider))].flatMap((provider) => {
    const [, source, alias] = /^provider\["(.*)"\](?:\.([\w-]+))?$/.exec(provider) ?? [];
    return source ? { source, alias } : [];
  });
}

export function entriesIn(stateJson: string): Entry[] {
  return resourcesIn(stateJson).flatMap(({ module, mode, type, name, provider, instances }) => {
    const collection = COLLECTIONS[type];
    if (!collection || mode !== 'managed') return [];
    const resource = [module, type, name].filter(Boolean).join('.');
    const isBundled = type.startsWith('tpuapi_');
    return instances.map(
      ({ index_key: key, deposed, status, dependencies = [], attributes, private: bytes }) => {
        const { huntId, observed, importedEnded, begunByKeep } = JSON.parse(
          (isBundled && bytes && atob(bytes)) || '{}',
        );
        return {
          address: key === undefined ? resource : `${resource}[${JSON.stringify(key)}]`,
          resource,
          key,
          collection,
          isBundled,
          isDeposed: deposed !== undefined,
          isTainted: status === 'tainted',
          alias: /\]\.([\w-]+)$/.exec(provider)?.[1],
          dependencies,
          attributes,
          huntId,
          observed,
          importedEnded,
          begunByKeep: begunByKeep && attributes.pending,
        };
      },
    );
  });
}

export const recordsOf = ({ attributes }: Entry): AttemptRecord[] =>
  attributes.attempts ?? (attributes.state === GONE ? [] : [attributes]);

/** Whether the entry stands for this very TPU. One that recorded neither a time nor a label stands for any of its name. */
export function holds(entry: Entry, tpu: CloudTpu): boolean {
  const isSame = ({ zone, create_time: time, label }: AttemptRecord): boolean =>
    zone === tpu.zone &&
    (time ? Date.parse(time) === Date.parse(tpu.createTime) : !label || label === tpu.label);
  return (
    entry.attributes.name === tpu.name && entry.collection === tpu.collection && recordsOf(entry).some(isSame)
  );
}

const valuesOf = (entry: Entry | undefined, code: LifeCycle, key: keyof LifeCycle): unknown[] => [
  entry?.attributes[key],
  code[key],
];

/** Why no TPU is meant to follow this one once it has ended. `code` is its block, if that is to count too. */
export function whyMeantToEnd(entry: Entry | undefined, code: LifeCycle = {}): string | undefined {
  // The state has what a reference in the code came to.
  if (valuesOf(entry, code, 'run_once').includes(true)) return 'it has runOnce';
  if (valuesOf(entry, code, 'replace_when_ended').includes(false)) return 'it has replaceWhenEnded: false';
  return entry?.importedEnded && !entry.attributes.replace_when_ended
    ? 'it was imported as ended'
    : undefined;
}

/** Why a deploy would not replace the entry's TPU once it has ended. */
export function whyLeftEnded(entry: Entry, code: LifeCycle = {}): string | undefined {
  if (!entry.isBundled) return 'google-beta carries it';
  const isProtected = valuesOf(entry, code, 'deletion_protection').includes(true);
  return whyMeantToEnd(entry, code) ?? (isProtected ? 'it has deletionProtection' : undefined);
}

/** For an entry whose TPU has ended in `state`, or vanished. */
export function hasExpired({ attributes }: Entry, state: string | undefined): boolean {
  const { create_time: createTime, grant_time: grantTime, expires_after: expiresAfter } = attributes;
  const times = { state, createTime: createTime ?? undefined, grantTime: grantTime ?? undefined };
  return endedAfterExpiry(times, expiresAfter ?? undefined, Date.now());
}
