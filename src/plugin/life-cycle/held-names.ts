/** The paths at Google that a state entry holds, or that a configuration will ask for. */
import { recordsIn, type TpuModel } from '../../contract/state';
import { pathOf, resourceName } from '../../tpu-api/resource-name';
import type { ResourceType } from '../resources/resource-type';

export function pathsHeldBy<M extends TpuModel>(type: ResourceType<M>, entry: M): string[] {
  return pathsIn(
    type,
    entry,
    recordsIn(entry).map(({ zone }) => zone),
  );
}

export function pathsWantedBy<M extends TpuModel>(
  type: ResourceType<M>,
  config: M,
  defaultZone: string | undefined,
): string[] {
  const zones = config.capacityOptions?.flatMap((option) => option.zones ?? [defaultZone]);
  return pathsIn(type, config, zones ?? [config.zone]);
}

/** A request holds its own name and those of its nodes. What is not known yet holds nothing. */
function pathsIn<M extends TpuModel>(
  type: ResourceType<M>,
  values: M,
  zones: (string | undefined)[],
): string[] {
  if (!values.name || !values.project) return [];
  return [...new Set(zones)].filter(Boolean).flatMap((zone) => {
    const target = resourceName({ ...values, zone });
    return [
      pathOf(target, type.collection),
      ...type.nodeIds(values).map((name) => pathOf({ ...target, name }, 'nodes')),
    ];
  });
}
