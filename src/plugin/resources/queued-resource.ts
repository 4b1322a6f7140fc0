/** The resource `tpuapi_queued_resource`. */
import { output, required } from '../../contract/attributes';
import { BOOL, listOf, type Model, object, STRING, STRING_MAP, STRINGS } from '../../contract/fields';
import { RESOURCE_TYPES } from '../../contract/resource-types';
import { COMMON_ATTRIBUTES } from '../../contract/state';
import { durationSeconds } from '../../formats/duration';
import { keysOf, pick } from '../../formats/objects';
import { lastSegment, reservationPath } from '../../formats/resource-paths';
import { utcTime } from '../../formats/time';
import { NODE_FIELDS } from '../../tpu-api/node';
import {
  MULTISLICE_FIELDS,
  type QueuedResourceBody,
  QUEUEING_POLICY_FIELDS,
  requestNeedsAlpha,
  slicesOf,
} from '../../tpu-api/queued-resource';
import { parentOf, resourceName } from '../../tpu-api/resource-name';
import { capacityTypeOf, requestPhase, requestStatus } from '../../tpu-api/status';
import { differenceLine, differences } from './differences';
import { canonical, nodeMeaning, spotAndModel, withBothShapeForms } from './meaning';
import {
  checkSpotModel,
  nodeBody,
  observeNode,
  withLabels,
  withOptionHardware,
  withOptionNetwork,
  withoutUnset,
} from './node-request';
import type { ResourceType } from './resource-type';

const REQUEST_ATTRIBUTES = {
  nodeSpecs: required(
    listOf(
      object({
        nodeId: STRING,
        multisliceParams: object(MULTISLICE_FIELDS),
        parent: STRING,
        node: required(object(NODE_FIELDS)),
      }),
    ),
  ),
  spot: BOOL,
  guaranteed: object({ minDuration: STRING }),
  reservationName: STRING,
  provisioningModel: STRING,
  queueingPolicy: object(QUEUEING_POLICY_FIELDS),
  flexStart: object({ maxRunDuration: STRING }),
};
const ATTRIBUTES = {
  ...COMMON_ATTRIBUTES,
  ...REQUEST_ATTRIBUTES,
  waitUntilActive: BOOL,
  /** Labels for each node that count only when the request is created. */
  addedLabels: STRING_MAP,
  nodeIds: output(STRINGS),
};
type RequestModel = Model<typeof ATTRIBUTES>;

const TIMED = ['guaranteed', 'queueingPolicy', 'flexStart'] as const;

/** A duration or time that was a token at synth arrives as the user typed it. */
function withApiTimes<T extends object>(fields: T): T {
  const cleaned = (key: string, value: string | object | undefined): unknown => {
    if (typeof value !== 'string') return value && withApiTimes(value);
    const seconds = key.endsWith('Duration') ? durationSeconds(value) : undefined;
    const clean = seconds ? `${seconds}s` : key.endsWith('Time') && utcTime(value);
    if (clean) return clean;
    const example = key.endsWith('Time') ? '2030-01-31T09:00:00Z' : '90m, 1h30m, 7d or 3600s';
    throw new Error(`${key} is "${value}". Write it as ${example}.`);
  };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, cleaned(key, value)])) as T;
}

/** The part of the request that decides the capacity type and the API version. It needs no project or zone. */
function outline({
  spot,
  reservationName,
  provisioningModel,
  flexStart,
  nodeSpecs,
}: RequestModel): QueuedResourceBody {
  return {
    tpu: { nodeSpec: nodeSpecs },
    spot: spot ? {} : undefined,
    reservationName,
    provisioningModel: flexStart ? 'FLEX_START' : provisioningModel,
  };
}

function requestBody(values: RequestModel): QueuedResourceBody {
  const target = resourceName(values);
  const { flexStart, ...timed } = withApiTimes(pick(values, TIMED));
  const nodeSpec = values.nodeSpecs?.map(({ node = {}, parent = parentOf(target), ...ids }) => ({
    ...ids,
    parent,
    node: nodeBody(node, target, 'as written'),
  }));
  return withoutUnset({
    ...outline(values),
    ...timed,
    tpu: { nodeSpec },
    reservationName:
      values.reservationName && reservationPath(values.reservationName, target.project, target.zone),
    runDuration: flexStart,
  });
}

/** The request without its nodes, with Google's several spellings of Spot reduced to one. */
function terms({ spot, bestEffort, provisioningModel, ...request }: QueuedResourceBody): object {
  const { spot: isSpot, provisioningModel: model } = spotAndModel(spot ?? bestEffort, provisioningModel);
  return {
    ...pick(request, ['guaranteed', 'reservationName', 'queueingPolicy', 'runDuration']),
    ...(request.guaranteed?.reserved && { reservationName: request.reservationName ?? '-' }),
    spot: isSpot || undefined,
    provisioningModel: model,
  };
}

