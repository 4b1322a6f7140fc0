/** The resource `tpuapi_node`. */
import { keysOf, pick } from '../../formats/objects';
import { lastSegment } from '../../formats/resource-paths';
import type { CapacityOption } from '../../tpu-api/attempt-record';
import { BOOL, listOf, type Model, NUMBER, object, STRING } from '../../tpu-api/fields';
import { NODE_FIELDS, type NodeBody, nodeNeedsAlpha } from '../../tpu-api/node';
import { resourceName } from '../../tpu-api/resource-name';
import { capacityTypeOf, nodePhase, nodeStatus } from '../../tpu-api/status';
import { output } from '../protocol/schema';
import { differences } from './differences';
import { canonical, metadataMeaning, nodeMeaning, withBothShapeForms } from './meaning';
import { CHANGEABLE, nodeChanges } from './node-changes';
import { checkSpotModel, nodeBody, observeNode, withLabels, withOptionNetwork } from './node-request';
import { COMMON_ATTRIBUTES, type ResourceType } from './resource-type';

const ATTRIBUTES = {
  ...COMMON_ATTRIBUTES,
  ...NODE_FIELDS,
  replaceOnScriptChange: BOOL,
  // The same form as google-beta's attribute, so that one construct can refer to either.
  networkEndpoints: output(
    listOf(object({ ipAddress: STRING, port: NUMBER, accessConfig: listOf(object({ externalIp: STRING })) })),
  ),
};
export type NodeModel = Model<typeof ATTRIBUTES>;

const FIXED = keysOf(NODE_FIELDS).filter((key) => !(CHANGEABLE as readonly string[]).includes(key));

/** With one interface, its external address can change in place. */
function fixedPart(node: NodeBody): NodeBody {
  const { networkConfig } = node;
  return {
    ...pick(node, FIXED),
    networkConfig: networkConfig && { ...networkConfig, enableExternalIps: undefined },
  };
}

function schedulingFor({ spot, reservationName }: CapacityOption): NodeBody['schedulingConfig'] {
  if (spot) return { spot };
  if (reservationName === undefined) return undefined;
  return lastSegment(reservationName) === '-' ? { reserved: true } : { reservationName };
}

export const node: ResourceType<NodeModel, 'nodes'> = {
  name: 'tpuapi_node',
  betaName: 'google_tpu_v2_vm',
  collection: 'nodes',
  attributes: ATTRIBUTES,
  fixed: FIXED,
  inPlace: nodeChanges,

  create(api, values, labels, options) {
    const target = resourceName(values);
    return api.createNode(target, withLabels(nodeBody(values, target, 'completed'), labels), options);
  },
  check: ({ schedulingConfig: own }) => checkSpotModel(own?.spot, own?.provisioningModel),
  meaning: (values) => canonical(nodeMeaning(fixedPart(values), resourceName(values))),
  differences: (values, remote) =>
    differences(
      nodeBody(fixedPart(values), resourceName(values), 'completed'),
      withBothShapeForms(fixedPart(remote)),
    ),
  scriptThatReplaces: (values) =>
    values.replaceOnScriptChange ? metadataMeaning(values.metadata)['startup-script'] : undefined,
  needsAlpha: nodeNeedsAlpha,
  withOption: (values, option) => ({
    ...withOptionNetwork(values, option),
    schedulingConfig: schedulingFor(option),
  }),
  capacityType: (values) => capacityTypeOf({}, values),
  waitsUntilRunning: () => true,
  nodeIds: ({ name }) => (name === undefined ? [] : [name]),
  nodeBodies: (values) => [values],

  firstNode: (remote) => remote,
  status: nodeStatus,
  phaseOf: nodePhase,
  nodesOf: async (remote) => [[lastSegment(remote.name), remote]],
  outputs: (_, remote) => ({
    networkEndpoints: (remote?.networkEndpoints ?? []).map(({ ipAddress = '', port = 0, accessConfig }) => ({
      ipAddress,
      port,
      accessConfig: [{ externalIp: accessConfig?.externalIp ?? '' }],
    })),
  }),
  observe: observeNode,
};
