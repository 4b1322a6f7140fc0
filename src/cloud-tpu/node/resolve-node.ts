import type { Construct } from 'constructs';
import { Placement } from '../../app/placement';
import { generationNamed, labelOf, type Shape } from '../../catalog/shapes';
import { keysOf, pick } from '../../formats/objects';
import { Accelerator } from '../../hardware/accelerator';
import { checkRouteOffers, checkRuntime, refuseUnknown } from '../../hardware/hardware-checks';
import { shapeInGeneration } from '../../hardware/shape-readers';
import { isKnown } from '../../terraform/tokens';
import type { Capacity } from '../../tpu/capacity';
import { type DiskUsers, resolveDisks } from '../../tpu/disks';
import { checkHostsAt } from '../../tpu/host-location';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../../tpu/host-settings';
import { checkReservationZone } from '../../tpu/located-paths';
import { isPrivate, resolveInterfaces, withFullPaths } from '../../tpu/network-interfaces';
import { checkScript } from '../../tpu/script-checks';
import type { Problems } from '../../validation/problems';
import { atMostOne } from '../../validation/readers';
import { type NodeConfig, nodeFields } from './node-config';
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
  const shape = resolveShape(config, problems);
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
  const byTopology = shape?.traits?.configType &&
    shape.topology && { type: shape.traits.configType, topology: shape.topology };
  const acceleratorType = config.acceleratorConfig ? undefined : shape?.acceleratorType;
  const runtimeVersion = resolveRuntime(config, shape, problems.at('runtimeVersion'))!;
  const disks = [...(context.ownDisks ?? []), ...(config.dataDisks ?? [])];
  checkScript(scope, config, { image: runtimeVersion, disks }, problems);
  return {
    accelerator: Accelerator._ofShape(shape ?? { listed: false }),
    capacity: nodeCapacity(context.request, config.schedulingConfig),
    isPrivate: isPrivate(interfaces),
    node: {
      ...pick(config, PASSED_ON),
      acceleratorType,
      acceleratorConfig:
        config.acceleratorConfig ?? (acceleratorType || !byTopology ? undefined : byTopology),
      runtimeVersion,
      networkConfig: isList ? undefined : interfaces[0],
      networkConfigs: isList ? interfaces : undefined,
      serviceAccount: resolveServiceAccount(config, problems),
      dataDisks: resolveDisks(config.dataDisks, { ...context, placement, shape }, problems),
      metadata: resolveMetadata(scope, config, problems),
      tags: resolveTags(config, problems),
    },
  };
}

function resolveShape(config: NodeConfig, problems: Problems): Shape | undefined {
  const named = config.acceleratorType as Accelerator | undefined;
  atMostOne(
    { acceleratorType: named?.toString(), acceleratorConfig: config.acceleratorConfig },
    ['acceleratorType', 'acceleratorConfig'],
    problems,
  );
  if (problems.at('acceleratorType').refused || problems.at('acceleratorConfig').refused) return undefined;
  const shapeProblems = problems.at(config.acceleratorConfig ? 'acceleratorConfig' : 'acceleratorType');
  if (!named && !config.acceleratorConfig) {
    return shapeProblems.refuse(
      'MISSING_SHAPE',
      undefined,
      "Name the slice, as in 'v6e-16', or set acceleratorConfig.",
    );
  }
  const shape = named?._shape ?? shapeOfConfig(config.acceleratorConfig!, shapeProblems);
  if (shape && named && shape.acceleratorType === undefined && !shape.traits) {
    return shapeProblems.refuse(
      'MISSING_SHAPE',
      labelOf(shape),
      'The Cloud TPU API needs an accelerator type. Pass one, or Accelerator.custom.',
    );
  }
  const lacksRuntime = config.runtimeVersion === undefined && !problems.at('runtimeVersion').refused;
  if (shape && !shape.traits && lacksRuntime && isKnown(labelOf(shape)))
    return refuseUnknown(shape, 'set runtimeVersion', shapeProblems);
  if (shape) checkRouteOffers(shape, 'cloud-tpu', shapeProblems);
  return shape;
}

function shapeOfConfig(
  { type, topology }: { type: string; topology: string },
  problems: Problems,
): Shape | undefined {
  const generation = isKnown(type) ? generationNamed(type) : undefined;
  if (generation && isKnown(topology))
    return shapeInGeneration(generation, topology, problems.at('topology'));
  return generation
    ? { traits: generation, topology, listed: false }
    : { acceleratorType: `${type} ${topology}`, listed: false };
}

function resolveRuntime(
  { runtimeVersion }: NodeConfig,
  shape: Shape | undefined,
  problems: Problems,
): string | undefined {
  if (!shape || problems.refused) return runtimeVersion;
  if (runtimeVersion !== undefined) checkRuntime(shape, runtimeVersion, problems);
  const remedy =
    'Google requires it, and the default is known only for a generation in the catalogue. Set it; `gcloud compute tpus tpu-vm versions list` shows the choices.';
  return runtimeVersion ?? shape.traits?.runtime ?? problems.refuse('MISSING_PROP', undefined, remedy);
}
