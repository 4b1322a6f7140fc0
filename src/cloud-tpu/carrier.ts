/** Which provider carries a TpuVm, TpuFleet or QueuedResource. */
import type { TerraformProvider } from 'cdktf';
import type { Construct } from 'constructs';
import type { TpuProps } from '../common/props';
import { provider } from '../core/meta-arguments';
import { Placement } from '../core/placement';
import { forgetProviders, providersOf } from '../core/providers';
import { flag } from '../core/readers';
import type { Site } from '../core/site';
import { StackChecks } from '../core/stack-checks';

const CARRIER_TYPES = ['tpuapi', 'google-beta'];

/** How these constructs' readers differ from those that always use a Google provider. */
export const carrierFields = { provider: provider(...CARRIER_TYPES), deletionProtection: flag };

export interface Carrier {
  /** Undefined only after a refusal. */
  readonly provider?: TerraformProvider;
  readonly isBeta: boolean;
  readonly placement: Placement;
}

export function resolveCarrier(scope: Construct, props: TpuProps, site: Site): Carrier {
  const chosen = props.provider ?? (site.at('provider').refused ? undefined : onlyCarrier(scope, site));
  if (!props.provider && chosen) {
    // A provider that is declared later must not go unnoticed either.
    StackChecks.of(scope).add((review) => {
      if (candidates(scope).length > 1 && !site.refused) onlyCarrier(scope, review.site(scope));
    });
  }
  return {
    provider: chosen,
    isBeta: chosen?.terraformResourceType === 'google-beta',
    placement: new Placement(props, () => chosen),
  };
}

function candidates(scope: Construct): TerraformProvider[] {
  return CARRIER_TYPES.flatMap((type) => {
    const ofType = providersOf(scope).filter((each) => each.terraformResourceType === type);
    const unaliased = ofType.find((each) => each.alias === undefined);
    return unaliased ? [unaliased] : ofType;
  });
}

function onlyCarrier(scope: Construct, site: Site): TerraformProvider | undefined {
  if (candidates(scope).length === 0) forgetProviders(scope);
  const found = candidates(scope);
  if (found.length === 1) return found[0];
  if (found.length === 0) {
    const remedy =
      "The stack has no provider for the Cloud TPU API. Add this line above it: new TpuApiProvider(this, 'tpu');";
    return site.at('provider').refuse('MISSING_PROVIDER', undefined, remedy);
  }
  const paths = found.map((each) => each.node.path).join(' or ');
  const remedy = `It could be ${paths}, and a wrong guess would replace a running TPU. Set provider to the one that carries it.`;
  return site.at('provider').refuse('AMBIGUOUS_PROVIDER', undefined, remedy);
}
