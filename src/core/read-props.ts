import type { Construct } from 'constructs';
import type { Reader } from './readers';
import { Site } from './site';
import { StackChecks } from './stack-checks';

/** Reads a construct's props, applies the rules that span them, and throws once with every problem. */
export function readProps<P>(construct: Construct, props: unknown, reader: Reader<P>): P;
export function readProps<P, R>(
  construct: Construct,
  props: unknown,
  reader: Reader<P>,
  resolve: (props: P, site: Site) => R,
): R;
export function readProps<P>(
  construct: Construct,
  props: unknown,
  reader: Reader<P>,
  resolve: (props: P, site: Site) => unknown = (read) => read,
): unknown {
  const site = Site.root(construct.node.path);
  const read = reader(props ?? {}, site);
  const resolved = read && resolve(read, site);
  // A refused construct leaves the tree, so that a program that catches the error can go on.
  if (site.errors.length > 0) construct.node.scope?.node.tryRemoveChild(construct.node.id);
  site.throwIfRefused();
  StackChecks.of(construct).hold(construct, site.warnings);
  return resolved;
}

/** Reads the arguments of a method, which has no construct of its own to hold warnings. */
export function readArguments<A>(method: string, given: unknown, reader: Reader<A>): A {
  const site = Site.root(method);
  const read = reader(given, site);
  site.throwIfRefused();
  return read!;
}

/** The same for one argument, which errors call by its name. */
export function readArgument<A>(method: string, name: string, given: unknown, reader: Reader<A>): A {
  return readArguments(method, given, (value, site) => reader(value, site.at(name)));
}
