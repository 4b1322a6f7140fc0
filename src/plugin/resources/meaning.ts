/** Reduces a request to what it asks for, so that another spelling of it replaces nothing. */
import { generationNamed, shapeOfType, typeOfSize } from '../../catalog/shapes';
import { chipsIn } from '../../catalog/topology';
import { withoutSupport } from '../../contract/support-block';
import { lastSegment } from '../../formats/resource-paths';
import { DEFAULT_BOOT_DISK_GB, type NetworkConfig, type NodeBody } from '../../tpu-api/node';
import type { Zone } from '../../tpu-api/resource-name';
import { nodeBody } from './node-request';

const unless = <T>(value: T | undefined, byDefault: T): T | undefined =>
  value === byDefault ? undefined : value;
const asSet = (items: string[] | undefined): string[] | undefined => items && [...new Set(items)].sort();

/** Fills in the accelerator type from the topology, or the other way round, where the catalogue can. */
export function withBothShapeForms(node: NodeBody): NodeBody {
  const { acceleratorType, acceleratorConfig } = node;
  if (acceleratorType) {
    const { traits, topology } = shapeOfType(acceleratorType);
    return {
      ...node,
      acceleratorConfig: acceleratorConfig ?? (topology ? { type: traits?.configType, topology } : undefined),
    };
  }
  const generation = generationNamed(acceleratorConfig?.type ?? '');
  const topology = acceleratorConfig?.topology;
  return generation && topology
    ? { ...node, acceleratorType: typeOfSize(generation, chipsIn(topology)) }
    : node;
}

/** The node with names completed, sets sorted, and Google's defaults left out. */
export function nodeMeaning(values: NodeBody, zone: Zone): NodeBody {
  const {
    networkConfig,
    networkConfigs = [networkConfig ?? {}],
    ...node
  } = nodeBody(values, zone, 'completed');
  const defaults = nodeBody(
    { networkConfig: { network: 'default', subnetwork: 'default' } },
    zone,
    'completed',
  );
  const withoutDefaults = (config: NetworkConfig): NetworkConfig => ({
    ...config,
    network: unless(config.network, defaults.networkConfig!.network),
    subnetwork: unless(config.subnetwork, defaults.networkConfig!.subnetwork),
  });
  const { provisioningModel, ...scheduling } = node.schedulingConfig ?? {};
  return withBothShapeForms({
    ...node,
    networkConfigs: networkConfigs.map(withoutDefaults),
    serviceAccount: {
      email: unless(node.serviceAccount?.email?.toLowerCase(), 'default'),
      scope: asSet(node.serviceAccount?.scope?.map(lastSegment)),
    },
    schedulingConfig: { ...scheduling, ...spotAndModel(scheduling.spot, provisioningModel) },
    dataDisks: node.dataDisks?.map((disk) => ({ ...disk, mode: unless(disk.mode, 'READ_WRITE') })),
    bootDiskConfig: {
      ...node.bootDiskConfig,
      diskSizeGb: unless(node.bootDiskConfig?.diskSizeGb, DEFAULT_BOOT_DISK_GB),
    },
    tags: asSet(node.tags),
    metadata: metadataMeaning(node.metadata),
  });
}

/** Normalizes the provisioning model: SPOT is the same as `spot`, and STANDARD the same as unset. */
export function spotAndModel(
  spot: unknown,
  model: string | undefined,
): { spot: boolean; provisioningModel?: string } {
  return {
    spot: Boolean(spot) || model === 'SPOT',
    provisioningModel: unless(unless(model, 'SPOT'), 'STANDARD'),
  };
}

/** JSON with sorted keys and without proto3's zero values. An empty label or metadata value is kept. */
export function canonical(body: object): string {
  const reduce = (value: unknown, key: string): unknown => {
    if (typeof value !== 'object' || value === null) return value || undefined;
    const isUserMap = key === 'labels' || key === 'metadata';
    const entries = Object.entries(value)
      .map(([name, inner]) => [name, isUserMap ? inner : reduce(inner, name)])
      .filter(([, inner]) => inner !== undefined);
    return entries.length > 0 || key === 'guaranteed'
      ? entries.sort(([a], [b]) => (a < b ? -1 : 1))
      : undefined;
  };
  return JSON.stringify(reduce(body, '') ?? []);
}

/** The metadata without the part of a generated script that a release may rewrite. */
export const metadataMeaning = (metadata: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, value && withoutSupport(value)]));
