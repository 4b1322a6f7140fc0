/** The default region and project of a network, bucket or identity. */
import { Lazy, type TerraformProvider, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { google } from '../terraform/bindings';
import { googleProviderFor } from '../terraform/providers';
import { Problems } from '../validation/problems';
import { tpusBelow } from './inventory';
import { Placement } from './placement';

/** The provider's region, or else the one region of the stack's TPUs. */
export function defaultRegion(
  scope: Construct,
  provider: TerraformProvider | undefined,
  prop: string,
): string {
  const placement = new Placement({}, () => googleProviderFor(scope, provider));
  let found: string | undefined;
  return (
    placement.region ?? Lazy.stringValue({ produce: () => (found ??= regionAtSynth(scope, placement, prop)) })
  );
}

function regionAtSynth(scope: Construct, placement: Placement, prop: string): string {
  const ofTpus = tpusBelow(TerraformStack.of(scope)).flatMap(({ places }) =>
    places.flatMap((place) => place.placement.region ?? []),
  );
  const regions = [...new Set(placement.region === undefined ? ofTpus : [placement.region])];
  const problems = Problems.root(scope.node.path);
  if (regions.length !== 1) {
    const cause =
      regions.length === 0
        ? 'No provider or TPU in the stack names a zone'
        : `The stack's TPUs are in ${regions.join(' and ')}`;
    problems
      .at(prop)
      .refuse('MISSING_PROP', undefined, `${cause}. Set it, or give the GoogleProvider a zone.`);
  }
  problems.throwIfRefused();
  return regions[0];
}

/** The provider's project. When only the environment names it, a data source finds it out. */
export function defaultProject(scope: Construct, provider: TerraformProvider | undefined): string {
  return googleProviderFor(scope, provider)?.project ?? projectLookup(scope, provider).projectId;
}

export function projectLookup(
  scope: Construct,
  provider: TerraformProvider | undefined,
): { readonly projectId: string; readonly number: string } {
  return new (google.DataGoogleProject())(scope, 'Project', { provider });
}
