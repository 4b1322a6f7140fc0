/** Turns the props that name a slice and its runtime into the API's fields, for a node and for a capacity option alike. */
import { generationNamed, labelOf, type Shape } from '../../catalog/shapes';
import type { Accelerator } from '../../hardware/accelerator';
import { checkRouteOffers, checkRuntime, refuseUnknown } from '../../hardware/hardware-checks';
import { shapeInGeneration } from '../../hardware/shape-readers';
import { isKnown } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { atMostOne } from '../../validation/readers';
import type { AcceleratorConfig, NodeConfig } from './node-config';

type HardwareProps = Pick<NodeConfig, 'acceleratorType' | 'acceleratorConfig' | 'runtimeVersion'>;

export interface HardwareFields {
  readonly acceleratorType?: string;
  readonly acceleratorConfig?: AcceleratorConfig;
  readonly runtimeVersion: string;
}

export interface ResolvedHardware {
  /** Undefined if it was refused. */
  readonly shape?: Shape;
  readonly fields: HardwareFields;
}

export function resolveHardware(config: HardwareProps, problems: Problems): ResolvedHardware {
  const shape = resolveShape(config, problems);
  const byTopology = shape?.traits?.configType &&
    shape.topology && { type: shape.traits.configType, topology: shape.topology };
  const acceleratorType = config.acceleratorConfig ? undefined : shape?.acceleratorType;
  return {
    shape,
    fields: {
      acceleratorType,
      acceleratorConfig:
        config.acceleratorConfig ?? (acceleratorType || !byTopology ? undefined : byTopology),
      runtimeVersion: resolveRuntime(config, shape, problems.at('runtimeVersion'))!,
    },
  };
}

function resolveShape(config: HardwareProps, problems: Problems): Shape | undefined {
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
  { runtimeVersion }: HardwareProps,
  shape: Shape | undefined,
  problems: Problems,
): string | undefined {
  if (!shape || problems.refused) return runtimeVersion;
  if (runtimeVersion !== undefined) checkRuntime(shape, runtimeVersion, problems);
  const remedy =
    'Google requires it, and the default is known only for a generation in the catalogue. Set it; `gcloud compute tpus tpu-vm versions list` shows the choices.';
  return runtimeVersion ?? shape.traits?.runtime ?? problems.refuse('MISSING_PROP', undefined, remedy);
}
