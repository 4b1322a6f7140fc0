import { CapacityType } from '../../contract/capacity-type';
import { segmentAfter } from '../../formats/resource-paths';
import { expressionOver } from '../../terraform/expressions';
import { isKnown } from '../../terraform/tokens';
import type { MachineShape } from '../../tpu/machine-props';
import { bareReservationName } from '../../tpu/reservation';
import { acceleratorLabel } from '../common/scheduling';
import type { Fields } from '../kubernetes/fields';
import { type PriorityRule, type ResolvedClass, secondsIn } from './resolve-class';

export const CLASS_LABEL = 'cloud.google.com/compute-class';

export function classManifest(
  { name, props, shape, rules }: ResolvedClass,
  { policyName, serviceAccount }: { readonly policyName?: string; readonly serviceAccount?: string },
): Fields {
  return {
    apiVersion: 'cloud.google.com/v1',
    kind: 'ComputeClass',
    metadata: { name },
    spec: {
      priorities: rules.map((rule, index) => ({
        tpu: tpuOf(shape),
        ...capacityFields(rule),
        capacityCheckWaitTimeSeconds:
          rule.waitSeconds ?? (index < rules.length - 1 ? idleWait(rule, shape) : undefined),
        placement: policyName && { policyName },
        maxPodsPerNode: props.maxPodsPerNode,
      })),
      nodePoolAutoCreation: { enabled: true },
      nodePoolConfig: serviceAccount && { serviceAccount },
      activeMigration: { optimizeRulePriority: props.optimizeRulePriority ?? false },
      // Before GKE 1.33 the default was to create CPU nodes instead.
      whenUnsatisfiable: 'DoNotScaleUp',
    },
  };
}

export const tpuOf = (shape: MachineShape): Fields => ({
  type: acceleratorLabel(shape),
  count: shape.chips / shape.hosts,
  topology: shape.topology,
});

/** A wait that deployed classes have in their state, and that GKE ignores. `withoutIdleWaits` takes it out. */
const idleWait = ({ capacity }: PriorityRule, { hosts }: MachineShape): number | undefined =>
  hosts > 1 || capacity.type === CapacityType.FLEX_START ? 600 : undefined;

export function withoutIdleWaits(priorities: Fields[], { rules }: ResolvedClass): void {
  rules.forEach(({ waitSeconds }, index) => {
    if (waitSeconds === undefined) delete priorities[index].capacityCheckWaitTimeSeconds;
  });
}

function capacityFields({ capacity, placement }: PriorityRule): Fields {
  const zones = [placement.zone];
  switch (capacity.type) {
    case CapacityType.RESERVED:
      return {
        reservations: {
          affinity: 'Specific',
          specific: [{ ...reservation(capacity.reservationName!, placement.project), zones }],
        },
      };
    case CapacityType.FLEX_START:
      return {
        flexStart: { enabled: true },
        maxRunDurationSeconds: secondsIn(capacity.maxRunDuration),
        location: { zones },
      };
    default:
      return { spot: capacity.type === CapacityType.SPOT, location: { zones } };
  }
}

function reservation(path: string, ownProject: string | undefined): Fields {
  const name = bareReservationName(path);
  if (!isKnown(path)) {
    const subBlock = (operand: string): string =>
      `try({ name = ${idAfter('reservationSubBlocks', operand)} }, null)`;
    return {
      name,
      project: expressionOver(path, (operand) => `try(${idAfter('projects', operand)}, null)`),
      reservationBlock: expressionOver(
        path,
        (operand) =>
          `try({ name = ${idAfter('reservationBlocks', operand)}, reservationSubBlock = ${subBlock(operand)} }, null)`,
      ),
    };
  }
  const [project, block, subBlock] = ['projects', 'reservationBlocks', 'reservationSubBlocks'].map((each) =>
    segmentAfter(each, path),
  );
  return {
    name,
    project: project === ownProject ? undefined : project,
    reservationBlock: block && { name: block, reservationSubBlock: subBlock && { name: subBlock } },
  };
}

/** Terraform's form of `segmentAfter`. Kubernetes drops the null that stands for a part which the path lacks. */
const idAfter = (collection: string, operand: string): string =>
  `regex("${collection}/([^/]+)", ${operand})[0]`;
