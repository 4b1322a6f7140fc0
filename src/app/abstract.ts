import type { Construct } from 'constructs';
import { LANGUAGE } from '../validation/problem';
import { Problems } from '../validation/problems';

/** JavaScript lets an abstract class be constructed, which would synthesize and deploy nothing. */
export function refuseAbstract(
  construct: Construct,
  { name }: { readonly name: string },
  instead: string,
): void {
  const problems = Problems.root(construct.node.path);
  problems.refuse(
    'ABSTRACT_CLASS',
    undefined,
    `${name} is abstract, and deploys nothing by itself. Use ${instead}.`,
  );
  construct.node.scope?.node.tryRemoveChild(construct.node.id);
  problems.throwIfRefused();
}

/** Whether the base class itself is being constructed. jsii does that for a subclass that is written in another language. */
export const isBare = (target: unknown, ...bases: unknown[]): boolean =>
  bases.includes(target) && !LANGUAGE.isBehindJsii;
