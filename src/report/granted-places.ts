/** The part of a report that only a deploy can tell: where each hunt ended, and what that costs. */
import { type IResolvable, Token } from 'cdktf';
import { times, type TpuEntry } from '../app/inventory';
import { isBundled } from '../contract/resource-types';
import { listExpression } from '../terraform/expressions';
import { addressOf } from '../terraform/stack-index';
import { known } from '../terraform/tokens';
import { type Price, rounded, slicePrice, type TpuRate } from './prices';

export function grantedPlacesOf(entries: readonly TpuEntry[], rates: readonly TpuRate[]): IResolvable {
  const lists = entries
    .filter((tpu) => tpu.picksAmongPlaces && isBundled(tpu.resources[0]?.terraformResourceType ?? ''))
    .map((tpu) => {
      const [resource] = tpu.resources;
      const instances =
        resource.forEach || resource.count !== undefined ? addressOf(resource) : `[${addressOf(resource)}]`;
      const price = (key: keyof Price): string =>
        `lookup(${pricesByPlace(tpu, rates, key)}, join(" ", [tpu.zone, tpu.capacity_type]), null)`;
      return `[for tpu in ${instances} : { name = tpu.name, zone = tpu.zone, capacity_type = tpu.capacity_type, usd_per_hour = ${price('exact')}, max_usd_per_hour = ${price('ceiling')} }]`;
    });
  return Token.asAny(listExpression(`concat([], ${lists.join(', ')})`));
}

/** A Terraform object from `ZONE CAPACITY_TYPE` to the price of one instance of the resource. */
function pricesByPlace(tpu: TpuEntry, rates: readonly TpuRate[], key: keyof Price): string {
  const entries = tpu.places.flatMap((place) => {
    const ofGroups = place.groups.map((group) =>
      times('slicesPerCopy' in group ? group.slicesPerCopy : 1, slicePrice(group, place, rates)[key]),
    );
    const price = ofGroups.includes(undefined) ? undefined : ofGroups.reduce((sum, each) => sum! + each!);
    const zone = known(place.placement.zone);
    return zone && price !== undefined ? [[`${zone} ${place.groups[0].capacity}`, rounded(price)]] : [];
  });
  return JSON.stringify(Object.fromEntries(entries));
}
