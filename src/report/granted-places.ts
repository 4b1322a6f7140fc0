/** The part of a report that only a deploy can tell: where each hunt ended, and what that costs. */
import { type IResolvable, Token } from 'cdktf';
import { type Place, type SliceGroup, times, type TpuEntry } from '../app/inventory';
import { generationNamed, typeOfSize } from '../catalog/shapes';
import { isBundled } from '../contract/resource-types';
import { listExpression } from '../terraform/expressions';
import { addressOf } from '../terraform/stack-index';
import { known } from '../terraform/tokens';
import { rounded, slicePrice, type TpuRate } from './prices';

/** A figure of one slice. */
type Figure = (group: SliceGroup, place: Place) => number | undefined;

export function grantedPlacesOf(entries: readonly TpuEntry[], rates: readonly TpuRate[]): IResolvable {
  const hunts = entries.filter(
    (tpu) => tpu.picksAmongPlaces && isBundled(tpu.resources[0]?.terraformResourceType ?? ''),
  );
  // Further keys would change the output of a stack that has one shape for each TPU, and so plan a change.
  const namesHardware = hunts.some(hasSeveralShapes);
  const lists = hunts.map((tpu) => {
    const [resource] = tpu.resources;
    const instances =
      resource.forEach || resource.count !== undefined ? addressOf(resource) : `[${addressOf(resource)}]`;
    const exact = lookUp(tpu, (group, place) => slicePrice(group, place, rates).exact);
    const ceiling = lookUp(tpu, (group, place) => slicePrice(group, place, rates).ceiling);
    const hardware = namesHardware
      ? `, accelerator_type = tpu.granted_accelerator_type, chips = ${chipsOf(tpu)}`
      : '';
    return `[for tpu in ${instances} : { name = tpu.name, zone = tpu.zone, capacity_type = tpu.capacity_type, usd_per_hour = ${exact}, max_usd_per_hour = ${ceiling}${hardware} }]`;
  });
  return Token.asAny(listExpression(`concat([], ${lists.join(', ')})`));
}

const hasSeveralShapes = ({ places }: TpuEntry): boolean =>
  places.some(({ groups }) => groups[0].shape?.label !== places[0].groups[0].shape?.label);

/** The type that the provider reports. A slice that only a topology can ask for has that of its size. */
function acceleratorTypeIn({ groups: [{ shape }] }: Place): string | undefined {
  const generation = shape?.label.includes(' ') ? generationNamed(shape.generation ?? '') : undefined;
  return generation && shape?.chips ? typeOfSize(generation, shape.chips) : shape?.label;
}

/** The figure of one instance of the resource. */
function sumIn(place: Place, figure: Figure): number | undefined {
  const ofGroups = place.groups.map((group) =>
    times('slicesPerCopy' in group ? group.slicesPerCopy : 1, figure(group, place)),
  );
  return ofGroups.includes(undefined) ? undefined : rounded(ofGroups.reduce((sum, each) => sum! + each!));
}

/** A Terraform expression for the figure of `tpu`, by its zone, its capacity type and, if that may vary, its hardware. */
function lookUp(tpu: TpuEntry, figure: Figure): string {
  const byHardware = hasSeveralShapes(tpu);
  const entries = tpu.places.flatMap((place) => {
    const [zone, value] = [known(place.placement.zone), sumIn(place, figure)];
    const key = `${zone} ${place.groups[0].capacity}${byHardware ? ` ${acceleratorTypeIn(place)}` : ''}`;
    return zone && value !== undefined ? [[key, value]] : [];
  });
  const granted = `tpu.zone, tpu.capacity_type${byHardware ? ', tpu.granted_accelerator_type' : ''}`;
  return `lookup(${JSON.stringify(Object.fromEntries(entries))}, join(" ", [${granted}]), null)`;
}

/** The same for its chips, which need no zone. */
function chipsOf({ places }: TpuEntry): string {
  const entries = places.flatMap((place) => {
    const chips = sumIn(place, ({ shape }) => shape?.chips);
    return chips === undefined ? [] : [[acceleratorTypeIn(place), chips]];
  });
  return `lookup(${JSON.stringify(Object.fromEntries(entries))}, tpu.granted_accelerator_type, null)`;
}
