/** Holds each capacity option against what a ComputeClass can carry. */
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultName } from '../../app/default-name';
import { Placement } from '../../app/placement';
import { labelOf } from '../../catalog/shapes';
import { durationSeconds, durationText } from '../../formats/duration';
import { checkFlexStart } from '../../hardware/hardware-checks';
import { googleProviderFor } from '../../terraform/providers';
import { isKnown } from '../../terraform/tokens';
import { type Capacity, capacityOf } from '../../tpu/capacity';
import type { CapacityOption } from '../../tpu/capacity-options';
import { checkReservationZone } from '../../tpu/located-paths';
import { checkReservationIsNamed, type MachineShape, resolveMachine } from '../../tpu/machine-props';
import type { Problems } from '../../validation/problems';
import { knownAtSynth, word } from '../../validation/readers';
import { detailsOf, providerIn } from '../common/cluster-details';
import { checkGkeVersion, FEATURES, needOfShape } from '../common/gke-version';
import { checkPathsAt, checkZoneInCluster, zoneOf } from '../common/locate';
import { acceleratorLabel } from '../common/scheduling';
import { checkHelmIsInstalled } from '../kubernetes/helm-peer';
import { claimRelease, type ReleaseName } from '../kubernetes/release-names';
import { hasReservedPrefix, type TpuComputeClassProps } from './class-props';

/** One capacity option in one zone. */
export interface PriorityRule {
  readonly capacity: Capacity;
  readonly placement: Placement;
  /** How long the user wants GKE to try it before the next. */
  readonly waitSeconds?: number;
  /** The prop that names the zone. */
  readonly prop: string;
}

export interface ResolvedClass {
  readonly props: TpuComputeClassProps;
  readonly name: string;
  readonly release: ReleaseName;
  readonly shape: MachineShape;
  readonly rules: PriorityRule[];
}

const LONGEST_WAIT = 86_400;
/** GKE's autoscaler raises a shorter wait to its own default. These are the ones in its source, which Google can override. */
const SHORTEST_WAIT = { flexStart: 900, other: 35_100 };

export function resolveClass(
  scope: Construct,
  props: TpuComputeClassProps,
  problems: Problems,
): ResolvedClass {
  const { cluster, capacityOptions = [{}], placementPolicyName } = props;
  const usualName = defaultName(scope);
  const name = props.name ?? (hasReservedPrefix(usualName) ? `tpu-${usualName}` : usualName);
  const release = { name: `tpuclass-${name}`, namespace: 'default' };
  const shape = resolveMachine(props, 'gke', problems);
  if (props.deploy !== false) checkHelmIsInstalled(problems.at('deploy'));
  if (!shape || !cluster) return { props, name, release, shape: shape!, rules: [] };

  checkShape(shape, problems.at(props.machineType ? 'machineType' : 'acceleratorType'));
  if (placementPolicyName !== undefined && shape.hosts === 1) {
    const remedy = `It is for slices of several hosts, and ${labelOf(shape)} is one. Leave it out.`;
    problems.at('placementPolicyName').refuse('CONFLICTING_PROPS', placementPolicyName, remedy);
  }
  const { project, location, created } = detailsOf(cluster);
  const needs = [needOfShape(shape), created ? FEATURES.classAlone : FEATURES.computeClass];
  checkGkeVersion(
    cluster,
    [...needs, capacityOptions.some((each) => each.flexStart) && FEATURES.flexStart],
    problems,
  );

  const provider = providerIn(TerraformStack.of(scope), cluster);
  const rules = capacityOptions.flatMap((option, index) => {
    const at = problems.at('capacityOptions').at(index);
    checkOption(option, shape, at);
    return (option.zones ?? [props.zone ?? zoneOf(location)]).map((zone, position): PriorityRule => {
      const placement = new Placement({ project, zone }, () => googleProviderFor(scope, provider));
      const ofZone = option.zones ? at.at('zones').at(position) : problems.at('zone');
      checkZoneInCluster(placement, location, ofZone);
      checkReservationZone(option.reservationName, placement, at.at('reservationName'));
      const waitSeconds = secondsIn(option.waitFor);
      return { capacity: capacityOf(option), placement, waitSeconds, prop: ofZone.prop };
    });
  });
  checkPathsAt(props, rules[0].placement, problems);
  claimRelease(scope, cluster, release, name, problems);
  return { props, name, release, shape, rules };
}

export const secondsIn = (duration: string | undefined): number | undefined =>
  isKnown(duration) ? Math.ceil(durationSeconds(duration)!) : undefined;

/** A rule names an accelerator, a topology and the chips of a host, from which GKE picks the machine type. */
function checkShape(shape: MachineShape, problems: Problems): void {
  if (!acceleratorLabel(shape) || !shape.topology) {
    const remedy =
      "A class needs GKE's name for the accelerator, and a topology. Describe both with Accelerator.custom.";
    problems.refuse('MISSING_SHAPE', labelOf(shape), remedy);
  } else if (shape.isVariant) {
    problems.refuse(
      'ROUTE_UNSUPPORTED',
      shape.machineType,
      'A class cannot ask for that machine type. Use a TpuNodePool, or leave it out.',
    );
  }
}

export function checkOption(option: CapacityOption, shape: MachineShape, problems: Problems): void {
  const refuse = (key: keyof CapacityOption, remedy: string): void => {
    if (option[key]) problems.at(key).refuse('ROUTE_UNSUPPORTED', option[key], remedy);
  };
  refuse('race', 'GKE tries one rule at a time. Leave it out, or use a QueuedResource.');
  refuse('network', "The nodes join their cluster's network. Leave it out.");
  refuse('runtimeVersion', "GKE's nodes have no runtime version. Leave it out.");
  if (option.acceleratorType) {
    const remedy = `The pods on a class are written for its one shape, ${labelOf(shape)}. Make a class for each shape, or use a QueuedResource.`;
    problems.at('acceleratorType').refuse('ROUTE_UNSUPPORTED', `${option.acceleratorType}`, remedy);
  }
  const wait = secondsIn(option.waitFor);
  const shortest = SHORTEST_WAIT[option.flexStart ? 'flexStart' : 'other'];
  if (shape.hosts === 1)
    refuse(
      'waitFor',
      'GKE ignores it for a single host, and moves on after 15 minutes at most. Leave it out, or use a QueuedResource.',
    );
  else if (wait && wait > LONGEST_WAIT) refuse('waitFor', 'GKE waits at most 1d. Shorten it.');
  else if (wait && wait < shortest)
    problems
      .at('waitFor')
      .warn(
        'WAIT_TOO_SHORT',
        option.waitFor,
        `GKE waits at least ${durationText(shortest)} for this option. Lengthen it, or leave it out.`,
      );
  if (option.flexStart)
    checkFlexStart(shape, 'gke', option.flexStart.maxRunDuration, problems.at('flexStart'));
  checkReservationIsNamed(option.reservationName, problems);

  // A rule takes seconds as a number.
  const plain = (value: string | undefined, at: Problems): unknown => value && knownAtSynth(word)(value, at);
  if (shape.hosts > 1) plain(option.waitFor, problems.at('waitFor'));
  plain(option.flexStart?.maxRunDuration, problems.at('flexStart').at('maxRunDuration'));
}
