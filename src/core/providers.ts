import { type TerraformProvider, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';

/** A provider of any of the three kinds, with the defaults that they share. */
export type LocatedProvider = TerraformProvider & {
  readonly project?: string;
  readonly region?: string;
  readonly zone?: string;
};

// Finding providers walks the whole stack. Doing that for each TPU would make synth quadratic.
const found = new WeakMap<TerraformStack, TerraformProvider[]>();

export function providersOf(scope: Construct): LocatedProvider[] {
  const stack = TerraformStack.of(scope);
  if (!found.has(stack)) found.set(stack, stack.allProviders());
  return found.get(stack)!;
}

/** Makes the next lookup see providers that were declared since the last one. */
export function forgetProviders(scope: Construct): void {
  for (const construct of [...scope.node.scopes, ...scope.node.children]) {
    if (TerraformStack.isStack(construct)) found.delete(construct);
  }
}

export function findProvider(scope: Construct, type: string, alias?: string): LocatedProvider | undefined {
  return providersOf(scope).find((each) => each.terraformResourceType === type && each.alias === alias);
}

/** The provider that a generated Google resource will use. */
export function googleProviderFor(scope: Construct, chosen?: TerraformProvider): LocatedProvider | undefined {
  return chosen ?? findProvider(scope, 'google');
}