export const queuedResource: ResourceType<RequestModel, 'queuedResources'> = {
  name: RESOURCE_TYPES.queuedResources.bundled,
  betaName: RESOURCE_TYPES.queuedResources.beta,
  collection: 'queuedResources',
  attributes: ATTRIBUTES,
  fixed: keysOf(REQUEST_ATTRIBUTES),

  create(api, values, labels, options) {
    const body = requestBody(values);
    const nodeSpec = body.tpu!.nodeSpec!.map((spec) => ({
      ...spec,
      node: withLabels({ ...spec.node, labels: { ...spec.node!.labels, ...values.addedLabels } }, labels),
    }));
    return api.createQueuedResource(resourceName(values), { ...body, tpu: { nodeSpec } }, options);
  },

  check(values, now) {
    const { validUntilTime, validInterval } = withApiTimes(pick(values, TIMED)).queueingPolicy ?? {};
    const deadline = validUntilTime ?? validInterval?.endTime;
    if (deadline && Date.parse(deadline) < now)
      throw new Error(
        `The queueingPolicy of ${values.name} ended at ${deadline}, so a new request would fail. Set a later time.`,
      );
    checkSpotModel(values.spot, values.provisioningModel);
    for (const { node: { schedulingConfig: own } = {} } of values.nodeSpecs ?? [])
      checkSpotModel(values.spot || own?.spot, own?.provisioningModel);
  },

  meaning(values) {
    const [target, body] = [resourceName(values), requestBody(values)];
    const nodeSpec = body.tpu!.nodeSpec?.map(({ nodeId, multisliceParams, node }) => ({
      nodeId: multisliceParams ? undefined : (nodeId ?? target.name),
      multisliceParams: multisliceParams && { nodeIdPrefix: target.name, ...multisliceParams },
      node: nodeMeaning(node!, target),
    }));
    return canonical({ ...terms(body), nodeSpec });
  },

  // Google may read a multislice back slice by slice, so both sides are expanded into slices.
  differences(values, remote) {
    const body = requestBody(values);
    const [wanted, found] = [body, remote].map((each) => slicesOf(each, values.name!));
    const foundById = new Map(found.map(({ nodeId, node }) => [nodeId, node]));
    const [wantedIds, foundIds] = [wanted, found].map((slices) => slices.map(({ nodeId }) => nodeId));
    const ofNodes =
      wanted.length === found.length && wantedIds.every((id) => foundById.has(id))
        ? wanted.flatMap(({ nodeId, node }) =>
            differences(node, withBothShapeForms(foundById.get(nodeId)!), 'node'),
          )
        : [differenceLine('nodeSpecs, by node id', wantedIds, foundIds)];
    return [...differences(terms(body), terms(remote)), ...new Set(ofNodes)];
  },

  needsAlpha: (values) => requestNeedsAlpha(outline(values)),
  withOption: (values, option) => ({
    ...values,
    spot: option.spot,
    reservationName: option.reservationName,
    flexStart: option.flexStart,
    guaranteed: undefined,
    provisioningModel: undefined,
    nodeSpecs: values.nodeSpecs?.map(({ node = {}, ...spec }) => ({
      ...spec,
      parent: undefined,
      node: { ...withOptionHardware(withOptionNetwork(node, option), option), schedulingConfig: undefined },
    })),
  }),
  capacityType: (values) => capacityTypeOf(outline(values), values.nodeSpecs?.[0]?.node),
  waitsUntilRunning: ({ waitUntilActive }) => waitUntilActive === true,
  nodeIds: (values) =>
    values.name === undefined ? [] : slicesOf(outline(values), values.name).map(({ nodeId }) => nodeId),
  nodeBodies: ({ nodeSpecs = [] }) => nodeSpecs.map((spec) => spec?.node ?? {}),

  firstNode: (remote) => remote.tpu?.nodeSpec?.[0]?.node,
  status: requestStatus,
  phaseOf: requestPhase,
  nodesOf: (remote, getNode) =>
    Promise.all(
      slicesOf(remote, lastSegment(remote.name)).map(async ({ nodeId }) => [nodeId, await getNode(nodeId)]),
    ),
  outputs: (values) => ({ nodeIds: queuedResource.nodeIds(values) }),

  observe: (remote) => ({
    ...pick(remote, ['guaranteed', 'reservationName', 'queueingPolicy']),
    spot: (remote.spot ?? remote.bestEffort) && true,
    flexStart: remote.provisioningModel === 'FLEX_START' ? (remote.runDuration ?? {}) : undefined,
    nodeSpecs: remote.tpu?.nodeSpec?.map((spec) => ({
      nodeId: spec.nodeId,
      multisliceParams: spec.multisliceParams ?? spec.multiNodeParams,
      node: observeNode(spec.node ?? {}),
    })),
  }),
};
