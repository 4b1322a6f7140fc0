/** A node's attributes as Google is to receive them, on their own or inside a queued resource. */
import type { CapacityOption, Hardware } from '../../contract/attempt-record';
import { OWNER_LABEL } from '../../contract/labels';
import { keysOf, pick } from '../../formats/objects';
import {
  diskPath,
  networkPath,
  regionOfZone,
  reservationPath,
  subnetworkPath,
  withoutApiHost,
} from '../../formats/resource-paths';
import { type NetworkConfig, NODE_FIELDS, type NodeBody } from '../../tpu-api/node';
import type { Zone } from '../../tpu-api/resource-name';
import { withSafeguards } from '../../tpu-api/safeguards';
import type { AddedLabels } from './resource-type';

const NODE_KEYS = keysOf(NODE_FIELDS);

/** Names that were tokens at synth, or whose project or zone only the provider knows, are completed here. */
export function nodeBody(
  values: NodeBody,
  { project, zone }: Zone,
  networkNames: 'completed' | 'as written',
): NodeBody {
  const { networkConfig, networkConfigs, dataDisks, schedulingConfig, tags } = values;
  const completes = networkNames === 'completed';
  const withPaths = ({ network, subnetwork, ...rest }: NetworkConfig): NetworkConfig => ({
    network: network && (completes ? networkPath(network, project) : withoutApiHost(network)),
    subnetwork:
      subnetwork &&
      (completes
        ? subnetworkPath(subnetwork, network, project, regionOfZone(zone))
        : withoutApiHost(subnetwork)),
    ...rest,
  });
  return withoutUnset({
    ...pick(values, NODE_KEYS),
    networkConfig: networkConfig && withPaths(networkConfig),
    networkConfigs: networkConfigs?.map(withPaths),
    dataDisks: dataDisks?.map((disk) => ({
      ...disk,
      sourceDisk: disk.sourceDisk && diskPath(disk.sourceDisk, project, zone),
    })),
    schedulingConfig: schedulingConfig && {
      ...schedulingConfig,
      reservationName:
        schedulingConfig.reservationName && reservationPath(schedulingConfig.reservationName, project, zone),
    },
    tags: tags?.filter(Boolean),
    // v2 refuses the field, so false, which is Google's default, is left out.
    autocheckpointEnabled: values.autocheckpointEnabled || undefined,
  });
}

export const withoutUnset = <T extends object>(value: T): T => JSON.parse(JSON.stringify(value));

export function checkSpotModel(spot: boolean | undefined, model: string | undefined): void {
  if (!spot || !model || model === 'SPOT') return;
  throw new Error(`spot is true, but provisioningModel is ${model}. Leave one of the two out.`);
}

export function withLabels(node: NodeBody, { defaults, owner, safeguards }: AddedLabels): NodeBody {
  return {
    ...node,
    labels: withSafeguards({ ...defaults, ...node.labels, [OWNER_LABEL]: owner }, safeguards),
  };
}

/** The option's first network takes the place of the node's own, and its others become further interfaces. */
export function withOptionNetwork<N extends NodeBody>(node: N, { networks, tags = [] }: CapacityOption): N {
  if (!networks?.length) return node;
  const [first, ...others] = networks;
  const primary = { ...(node.networkConfig ?? node.networkConfigs?.[0]), ...first };
  return {
    ...node,
    networkConfig: others.length === 0 ? primary : undefined,
    networkConfigs: others.length === 0 ? undefined : [primary, ...others],
    tags: [...new Set([...(node.tags ?? []), ...tags])],
  };
}

/** An option that names a slice takes the place of the node's, in whichever form each has it. */
export function withOptionHardware<N extends NodeBody>(
  node: N,
  { acceleratorType, acceleratorConfig, runtimeVersion }: Hardware,
): N {
  return {
    ...node,
    ...((acceleratorType ?? acceleratorConfig) && { acceleratorType, acceleratorConfig }),
    ...(runtimeVersion && { runtimeVersion }),
  };
}

/** Labels, tags and other metadata are left out: they count as someone else's until the code names them. */
export function observeNode(remote: NodeBody): NodeBody {
  const script = remote.metadata?.['startup-script'];
  return {
    ...pick(remote, NODE_KEYS),
    labels: undefined,
    tags: undefined,
    metadata: script === undefined ? undefined : { 'startup-script': script },
  };
}
