/** The TPUs that a stack asks for, on any route, each with the places in which it may be had. */
import { chipsOfMachine, generationNamed, type Shape, shapeOfType, typeOfSize } from '../../catalog/shapes';
import { CapacityType } from '../../contract/capacity-type';
import { lastSegment, segmentAfter } from '../../formats/resource-paths';
import type { Google } from '../google/google';
import { shapeOfNode } from '../ls/cloud-tpu-rows';
import { isReference } from '../stack/stack';
import { Doubt } from './inquiry';
import { type Use, useOfMachines, useOfSlice } from './quota-metrics';
import { nested } from './requirements';
import { type Block, referenceIn, type Resource, type Resources } from './resources';

export interface Place {
  readonly zone: string;
  readonly capacityType?: CapacityType;
  /** The accelerator types or the machine type that the zone must offer. */
  readonly types: string[];
  /** What one copy takes. It is empty for a reservation, which needs no quota beyond its own. */
  readonly uses: Use[] | Doubt;
  /** What autoscaling may bring that to. */
  readonly atMost?: Use;
}

export interface Demand {
  readonly address: string;
  readonly google: Google;
  readonly api: 'cloud-tpu' | 'compute';
  /** The name at Google of each copy. That of a pool is `CLUSTER/POOL`. */
  readonly names: string[] | Doubt;
  /** The best first. There are several only with `capacityOptions`. */
  readonly places: (Place | Doubt)[];
}

/** The doubt that the first reference among these values leaves. */
function doubtIn(address: string, values: Block): Doubt | undefined {
  const unknown = Object.entries(values).find(([, value]) => isReference(value));
  return unknown && referenceIn(`${unknown[0]} of ${address}`, unknown[1]);
}

const unknownQuota = (what: string): Doubt =>
  new Doubt(`The library does not know which quota ${what} spends.`);
const noZone = (address: string): Doubt => new Doubt(`The stack does not name the zone of ${address}.`);

