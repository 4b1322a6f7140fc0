/** Finds what `prune` has something to say about. */
import { type CloudTpu, listCloudTpus, readNothing } from '../google/cloud-tpus';
import { Google, isIn, type NotRead } from '../google/google';
import { UsageError } from '../run';
import { isReference, type Stack } from '../stack/stack';
import { StackView } from './stack-view';
import { type Verdict, verdictOn } from './verdict';

export interface Finding {
  readonly google: Google;
  readonly tpu: CloudTpu;
  readonly verdict: Verdict;
}

export interface Listing {
  readonly findings: Finding[];
  readonly notRead: NotRead[];
  readonly views: StackView[];
  readonly listedAt: number;
  /** Whether the lists show that a zone of a project has no TPU with this label. */
  lacks(project: string, zone: string, label: string): boolean;
}

/** Every project that a stack's providers, code or state names, each with that provider's credentials. */
async function projectsOf(stack: Stack, only: string | undefined): Promise<Google[]> {
  const named = [
    ...(await stack.entries()).map(({ alias, attributes }) => ({ alias, project: attributes.project })),
    ...(await stack.journal.leftBehind()).map(({ project }) => ({
      alias: stack.providers[0].alias,
      project,
    })),
    ...[...stack.blocks.values()].map(({ provider, project }) => ({
      alias: provider?.split('.')[1],
      project,
    })),
  ];
  return stack.providers.flatMap(({ alias }) => {
    const settings = stack.settings(alias);
    const own = named.filter((each) => each.alias === alias).map(({ project }) => project);
    const projects = new Set(only ? [only] : [settings.project, ...own]);
    return [...projects].flatMap((project) =>
      project && !isReference(project) ? new Google(settings, project) : [],
    );
  });
}

export async function findPrunable(
  stacks: readonly Stack[],
  project: string | undefined,
  zones: readonly string[] | undefined,
  vouchedFor: readonly string[],
): Promise<Listing> {
  for (const stack of stacks) await stack.initialize();
  const all =
    stacks.length > 0
      ? (await Promise.all(stacks.map((stack) => projectsOf(stack, project)))).flat()
      : [Google.fromEnvironment(project)];
  const distinct = new Map(
    all.toReversed().map((each) => [`${each.settings.endpoint} ${each.project}`, each]),
  );
  if (distinct.size === 0)
    throw new UsageError('No stack names a project. Pass --project, or set GOOGLE_PROJECT.');

  const listedAt = Date.now();
  const listings = await Promise.all(
    [...distinct.values()].map(async (google) => ({ google, ...(await listCloudTpus(google, zones)) })),
  );
  if (listings.every((listing) => readNothing(listing, zones)))
    throw new Error(listings[0].notRead[0].reason);
  const views = await Promise.all(stacks.map(StackView.of));
  const findings = listings.flatMap(({ google, tpus, notRead }) =>
    tpus
      // Half a zone may lack the node that says that a request was abandoned.
      .filter((tpu) => !notRead.some(({ zone }) => zone === tpu.zone))
      .flatMap((tpu) => {
        const verdict = verdictOn(tpu, views, vouchedFor);
        return verdict ? { google, tpu, verdict } : [];
      }),
  );
  const lacks = (inProject: string, zone: string, label: string): boolean =>
    isIn(zones, zone) &&
    listings.some(
      ({ google, tpus, notRead }) =>
        google.project === inProject &&
        !notRead.some((gap) => (gap.zone ?? zone) === zone) &&
        !tpus.some((tpu) => tpu.label === label),
    );
  return { findings, notRead: listings.flatMap(({ notRead }) => notRead), views, listedAt, lacks };
}
