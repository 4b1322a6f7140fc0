/** The resource `tpuapi_node`. */
import type { CapacityOption } from '../../contract/attempt-record';
import { RESOURCE_TYPES } from '../../contract/resource-types';
import { keysOf, pick } from '../../formats/objects';
import { lastSegment } from '../../formats/resource-paths';
import { NODE_FIELDS, type NodeBody, nodeNeedsAlpha } from '../../tpu-api/node';
import { resourceName } from '../../tpu-api/resource-name';
import { capacityTypeOf, nodePhase, nodeStatus } from '../../tpu-api/status';
import { differences } from './differences';
import { canonical, metadataMeaning, nodeMeaning, withBothShapeForms } from './meaning';
import { NODE_ATTRIBUTES, type NodeModel } from './node-attributes';
import { CHANGEABLE, nodeChanges } from './node-changes';
import {
  checkSpotModel,
  nodeBody,
  observeNode,
  withLabels,
  withOptionHardware,
  withOptionNetwork,
} from './node-request';
import type { ResourceType } from './resource-type';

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
  name: RESOURCE_TYPES.nodes.bundled,
  betaName: RESOURCE_TYPES.nodes.beta,
  collection: 'nodes',
  attributes: NODE_ATTRIBUTES,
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
    ...withOptionHardware(withOptionNetwork(values, option), option),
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
