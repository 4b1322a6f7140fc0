/** Reads the rules that a patch gave a class as capacity options, so that the same checks and prices hold for them. */
import { Placement } from '../../app/placement';
import { capacityOf } from '../../tpu/capacity';
import type { CapacityOption } from '../../tpu/capacity-options';
import type { Problems } from '../../validation/problems';
import { atMostOne } from '../../validation/readers';
import { detailsOf } from '../common/cluster-details';
import { checkZoneInCluster } from '../common/locate';
import { type Fields, itemsOf, plain, valueAt } from '../kubernetes/fields';
import { tpuOf } from './class-manifest';
import { checkOption, type PriorityRule, type ResolvedClass } from './resolve-class';

const prioritiesOf = (object: Fields): readonly Fields[] =>
  itemsOf(valueAt(object, ['spec', 'priorities']) as Fields[]);
const duration = (seconds: unknown): string | undefined =>
  plain(seconds) === undefined ? undefined : `${seconds}s`;

function optionOf(rule: Fields): CapacityOption {
  const reservation = itemsOf(valueAt(rule, ['reservations', 'specific']) as Fields[])[0];
  const zones = itemsOf((valueAt(rule, ['location', 'zones']) ?? reservation?.zones) as string[]);
  return {
    spot: rule.spot === true,
    reservationName: reservation?.name as string | undefined,
    flexStart:
      valueAt(rule, ['flexStart', 'enabled']) === true
        ? { maxRunDuration: duration(rule.maxRunDurationSeconds) }
        : undefined,
    waitFor: duration(rule.capacityCheckWaitTimeSeconds),
    zones: zones.length > 0 ? [...zones] : undefined,
  };
}

/** A rule that names no zone is taken to be in that of the first option. */
function placementsOf({ zones }: CapacityOption, { rules: [{ placement }] }: ResolvedClass): Placement[] {
  return (
    zones?.map((zone) => new Placement({ zone, project: placement.project }, () => undefined)) ?? [placement]
  );
}

export function patchedRules(object: Fields, resolved: ResolvedClass): PriorityRule[] {
  const rules = prioritiesOf(object).flatMap((rule, index) => {
    const option = optionOf(rule);
    const prop = `ComputeClass.spec.priorities[${index}].location.zones`;
    return placementsOf(option, resolved).map((placement) => ({
      capacity: capacityOf(option),
      placement,
      prop,
    }));
  });
  return rules.length > 0 ? rules : resolved.rules;
}

export function checkPatchedRules(object: Fields, resolved: ResolvedClass, problems: Problems): void {
  const { shape, props } = resolved;
  const priorities = prioritiesOf(object);
  if (priorities.length === 0 && plain(valueAt(object, ['spec', 'priorities']) ?? []))
    problems.refuse('MISSING_PROP', undefined, 'GKE would create no TPU. List at least one rule.');
  priorities.forEach((rule, index) => {
    const [option, at] = [optionOf(rule), problems.at(index)];
    const isOurs = Object.entries(tpuOf(shape)).every(
      ([key, own]) => (plain(valueAt(rule, ['tpu', key]) ?? '') ?? own) === own,
    );
    const namesNodes =
      rule.tpu === undefined && (rule.nodepools !== undefined || rule.machineType === shape.machineType);
    if (!isOurs && !namesNodes) {
      const remedy = `The list replaces ours, and the pods and the budget count on the class's shape. Give each rule \`tpu: ${JSON.stringify(tpuOf(shape))}\`.`;
      at.at('tpu').refuse('SHAPE_MISMATCH', rule.tpu, remedy);
    }
    atMostOne(option, ['spot', 'flexStart'], at);
    checkOption(option, shape, at);
    for (const placement of placementsOf(option, resolved))
      checkZoneInCluster(placement, detailsOf(props.cluster).location, at.at('location').at('zones'));
  });
}
