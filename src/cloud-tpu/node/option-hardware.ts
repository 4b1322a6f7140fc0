/** Holds the hardware and the runtime that a capacity option names against the nodes that it is for. */
import { labelOf, type Shape } from '../../catalog/shapes';
import { checkRuntime } from '../../hardware/hardware-checks';
import type { CapacityOption } from '../../tpu/capacity-options';
import type { Problems } from '../../validation/problems';
import { type HardwareFields, resolveHardware } from './resolve-hardware';
import type { ResolvedNode } from './resolve-node';

export interface NodeHardware extends Pick<ResolvedNode, 'checkOn'> {
  readonly shape: Shape;
}

interface OptionHardware {
  /** Undefined for an option that keeps the nodes' own. */
  readonly shape?: Shape;
  readonly fields?: HardwareFields;
}

export function resolveOptionHardware(
  { acceleratorType, runtimeVersion }: CapacityOption,
  nodes: readonly NodeHardware[],
  problems: Problems,
): OptionHardware {
  const value = acceleratorType?.toString() ?? runtimeVersion;
  if (value === undefined || problems.at('acceleratorType').refused) return {};
  const at = problems.at(acceleratorType ? 'acceleratorType' : 'runtimeVersion');
  if (nodes.some(({ shape }) => labelOf(shape) !== labelOf(nodes[0].shape))) {
    const remedy =
      'It would be for every node, and the nodeSpecs differ in their hardware. Use a QueuedResource for each, or leave it out.';
    at.refuse('CONFLICTING_PROPS', value, remedy);
    return {};
  }
  if (!acceleratorType) {
    if (nodes[0]) checkRuntime(nodes[0].shape, value, at);
    at.asCause(value, () => nodes.forEach((node) => node.checkOn(node.shape, value)));
    return { fields: { runtimeVersion: value } };
  }
  const { shape, fields } = resolveHardware({ acceleratorType, runtimeVersion }, problems);
  if (shape) at.asCause(value, () => nodes.forEach((node) => node.checkOn(shape, fields.runtimeVersion)));
  return { shape: shape ?? { listed: false }, fields };
}
