import type { Construct } from 'constructs';
import { Placement } from '../../app/placement';
import type { Shape } from '../../catalog/shapes';
import { keysOf, pick } from '../../formats/objects';
import { Accelerator } from '../../hardware/accelerator';
import type { Capacity } from '../../tpu/capacity';
import { type DiskUsers, resolveDisks } from '../../tpu/disks';
import { checkHostsAt } from '../../tpu/host-location';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../../tpu/host-settings';
import { checkReservationZone } from '../../tpu/located-paths';
import { isPrivate, resolveInterfaces, withFullPaths } from '../../tpu/network-interfaces';
import { attachStorage } from '../../tpu/mounted-storage';
import { checkScript, checkScriptOnImage } from '../../tpu/script-checks';
import type { Problems } from '../../validation/problems';
import { type NodeConfig, nodeFields } from './node-config';
import { resolveHardware } from './resolve-hardware';
import { checkScheduling, nodeCapacity, type RequestCapacity } from './scheduling';

/** A node as the API has it, with the conveniences folded in and its text escaped for Terraform. */
interface ApiNode extends Omit<NodeConfig, 'acceleratorType' | 'startupScript' | 'network' | 'identity'> {
  readonly acceleratorType?: string;
  readonly runtimeVersion: string;
}

export interface ResolvedNode {
  readonly node: ApiNode;
  readonly accelerator: Accelerator;
  readonly capacity: Capacity;
  readonly isPrivate: boolean;
  /** Holds the node's other props against hardware that a capacity option gives it. */
  checkOn(shape: Shape, runtimeVersion: string): void;
}

interface NodeContext extends Omit<DiskUsers, 'shape'> {
  /** Empty for a node that is created directly. */
  readonly request: RequestCapacity;
  /** Whether short network names are completed. */
  readonly fullPaths: boolean;
  /** Set when capacity options decide the zone. They are then checked in its place. */
  readonly hasCapacityOptions: boolean;
  /** The disks that the construct attaches ahead of `dataDisks`. */
  readonly ownDisks?: readonly { readonly mode: string }[];
}

/** Any other prop of a node is a field of the API under the same name. */
const FOLDED_IN = ['startupScript', 'network', 'identity'] as const;
const PASSED_ON = keysOf(nodeFields).filter((key) => !(FOLDED_IN as readonly string[]).includes(key));

export function resolveNode(
  scope: Construct,
  config: NodeConfig,
  context: NodeContext,
  problems: Problems,
): ResolvedNode {
  const { shape, fields } = resolveHardware(config, problems);
  checkScheduling(context.request, config.schedulingConfig, problems);
  for (const key of ['enableVtpm', 'enableIntegrityMonitoring'] as const) {
    const value = config.shieldedInstanceConfig?.[key];
    const remedy = 'The Cloud TPU API has no such setting. Leave it out, or use TpuSlice.';
    if (value !== undefined)
      problems.at('shieldedInstanceConfig').at(key).refuse('ROUTE_UNSUPPORTED', value, remedy);
  }
  if (!context.hasCapacityOptions) {
    checkHostsAt(config, context.placement, problems);
    checkReservationZone(
      config.schedulingConfig?.reservationName,
      context.placement,
      problems.at('schedulingConfig').at('reservationName'),
    );
  }
  // The provider completes short names, once it knows the zone.
  const placement = context.hasCapacityOptions ? new Placement({}, () => undefined) : context.placement;
  const interfaces = resolveInterfaces(scope, config, problems).map((each) =>
    context.fullPaths ? withFullPaths(each, placement) : each,
  );
  const isList = config.networkConfigs !== undefined || interfaces.length > 1;
  const disks = [...(context.ownDisks ?? []), ...(config.dataDisks ?? [])];
  const { props: mounting, attached } = attachStorage(scope, config, disks);
  checkScript(scope, mounting, { image: fields.runtimeVersion, disks: [...disks, ...attached] }, problems);
  const dataDisks = resolveDisks(config.dataDisks, { ...context, placement, shape }, problems);
  return {
    accelerator: Accelerator._ofShape(shape ?? { listed: false }),
    capacity: nodeCapacity(context.request, config.schedulingConfig),
    isPrivate: isPrivate(interfaces),
    checkOn(other, runtimeVersion) {
      resolveDisks(config.dataDisks, { ...context, placement, shape: other }, problems);
      checkScriptOnImage(config, runtimeVersion, problems);
    },
    node: {
      ...pick(config, PASSED_ON),
      acceleratorType: fields.acceleratorType,
      acceleratorConfig: fields.acceleratorConfig,
      runtimeVersion: fields.runtimeVersion,
      networkConfig: isList ? undefined : interfaces[0],
      networkConfigs: isList ? interfaces : undefined,
      serviceAccount: resolveServiceAccount(config, problems),
      dataDisks: attached.length > 0 ? [...(dataDisks ?? []), ...attached] : dataDisks,
      metadata: resolveMetadata(scope, mounting, problems),
      tags: resolveTags(config, problems),
    },
  };
}
