import { randomUUID } from 'node:crypto';
import { durationSeconds } from '../../core/formats/duration';
import { lastSegment, reservationPath } from '../../core/formats/resource-paths';
import { utcTime } from '../../core/formats/time';
import type { ApiVersion } from '../api/client';
import {
  type Attributes,
  BOOL,
  listOf,
  NUMBER,
  object,
  output,
  required,
  STRING,
  STRINGS,
} from '../protocol/schema';
import { mapValues, type Values } from '../protocol/values';
import { fromApi, pick, toApi } from './api-form';
import { COMMON_ATTRIBUTES, type Kind } from './kind';
import { needsAlpha, NODE_ATTRIBUTES, nodeBody, observeNode } from './node-fields';
import { parentOf, type Place } from './place';

const REQUEST_ATTRIBUTES: Attributes = {
  node_specs: required(
    listOf({
      node_id: STRING,
      multislice_params: object({ node_count: NUMBER, node_id_prefix: STRING }),
      parent: STRING,
      node: required(object(NODE_ATTRIBUTES)),
    }),
  ),
  spot: BOOL,
  guaranteed: object({ min_duration: STRING }),
  reservation_name: STRING,
  provisioning_model: STRING,
  queueing_policy: object({
    valid_until_duration: STRING,
    valid_until_time: STRING,
    valid_after_duration: STRING,
    valid_after_time: STRING,
    valid_interval: object({ start_time: STRING, end_time: STRING }),
  }),
  flex_start: object({ max_run_duration: STRING }),
};

const specsIn = (body: Values): Values[] => body.tpu?.nodeSpec ?? [];

/** A duration or time that was a token at synth arrives as the user typed it. */
function withApiTimes(fields: Values): Values {
  return mapValues(fields, (value, key) => {
    if (typeof value === 'object') return withApiTimes(value);
    const seconds = key.endsWith('Duration') ? durationSeconds(value) : undefined;
    const clean = seconds ? `${seconds}s` : key.endsWith('Time') && utcTime(value);
    if (clean) return clean;
    throw new Error(
      `${key} is "${value}". Write it as ${key.endsWith('Time') ? '2030-01-31T09:00:00Z' : '90m, 1h30m, 7d or 3600s'}.`,
    );
  });
}

function body(values: Values, place: Place, version: ApiVersion): Values {
  const { flexStart, ...timed } = withApiTimes(
    toApi(pick(values, ['guaranteed', 'queueing_policy', 'flex_start'])),
  );
  const nodeSpec = values.node_specs?.map(({ node, node_id, parent, multislice_params }: Values) => ({
    ...toApi({ node_id, [version === 'v2' ? 'multisliceParams' : 'multiNodeParams']: multislice_params }),
    parent: parent ?? parentOf(place),
    node: nodeBody(node, place, 'as written'),
  }));
  return {
    ...timed,
    ...(nodeSpec && { tpu: { nodeSpec } }),
    ...(values.spot && { spot: {} }),
    ...(values.reservation_name && {
      reservationName: reservationPath(values.reservation_name, place.project, place.zone),
    }),
    ...(values.provisioning_model && { provisioningModel: values.provisioning_model }),
    ...(flexStart && { provisioningModel: 'FLEX_START', runDuration: flexStart }),
  };
}

function withImpliedIds(request: Values, { name }: Pick<Place, 'name'>): Values {
  const nodeSpec = specsIn(request).map(({ multisliceParams, multiNodeParams, ...spec }) => {
    const multislice = multisliceParams ?? multiNodeParams;
    return multislice
      ? { ...spec, multisliceParams: { nodeIdPrefix: name, ...multislice } }
      : { nodeId: name, ...spec };
  });
  return { ...request, tpu: { nodeSpec } };
}

function nodeIdsOf(remote: Values): string[] {
  return specsIn(withImpliedIds(remote, { name: lastSegment(remote.name) })).flatMap(
    ({ nodeId, multisliceParams: many }) =>
      many ? Array.from({ length: many.nodeCount }, (_, slice) => `${many.nodeIdPrefix}-${slice}`) : [nodeId],
  );
}

function reasonOf({ state, stateInitiator, failedData }: Values): string {
  if (!state?.startsWith('SUSPEND')) return failedData?.error?.message ?? '';
  return stateInitiator === 'USER'
    ? 'Someone deleted its nodes.'
    : 'Google preempted it, or its run time is over.';
}

export const queuedResource: Kind = {
  type: 'tpuapi_queued_resource',
  betaType: 'google_tpu_v2_queued_resource',
  collection: 'queuedResources',
  attributes: {
    ...COMMON_ATTRIBUTES,
    ...REQUEST_ATTRIBUTES,
    wait_until_active: BOOL,
    node_ids: output(STRINGS),
    worker_ips: output(STRINGS),
  },
  fixed: Object.keys(REQUEST_ATTRIBUTES),
  busyStates: ['CREATING', 'PROVISIONING', 'SUSPENDING', 'DELETING'],
  createQuery: (name) => ({ queuedResourceId: name, requestId: randomUUID() }),
  deleteQuery: { force: 'true' },
  version: ({ flex_start, provisioning_model, node_specs }) =>
    flex_start ||
    provisioning_model ||
    (Array.isArray(node_specs) && node_specs.some(({ node }) => needsAlpha(node ?? {})))
      ? 'v2alpha1'
      : 'v2',
  body,
  withImpliedIds,
  nodesIn: (request) => specsIn(request).map((spec) => spec.node),
  status: ({ state = {} }) => ({ state: state.state ?? 'UNKNOWN', state_reason: reasonOf(state) }),
  hasEnded: ({ state }) => ['FAILED', 'SUSPENDING', 'SUSPENDED', 'DELETING'].includes(state),
  isSettled: ({ state, wait_until_active: waits }) => (waits ? state === 'ACTIVE' : state !== 'CREATING'),

  async addresses(remote, nodesOfZone) {
    const ids = nodeIdsOf(remote);
    const nodes = remote.state?.state === 'ACTIVE' ? await nodesOfZone() : undefined;
    const endpoints: Values[] = ids.flatMap((id) => nodes?.get(id)?.networkEndpoints ?? []);
    return { node_ids: ids, worker_ips: endpoints.map(({ ipAddress }) => ipAddress) };
  },

  observe: (remote) => ({
    ...fromApi({
      ...pick(remote, ['guaranteed', 'reservationName', 'queueingPolicy']),
      flexStart: remote.runDuration,
    }),
    spot: remote.spot && true,
    node_specs: specsIn(remote).map((spec) => ({
      ...fromApi({ nodeId: spec.nodeId, multisliceParams: spec.multisliceParams ?? spec.multiNodeParams }),
      node: observeNode(spec.node ?? {}),
    })),
  }),
};
