import type { Construct } from 'constructs';
import { Problems } from '../validation/problems';
import type { Reader } from '../validation/readers';
import { resolveOtherStacks } from './other-stacks';
import { StackChecks } from './stack-checks';

/** Reads a construct's props, applies the rules that span them, and throws once with every problem. */
export function readProps<P>(construct: Construct, props: unknown, reader: Reader<P>): P;
export function readProps<P, R>(
  construct: Construct,
  props: unknown,
  reader: Reader<P>,
  resolve: (props: P, problems: Problems) => R,
): R;
export function readProps<P>(
  construct: Construct,
  props: unknown,
  reader: Reader<P>,
  resolve: (props: P, problems: Problems) => unknown = (read) => read,
): unknown {
  const problems = Problems.root(construct.node.path);
  const read = reader(props ?? {}, problems);
  if (read) resolveOtherStacks(construct, read, problems);
  const resolved = read && resolve(read, problems);
  // A refused construct leaves the tree, so that a program that catches the error can go on.
  if (problems.errors.length > 0) construct.node.scope?.node.tryRemoveChild(construct.node.id);
  problems.throwIfRefused();
  StackChecks.of(construct).enrol(construct, problems.warnings);
  return resolved;
}
