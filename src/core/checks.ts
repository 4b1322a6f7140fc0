import { Construct, type IConstruct } from 'constructs';
import { ERRORS, WARNINGS } from './codes';
import { constant, instance, word } from './readers';
import { didYouMean, Site } from './site';

const acknowledged = new WeakMap<IConstruct, Set<string>>();
const strictScopes = new WeakSet<IConstruct>();

export const scopeReader = instance<IConstruct>(Construct.isConstruct, 'an app, a stack or a construct');

/** Decides what happens to warnings. Both calls work before or after the constructs are made. */
export class TpuChecks {
  /** Silences one warning code at and below a scope. The reason is for whoever reads the code next. */
  public static acknowledge(scope: IConstruct, code: string, reason: string): void {
    const site = Site.root('TpuChecks.acknowledge');
    scopeReader(scope, site.at('scope'));
    word(reason, site.at('reason'));
    const clean = constant(code, site.at('code'));
    if (clean !== undefined && !(clean in WARNINGS)) {
      const remedy =
        clean in ERRORS
          ? 'That is an error, which cannot be acknowledged. Fix its cause.'
          : `No warning has that code. ${didYouMean(clean, Object.keys(WARNINGS))}`;
      site.at('code').refuse('INVALID_VALUE', code, remedy);
    }
    site.throwIfRefused();
    acknowledged.set(scope, (acknowledged.get(scope) ?? new Set<string>()).add(clean!));
  }

  /** Turns every warning at and below a scope that is not acknowledged into an error. */
  public static strict(scope: IConstruct): void {
    const site = Site.root('TpuChecks.strict');
    scopeReader(scope, site.at('scope'));
    site.throwIfRefused();
    strictScopes.add(scope);
  }

  private constructor() {}
}

export function treatmentOf(construct: IConstruct, code: string): 'silence' | 'refuse' | 'warn' {
  let isStrict = false;
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    if (acknowledged.get(scope)?.has(code)) return 'silence';
    isStrict ||= strictScopes.has(scope);
  }
  return isStrict ? 'refuse' : 'warn';
}
