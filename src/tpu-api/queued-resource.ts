/** The Cloud TPU API's QueuedResource. */
import { type Model, NUMBER, object, STRING } from '../contract/fields';
import type { Status } from './errors';
import { type NodeBody, nodeNeedsAlpha } from './node';

export const MULTISLICE_FIELDS = { nodeCount: NUMBER, nodeIdPrefix: STRING };
export const QUEUEING_POLICY_FIELDS = {
  validUntilDuration: STRING,
  validUntilTime: STRING,
  validAfterDuration: STRING,
  validAfterTime: STRING,
  validInterval: object({ startTime: STRING, endTime: STRING }),
};

export interface NodeSpec {
  readonly parent?: string;
  readonly nodeId?: string;
  readonly multisliceParams?: Model<typeof MULTISLICE_FIELDS>;
  /** What v2alpha1 calls `multisliceParams`. */
  readonly multiNodeParams?: Model<typeof MULTISLICE_FIELDS>;
  readonly node?: NodeBody;
}

export interface QueuedResourceBody {
  readonly tpu?: { readonly nodeSpec?: NodeSpec[] };
  readonly spot?: object;
  /** An older name for Spot, in v2alpha1. */
  readonly bestEffort?: object;
  readonly guaranteed?: { readonly minDuration?: string; readonly reserved?: boolean };
  readonly reservationName?: string;
  readonly provisioningModel?: string;
  readonly queueingPolicy?: Model<typeof QUEUEING_POLICY_FIELDS>;
  readonly runDuration?: { readonly maxRunDuration?: string; readonly terminationTime?: string };
}

/** A queued resource as Google returns it. */
export interface QueuedResource extends QueuedResourceBody {
  readonly name: string;
  readonly createTime: string;
  readonly state?: {
    readonly state?: string;
    readonly stateInitiator?: string;
    readonly failedData?: { readonly error?: Status };
  };
}

export interface Slice {
  readonly nodeId: string;
  readonly node: NodeBody;
}

/** One entry for each node, whether the request lists them one by one or gives a count. */
export function slicesOf({ tpu }: QueuedResourceBody, requestId: string): Slice[] {
  return (tpu?.nodeSpec ?? []).flatMap(({ nodeId = requestId, node = {}, ...spec }) => {
    const multislice = spec.multisliceParams ?? spec.multiNodeParams;
    if (!multislice) return [{ nodeId, node }];
    const { nodeCount: length = 0, nodeIdPrefix = requestId } = multislice;
    return Array.from({ length }, (_, index) => ({ nodeId: `${nodeIdPrefix}-${index}`, node }));
  });
}

export function requestNeedsAlpha({ provisioningModel, tpu }: QueuedResourceBody): boolean {
  return Boolean(provisioningModel || tpu?.nodeSpec?.some(({ node = {} }) => nodeNeedsAlpha(node)));
}

export function inAlphaNames(body: QueuedResourceBody): QueuedResourceBody {
  const nodeSpec = body.tpu?.nodeSpec?.map(({ multisliceParams, ...spec }) => ({
    ...spec,
    multiNodeParams: multisliceParams,
  }));
  return { ...body, tpu: { nodeSpec } };
}
