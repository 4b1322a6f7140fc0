/** A TPU's slice and runtime, which a capacity option may name in place of the resource's own. */
import { type CapacityOption, HARDWARE, type Hardware } from '../../contract/attempt-record';
import type { TpuModel } from '../../contract/state';
import { keysOf, pick } from '../../formats/objects';
import { canonical, withBothShapeForms } from './meaning';
import { withoutUnset } from './node-request';
import { asGranted, type ResourceType } from './resource-type';

/** What every node is asked for. Undefined if they differ, and then no option names any hardware. */
export function hardwareOf<M extends TpuModel>(type: ResourceType<M>, values: M): Hardware | undefined {
  const all = type.nodeBodies(values).map((node): Hardware => withoutUnset(pick(node, keysOf(HARDWARE))));
  return all.every((each) => isSameHardware(each, all[0])) ? all[0] : undefined;
}

export const grantedHardware = <M extends TpuModel>(type: ResourceType<M>, values: M): Hardware | undefined =>
  hardwareOf(type, asGranted(type, values));

/** A request has a type or a topology, and Google returns both. The catalogue is asked only if the two share no form. */
export function isSameHardware(a: Hardware | undefined, b: Hardware | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.runtimeVersion !== b.runtimeVersion) return false;
  if (a.acceleratorType && b.acceleratorType) {
    if (a.acceleratorType !== b.acceleratorType) return false;
    if (!a.acceleratorConfig || !b.acceleratorConfig) return true;
  }
  const [first, second] = [a, b].map((each) => canonical(withBothShapeForms(each).acceleratorConfig ?? {}));
  return first === second;
}

/** The option, made to name the hardware if it does not mean that already, as after an edit of the resource's own. */
export function optionFor<M extends TpuModel>(
  type: ResourceType<M>,
  values: M,
  option: CapacityOption | undefined,
  hardware: Hardware | undefined,
): CapacityOption | undefined {
  const meant = grantedHardware(type, { ...values, grantedOption: option });
  if (!hardware || !meant || isSameHardware(meant, hardware)) return option;
  return { ...option, acceleratorType: undefined, acceleratorConfig: undefined, ...hardware };
}

/** That of the first node. Undefined for a topology of a generation that the catalogue lacks. */
export const acceleratorTypeOf = <M extends TpuModel>(type: ResourceType<M>, values: M): string | undefined =>
  withBothShapeForms(type.nodeBodies(asGranted(type, values))[0] ?? {}).acceleratorType;
