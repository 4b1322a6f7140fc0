/** The props that say what a node is, without what Google filled in by itself. */
import { generationNamed, routesOf, type Shape, shapeOfTopology, shapeOfType } from '../../catalog/shapes';
import { isLegalTopology } from '../../catalog/topology';
import { object } from '../../contract/fields';
import {
  diskPath,
  lastSegment,
  networkPath,
  regionOfZone,
  reservationPath,
  segmentAfter,
  subnetworkPath,
} from '../../formats/resource-paths';
import { DEFAULT_BOOT_DISK_GB, type NetworkConfig, NODE_FIELDS, type NodeBody } from '../../tpu-api/node';
import type { Zone } from '../../tpu-api/resource-name';
import { Inexpressible, isTemplate, noProp, unknownFields } from './limits';
import { ifAny, type NodeContext, type Props, shortest, unlessEmpty } from './props';
import { textProps } from './text-props';

const OUTPUTS =
  'name id state createTime apiVersion health healthDescription networkEndpoints symptoms queuedResource multisliceNode upcomingMaintenance schedulingConfig.terminationTimestamp';
const DEFAULT_SCOPES =
  'cloud-platform devstorage.read_write logging.write pubsub service.management servicecontrol';

export function shapeOf({ acceleratorType = '', acceleratorConfig = {} }: NodeBody): {
  shape: Shape;
  props: Props;
} {
  const { type = '', topology = '' } = acceleratorConfig;
  const named = shapeOfType(acceleratorType);
  const isNamed = acceleratorType !== '' && named.acceleratorType === acceleratorType;
  const generation = generationNamed(type);
  const isConfigured = generation ? isLegalTopology(generation, topology) : type !== '' && topology !== '';
  // A type stands for one topology, and only the config can ask for another.
  if (isNamed && !(isConfigured && generation && named.topology !== topology))
    return { shape: named, props: { acceleratorType } };
  if (!isConfigured)
    throw new Inexpressible(`the library would refuse or respell its shape, ${acceleratorType || topology}`);
  const shape = generation ? shapeOfTopology(generation, topology) : { listed: false };
  return { shape, props: { acceleratorConfig: { type, topology } } };
}

/** `capacity` is what stands for its `schedulingConfig`. */
export function nodeProps(node: NodeBody, capacity: Props | undefined, context: NodeContext): Props {
  const {
    runtimeVersion,
    networkConfig,
    networkConfigs,
    cidrBlock,
    serviceAccount = {},
    bootDiskConfig = {},
  } = node;
  const { shape, props: shapeProps } = shapeOf(node);
  if (shape.traits && ![...routesOf(shape), ...(shape.traits.undocumentedRoutes ?? [])].includes('cloud-tpu'))
    throw new Inexpressible('the library does not offer its shape on the Cloud TPU API');
  unknownFields(node, object(NODE_FIELDS), OUTPUTS.split(' ')).map(noProp).forEach(context.note);

  const interfaces = unlessEmpty(networkConfigs) ?? [networkConfig ?? {}];
  const { email = 'default', scope = [] } = serviceAccount;
  const diskSizeGb = Number(bootDiskConfig.diskSizeGb) || DEFAULT_BOOT_DISK_GB;
  const fixed = {
    ...shapeProps,
    runtimeVersion: runtimeVersion === shape.traits?.runtime ? undefined : runtimeVersion,
    ...capacity,
    // Google compares by the field that was used, so a list of one stays a list.
    ...(networkConfigs?.length
      ? { networkConfigs: interfaces.map((each) => interfaceProps(each, context) ?? {}) }
      : { networkConfig: interfaceProps(interfaces[0], context) }),
    // On a node Google fills in the subnet's whole range, and what a person asks for is a /29.
    cidrBlock: context.isInRequest || cidrBlock?.endsWith('/29') ? cidrBlock : undefined,
    serviceAccount: ifAny({
      email: /^(default|\d+-compute@developer\.gserviceaccount\.com)?$/.test(email) ? undefined : email,
      scope: scope.map(lastSegment).sort().join(' ') === DEFAULT_SCOPES ? undefined : unlessEmpty(scope),
    }),
    shieldedInstanceConfig: ifAny({ enableSecureBoot: node.shieldedInstanceConfig?.enableSecureBoot }),
    bootDiskConfig: ifAny({
      diskSizeGb: diskSizeGb === DEFAULT_BOOT_DISK_GB ? undefined : diskSizeGb,
      customerEncryptionKey: ifAny({ kmsKeyName: bootDiskConfig.customerEncryptionKey?.kmsKeyName }),
    }),
    dataDisks: diskProps(node, (shape.hosts ?? 1) * context.slices, context),
    autocheckpointEnabled: node.autocheckpointEnabled,
  };
  const [key] = Object.entries(fixed).find(([, value]) => isTemplate(JSON.stringify(value ?? ''))) ?? [];
  if (key) throw new Inexpressible(`Terraform would read part of its ${key} as an expression`);
  return ifAny({ ...fixed, ...textProps(node, context) })!;
}

function interfaceProps(config: NetworkConfig, { project, zone }: Zone): Props | undefined {
  const network = shortest(config.network, (name) => networkPath(name, project));
  const subnetwork = shortest(config.subnetwork, (name) =>
    subnetworkPath(name, network, project, regionOfZone(zone)),
  );
  return ifAny({
    network: network === 'default' ? undefined : network,
    subnetwork: subnetwork === 'default' ? undefined : subnetwork,
    enableExternalIps: config.enableExternalIps,
    canIpForward: config.canIpForward,
    queueCount: config.queueCount || undefined,
  });
}

function diskProps({ dataDisks }: NodeBody, hosts: number, { project, zone }: Zone): Props[] | undefined {
  return unlessEmpty(dataDisks)?.map(({ sourceDisk, mode }) => {
    const isReadOnly = mode === 'READ_ONLY';
    if (!isReadOnly && hosts > 1) throw new Inexpressible('it has a writable disk and several hosts');
    const owner = segmentAfter('projects', sourceDisk) ?? project;
    if (owner !== project && ![owner, project].some((each) => /^\d+$/.test(each)))
      throw new Inexpressible(`it has a disk of another project, ${owner}`);
    return ifAny({
      sourceDisk: shortest(sourceDisk, (name) => diskPath(name, project, zone)),
      mode: isReadOnly && mode,
    })!;
  });
}

export const shortReservation = (path: string | undefined, { project, zone }: Zone): string | undefined =>
  shortest(path, (name) => reservationPath(name, project, zone));

/** A node's `schedulingConfig`, without what says nothing or says it twice. `isSpot` is whether its request is. */
export function schedulingProps(
  { schedulingConfig: own = {} }: NodeBody,
  at: Zone,
  isSpot = false,
): Props | undefined {
  const { spot, preemptible, reserved, reservationName, provisioningModel: model } = own;
  const saysMore =
    model === 'SPOT' ? !spot && !isSpot : model === 'RESERVATION_BOUND' && Boolean(reservationName);
  return ifAny({
    spot: spot && !isSpot,
    preemptible,
    reserved,
    reservationName: shortReservation(reservationName, at),
    provisioningModel: saysMore && model,
  });
}
