/** Where TPU nodes go in a cluster, and the paths that contradict it. */
import type { Placement } from '../../app/placement';
import { regionOfZone, segmentAfter } from '../../formats/resource-paths';
import { expressionOver } from '../../terraform/expressions';
import { isKnown, known } from '../../terraform/tokens';
import { checkKeyRegion, checkPathRegion } from '../../tpu/located-paths';
import type { MachineProps } from '../../tpu/machine-props';
import type { Problems } from '../../validation/problems';
import { checkPathProject, isRegion } from '../../validation/values';

export function regionOf(location: string): string {
  if (isKnown(location)) return isRegion(location) ? location : regionOfZone(location);
  return expressionOver(location, (operand) => `regex("^[a-z]+-[a-z]+[0-9]+", ${operand})`);
}

export const locationInPath = (path: string): string | undefined =>
  segmentAfter('locations', path) ?? segmentAfter('zones', path);

/** The zone of a zonal cluster. */
export const zoneOf = (location: string | undefined): string | undefined =>
  isKnown(location) && !isRegion(location) ? location : undefined;

/** Refuses a project or location that stands beside a cluster which has another. */
export function checkAgainstCluster(
  props: { readonly project?: string; readonly location?: string },
  cluster: { readonly project?: string; readonly location?: string },
  problems: Problems,
): void {
  if (isKnown(cluster.location) && isKnown(props.location) && cluster.location !== props.location) {
    const remedy = `The cluster is in ${cluster.location}. Leave it out; zone says where the nodes go.`;
    problems.at('location').refuse('REGION_MISMATCH', props.location, remedy);
  }
  const projects = [known(props.project), known(cluster.project)];
  // A project's number says nothing about its id.
  if (projects.every((each) => each && !/^\d+$/.test(each)) && props.project !== cluster.project) {
    const remedy = `The cluster is in project ${cluster.project}. Leave it out.`;
    problems.at('project').refuse('CONFLICTING_PROPS', props.project, remedy);
  }
}

export function checkZoneInCluster(
  { zone, region }: Placement,
  location: string | undefined,
  problems: Problems,
): void {
  if (problems.refused) return;
  if (zone === undefined) {
    const remedy =
      "A slice lives in one zone. Set it, as in 'us-east5-a', here or on a provider declared above.";
    problems.refuse('MISSING_PROP', undefined, remedy);
  } else if (isKnown(location) && isKnown(zone) && region !== regionOf(location)) {
    problems.refuse('REGION_MISMATCH', zone, `The cluster is in ${location}. Choose a zone in its region.`);
  }
}

/** GKE is sent only a policy's name, so it would look for one of that name in its own project and region. */
export function checkPathsAt(
  {
    placementPolicyName,
    bootDiskConfig,
  }: Pick<MachineProps, 'bootDiskConfig'> & { readonly placementPolicyName?: string },
  placement: Placement,
  problems: Problems,
): void {
  const ofPolicy = problems.at('placementPolicyName');
  checkPathRegion(placementPolicyName, placement, ofPolicy);
  checkPathProject(placementPolicyName, placement.project, 'the cluster', ofPolicy);
  checkKeyRegion(bootDiskConfig, placement, problems);
}
