/** Which provider carries a TpuVm, TpuFleet or QueuedResource. */
import type { TerraformProvider } from 'cdktf';
import type { Construct } from 'constructs';
import { Placement } from '../../app/placement';
import { StackChecks } from '../../app/stack-checks';
import { providersOf } from '../../terraform/providers';
import type { TpuProps } from '../../tpu/tpu-props';
import { provider } from '../../validation/meta-arguments';
import type { Problems } from '../../validation/problems';
import { flag } from '../../validation/readers';

const PROVIDER_TYPES = ['tpuapi', 'google-beta'];

/** Overrides `tpuFields`: these constructs take a TpuApiProvider, and with it a token in `deletionProtection`. */
export const providerChoiceFields = { provider: provider(...PROVIDER_TYPES), deletionProtection: flag };

export interface ProviderChoice {
  /** Undefined only after a refusal. */
  readonly provider?: TerraformProvider;
  readonly isBeta: boolean;
  readonly placement: Placement;
}

export function chooseProvider(scope: Construct, props: TpuProps, problems: Problems): ProviderChoice {
  const chosen =
    props.provider ?? (problems.at('provider').refused ? undefined : onlyProvider(scope, problems));
  if (!props.provider && chosen) {
    // A second provider may be declared after this construct, so check again at synth.
    StackChecks.of(scope).add((review) => {
      if (providersOfTpus(scope).length > 1 && !problems.refused)
        onlyProvider(scope, review.problemsOf(scope));
    });
  }
  return {
    provider: chosen,
    isBeta: chosen?.terraformResourceType === 'google-beta',
    placement: new Placement(props, () => chosen),
  };
}

function providersOfTpus(scope: Construct): TerraformProvider[] {
  return PROVIDER_TYPES.flatMap((type) => {
    const ofType = providersOf(scope).filter((each) => each.terraformResourceType === type);
    const unaliased = ofType.find((each) => each.alias === undefined);
    return unaliased ? [unaliased] : ofType;
  });
}

function onlyProvider(scope: Construct, problems: Problems): TerraformProvider | undefined {
  const found = providersOfTpus(scope);
  if (found.length === 1) return found[0];
  if (found.length === 0) {
    const remedy =
      "The stack has no provider for the Cloud TPU API. Add this line above it: new TpuApiProvider(this, 'tpu');";
    return problems.at('provider').refuse('MISSING_PROVIDER', undefined, remedy);
  }
  const paths = found.map((each) => each.node.path).join(' or ');
  const remedy = `It could be ${paths}, and a wrong guess would replace a running TPU. Set provider to the one that carries it.`;
  return problems.at('provider').refuse('AMBIGUOUS_PROVIDER', undefined, remedy);
}
