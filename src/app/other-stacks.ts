/** Terraform's meta-arguments name things of their own stack only. */
import {
  type ITerraformDependable,
  type TerraformProvider,
  type TerraformResourceLifecycle,
  TerraformStack,
} from 'cdktf';
import { Construct } from 'constructs';
import { findProvider } from '../terraform/providers';
import { stackOfReference } from '../terraform/references';
import type { Problems } from '../validation/problems';

interface MetaArguments {
  dependsOn?: ITerraformDependable[];
  readonly provider?: TerraformProvider;
  readonly lifecycle?: TerraformResourceLifecycle;
}

const stackOf = (each: string | ITerraformDependable): TerraformStack | undefined =>
  Construct.isConstruct(each)
    ? TerraformStack.of(each)
    : stackOfReference(typeof each === 'string' ? each : each.fqn);

/** Makes the construct's stack wait for those that `dependsOn` reaches into, and refuses what cannot cross. */
export function resolveOtherStacks(construct: Construct, props: MetaArguments, problems: Problems): void {
  const { dependsOn, provider, lifecycle } = props;
  if (!dependsOn && !provider && !lifecycle?.replaceTriggeredBy) return;
  const own = TerraformStack.of(construct);
  const otherStackOf = (each: string | ITerraformDependable): TerraformStack | undefined => {
    const stack = stackOf(each);
    return stack === own ? undefined : stack;
  };

  if (
    provider &&
    provider.cdktfStack !== own &&
    !findProvider(construct, provider.terraformResourceType, provider.alias)
  )
    problems
      .at('provider')
      .refuse(
        'OTHER_STACK',
        provider,
        `It is in ${provider.cdktfStack.node.path}, and a provider serves only its own stack. Declare one in ${own.node.path}.`,
      );
  if (Array.isArray(lifecycle?.replaceTriggeredBy))
    lifecycle.replaceTriggeredBy.forEach((each, index) => {
      const other = otherStackOf(each);
      if (other)
        problems
          .at('lifecycle')
          .at('replaceTriggeredBy')
          .at(index)
          .refuse(
            'OTHER_STACK',
            each,
            `It is in ${other.node.path}, whose plan this stack cannot see. Put its value in a terraform_data here, and name that.`,
          );
    });
  if (!dependsOn) return;
  const others = dependsOn.map(otherStackOf);
  dependsOn.forEach((each, index) => {
    const other = others[index];
    if (other?.dependsOn(own))
      problems
        .at('dependsOn')
        .at(index)
        .refuse(
          'OTHER_STACK',
          each,
          `It is in ${other.node.path}, which already waits for ${own.node.path}. Move one of the two.`,
        );
    else if (other && !problems.refused) own.addDependency(other);
  });
  if (others.some(Boolean)) props.dependsOn = dependsOn.filter((_, index) => !others[index]);
}