/** The keys of a `for_each` or a `count`. A `TpuFleet`'s are a range. */
function keysOf({ for_each: each, count }: Block): string[] | undefined {
  const size =
    count ??
    /^\$\{\{for index in (?:range\(|flatten\(\[for row in range\(0, )(\d+)[,)]/.exec(String(each))?.[1];
  if (size !== undefined)
    return isReference(size) ? undefined : Array.from({ length: Number(size) }, (_, index) => String(index));
  const list = /^\$\{toset\((\[(?:"[\w.-]*",? ?)*\])\)\}$/.exec(String(each))?.[1];
  if (list) return [...new Set<string>(JSON.parse(list))];
  return each === undefined ? [''] : typeof each === 'object' ? Object.keys(each) : undefined;
}

function namesOf({ address, block }: Resource, prefix = ''): string[] | Doubt {
  const names = keysOf(block)?.map(
    (key) => prefix + String(block.name).replace(/\$\{(each\.key|count\.index)\}/g, key),
  );
  return names ?? referenceIn(`number of copies of ${address}`, block.count ?? block.for_each);
}

function cloudCapacity({
  spot,
  flex_start: flexStart,
  reservation_name: reservation,
  provisioning_model: model,
  ...rest
}: Block): CapacityType {
  if (flexStart || model === 'FLEX_START') return CapacityType.FLEX_START;
  if (spot || rest.preemptible || model === 'SPOT') return CapacityType.SPOT;
  return reservation || rest.reserved ? CapacityType.RESERVED : CapacityType.ON_DEMAND;
}

function shapeIn({ accelerator_type: acceleratorType, accelerator_config: config }: Block): Shape {
  // Google's providers take a node with neither for a v2-8.
  return acceleratorType || config
    ? shapeOfNode({ acceleratorType, acceleratorConfig: nested(config) })
    : shapeOfType('v2-8');
}

/** A topology that has no type of its own is offered where the type of its size is. */
export const typeOf = (shape: Shape): string =>
  shape.acceleratorType ?? typeOfSize(generationNamed(shape.traits!.name)!, shape.chips!);

function cloudPlaces({ address, block, defaultZone }: Resource): (Place | Doubt)[] {
  const given = block.node_specs ?? nested(block.tpu).node_spec ?? [{ node: block }];
  const { capacity_options: options = [undefined] } = block;
  if (typeof given === 'string' || typeof options === 'string')
    return [doubtIn(address, { 'list of nodes': given, capacity_options: options })!];
  const specs: Block[] = [given].flat();
  return (options as (Block | undefined)[]).flatMap((option) => {
    const zones = option?.zones ?? [block.zone ?? segmentAfter('locations', specs[0].parent) ?? defaultZone];
    const nodes = specs.map(({ node }) =>
      option?.accelerator_type || option?.accelerator_config ? option : nested(node),
    );
    const terms = option ?? { ...nested(nested(specs[0].node).scheduling_config), ...block };
    const counts = specs.map((spec) => nested(spec.multislice_params).node_count ?? 1);
    const hardware = nodes.map((node) => [node.accelerator_type, node.accelerator_config]);
    const flags = [terms.spot, terms.preemptible, terms.reserved, terms.provisioning_model];
    return [zones].flat().map((zone: string | undefined): Place | Doubt => {
      if (!zone) return noZone(address);
      const doubt = doubtIn(address, { zone, 'accelerator type': hardware });
      if (doubt) return doubt;
      const shapes = nodes.map(shapeIn);
      if (shapes.some(({ traits }, index) => !traits && !nodes[index].accelerator_type))
        return new Doubt(`The library does not know the generation of ${address}.`);
      const place = { zone, types: shapes.map(typeOf) };
      const unsure = doubtIn(address, { 'capacity type': flags, 'number of slices': counts });
      if (unsure) return { ...place, uses: unsure };
      const capacityType = cloudCapacity(terms);
      if (capacityType === CapacityType.RESERVED) return { ...place, capacityType, uses: [] };
      const uses = shapes.map((shape) => useOfSlice(shape, capacityType));
      const missing = uses.indexOf(undefined);
      if (missing >= 0) return { ...place, capacityType, uses: unknownQuota(place.types[missing]) };
      return {
        ...place,
        capacityType,
        uses: uses.map((use, index) => ({ ...use!, amount: use!.amount * Number(counts[index]) })),
      };
    });
  });
}

/** `host` is an instance, a template or a pool's `node_config`. */
function machinePlace(
  address: string,
  zone: string | undefined,
  host: Block,
  hosts: unknown,
  mostHosts: unknown = hosts,
): Place | Doubt {
  if (!zone) return noZone(address);
  const doubt = doubtIn(address, { zone, 'machine type': host.machine_type });
  if (doubt) return doubt;
  const machineType = lastSegment(host.machine_type);
  const place = { zone, types: [machineType] };
  const { spot, preemptible, flex_start, provisioning_model } = {
    ...host,
    ...nested(host.scheduling),
  } as Block;
  const terms = { spot, preemptible, flex_start, provisioning_model };
  const unsure = doubtIn(address, { 'capacity type': terms, size: [hosts, mostHosts] });
  if (unsure) return { ...place, uses: unsure };
  const { type, consume_reservation_type: affinity = type } = nested(host.reservation_affinity);
  const capacityType = cloudCapacity({ ...terms, reserved: affinity === 'SPECIFIC_RESERVATION' });
  if (capacityType === CapacityType.RESERVED) return { ...place, capacityType, uses: [] };
  const [use, atMost] = [hosts, mostHosts].map((count) =>
    useOfMachines(machineType, chipsOfMachine(machineType)! * Number(count), capacityType),
  );
  return { ...place, capacityType, uses: use ? [use] : unknownQuota(machineType), atMost };
}

const isTpuMachine = (type = ''): boolean =>
  isReference(type) || (/^(ct|tpu)\d/.test(lastSegment(type)) && chipsOfMachine(type) !== undefined);

/** A pool has its size in each of its zones, so each zone is a demand. */
function poolPlaces({ address, block, defaultZone }: Resource): (Place | Doubt)[] {
  const location: string | undefined = block.location ?? defaultZone;
  const zones: (string | undefined)[] = [
    block.node_locations ?? (/^\w+-\w+$/.test(location ?? '') ? undefined : location),
  ].flat();
  const { max_node_count: most, total_max_node_count: total } = nested(block.autoscaling);
  const hosts = block.node_count ?? block.initial_node_count ?? 0;
  const mostHosts = most ?? (isReference(total) ? total : total && total / zones.length) ?? hosts;
  return zones.map((zone) => machinePlace(address, zone, nested(block.node_config), hosts, mostHosts));
}

export function demandsIn(resources: Resources): Demand[] {
  return resources.all.flatMap((resource): Demand[] => {
    const { type, address, block, google, defaultZone } = resource;
    if (google instanceof Doubt) return [];
    const demand = (api: Demand['api'], places: (Place | Doubt)[], prefix?: string): Demand => ({
      address,
      google,
      api,
      places,
      names: namesOf(resource, prefix),
    });
    const zone = block.zone ?? defaultZone;
    if (/^(tpuapi|google_tpu|google_tpu_v2)_(node|vm|queued_resource)$/.test(type))
      return [demand('cloud-tpu', cloudPlaces(resource))];
    if (type === 'google_compute_instance' && isTpuMachine(block.machine_type))
      return [demand('compute', [machinePlace(address, zone, block, 1)])];
    if (type === 'google_compute_instance_group_manager') {
      const template = resources.behind(nested(block.version).instance_template)?.block;
      return template && isTpuMachine(template.machine_type)
        ? [demand('compute', [machinePlace(address, zone, template, block.target_size ?? 0)])]
        : [];
    }
    if (type !== 'google_container_node_pool' || !isTpuMachine(nested(block.node_config).machine_type))
      return [];
    return poolPlaces(resource).map((place) =>
      demand('compute', [place], `${lastSegment(resources.nameOf(block.cluster))}/`),
    );
  });
}
