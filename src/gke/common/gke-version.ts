/** GKE's versions, such as `1.34.1-gke.1829001`. One that stops short, such as `1.34`, stands for its newest patch. */
import { labelOf, type Shape } from '../../catalog/shapes';
import { isKnown } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { lowerCaseWord, type Reader, refine } from '../../validation/readers';
import { type AnyCluster, detailsOf } from './cluster-details';

type Need = readonly [what: string, earliest: string | undefined];

export const FEATURES = {
  multislice: ['multislice', '1.27.4-gke.900'],
  flexStart: ['flex-start', '1.33.0-gke.1712000'],
  computeClass: ['a compute class with TPUs', '1.31.2-gke.1518000'],
  classAlone: ['a compute class without node auto-provisioning', '1.33.3-gke.1136000'],
  hostMounts: ["a mount on the host's network", '1.33.3-gke.1226000'],
  queues: ["the guard of a team's jobs", '1.30.0'],
  lustre: ['a mount of Lustre', '1.33.2-gke.4780000'],
  sleepHook: ['a wait before SIGTERM', '1.30.0'],
} as const satisfies Record<string, Need>;

export function needOfShape(shape: Shape): Need {
  const { traits, hosts } = shape;
  return [labelOf(shape), (hosts !== 1 && traits?.gkeMultiHostVersion) || traits?.gkeVersion];
}

export const gkeVersion: Reader<string> = refine(lowerCaseWord, (value, problems) => {
  const version = value.replace(/^v/, '');
  return /^\d+\.\d+(\.\d+(-gke\.\d+)?)?$/.test(version)
    ? version
    : problems.refuse('INVALID_VALUE', value, 'Write it as 1.34, 1.34.1 or 1.34.1-gke.1829001.');
});

function isOlder(version: string, than: string): boolean {
  const [own, other] = [version, than].map((each) => each.match(/\d+/g)!.map(Number));
  const at = own.findIndex((part, index) => part !== other[index]);
  return at >= 0 && own[at] < other[at];
}

/** The need that a version misses by most. */
export function unmetNeed(
  version: string | undefined,
  needs: (Need | false | undefined)[],
): string | undefined {
  if (!isKnown(version)) return undefined;
  const [unmet] = needs
    .flatMap((need) =>
      need && need[1] && isOlder(version, need[1]) ? [{ what: need[0], earliest: need[1] }] : [],
    )
    .sort((a, b) => (isOlder(a.earliest, b.earliest) ? 1 : -1));
  return unmet && `${unmet.what} needs GKE ${unmet.earliest} or later`;
}

export function checkGkeVersion(
  cluster: AnyCluster,
  needs: (Need | false | undefined)[],
  problems: Problems,
): void {
  const { version, created } = detailsOf(cluster);
  const unmet = unmetNeed(version, needs);
  if (!unmet) return;
  const [prop, remedy] = created
    ? ['minMasterVersion', 'Raise that, or leave it out.']
    : ['version', 'Upgrade the cluster.'];
  problems.refuse(
    'GKE_VERSION',
    version,
    `${cluster.node.path} has ${prop} "${version}", but ${unmet}. ${remedy}`,
  );
}

/** A Terraform condition. Terraform cannot compare versions, but it can sort them once their numbers are padded. */
export function isAtLeast(deployed: string, wanted: string): string {
  const padded = (version: string): string =>
    `join(".", formatlist("%010d", regexall("[0-9]+", ${version})))`;
  return `try(sort([${padded(deployed)}, ${padded(wanted)}])[0] == ${padded(wanted)}, true)`;
}
