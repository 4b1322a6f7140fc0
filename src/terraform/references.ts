/** Finds the resource that a token refers to. */
import {
  DefaultTokenResolver,
  StringConcat,
  type TerraformResource,
  type TerraformResourceLifecycle,
  TerraformStack,
  Tokenization,
} from 'cdktf';
import type { Construct } from 'constructs';
import { type Reference, referenceBehind } from './cdktf-internals';
import { addressOf, StackIndex } from './stack-index';
import { replaceTokens, splitAtTokens } from './tokens';

function referenceIn(token: string): Reference {
  const [before, only, after, ...more] = splitAtTokens(token);
  return before === '' && after === '' && more.length === 0 ? referenceBehind(only) : {};
}

export const stackOfReference = (value: string): TerraformStack | undefined => referenceIn(value).stack;

/** Whether the value refers to a local or a data source, which no plan replaces. */
export const isNeverReplaced = (value: string): boolean =>
  /^(local|data)\./.test(referenceIn(value).target ?? '');

/** The resource whose attribute the value is, if it is exactly that. */
export function referencedResource(value: string, type: string): TerraformResource | undefined {
  const { target, stack: origin } = referenceIn(value);
  const [referencedType, name] = target?.split('.') ?? [];
  if (referencedType !== type || !origin) return undefined;
  return StackIndex.of(origin).resourceAt(`${type}.${name}`);
}

/** The value with each token replaced by what it refers to. A token's text has a counter, which depends on call order. */
export function stableKey(value: string, stack: TerraformStack): string {
  const spelt = (token: string): string => {
    const { target, stack: origin } = referenceIn(token);
    if (target === undefined || origin === stack)
      return String(
        Tokenization.resolve(token, { scope: stack, resolver: new DefaultTokenResolver(new StringConcat()) }),
      );
    return `${origin?.node.path}/${target}`;
  };
  return replaceTokens(value, spelt);
}

/** For `replace_triggered_by`. The bare address would also fire on an update in place. */
export function replacementOf(resource: TerraformResource): string {
  return `${addressOf(resource)}.id`;
}

/** A lifecycle that replaces a resource in `scope` together with the one that a value refers to, if that is in its stack. */
export function replacedWith(
  scope: Construct,
  value: string,
  type: string,
): TerraformResourceLifecycle | undefined {
  const other = referencedResource(value, type);
  return other?.cdktfStack === TerraformStack.of(scope)
    ? { replaceTriggeredBy: [replacementOf(other)] }
    : undefined;
}
