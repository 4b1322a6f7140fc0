import type { IConstruct } from 'constructs';
import { didYouMean } from '../formats/suggestions';
import { TreeState } from '../terraform/tree-state';
import { ERRORS, WARNINGS } from '../validation/codes';
import { scopeReader } from '../validation/meta-arguments';
import { Problems } from '../validation/problems';
import { constant, word } from '../validation/readers';

const ACKNOWLEDGED = new TreeState<Set<string>>('acknowledged');
const STRICT = new TreeState<boolean>('strict');

/**
 * Decides what happens to warnings. Both calls work before or after the constructs are made.
 * @example
 * TpuChecks.strict(this);
 * TpuChecks.acknowledge(this, 'NO_EGRESS', 'The network team runs a NAT.');
 */
export class TpuChecks {
  /** Silences one warning code at and below a scope. The reason is for whoever reads the code next. */
  public static acknowledge(scope: IConstruct, code: string, reason: string): void {
    const problems = Problems.root('TpuChecks.acknowledge');
    scopeReader(scope, problems.at('scope'));
    word(reason, problems.at('reason'));
    const clean = constant(code, problems.at('code'));
    if (clean !== undefined && !(clean in WARNINGS)) {
      const remedy =
        clean in ERRORS
          ? 'That is an error, which cannot be acknowledged. Fix its cause.'
          : `No warning has that code. ${didYouMean(clean, Object.keys(WARNINGS))}`;
      problems.at('code').refuse('INVALID_VALUE', code, remedy);
    }
    problems.throwIfRefused();
    ACKNOWLEDGED.set(scope, (ACKNOWLEDGED.get(scope) ?? new Set<string>()).add(clean!));
  }

  /** Turns every warning at and below a scope that is not acknowledged into an error. */
  public static strict(scope: IConstruct): void {
    const problems = Problems.root('TpuChecks.strict');
    scopeReader(scope, problems.at('scope'));
    problems.throwIfRefused();
    STRICT.set(scope, true);
  }

  private constructor() {}
}

export function treatmentOf(construct: IConstruct, code: string): 'silence' | 'refuse' | 'warn' {
  let isStrict = false;
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    if (ACKNOWLEDGED.get(scope)?.has(code)) return 'silence';
    isStrict ||= STRICT.get(scope) === true;
  }
  return isStrict ? 'refuse' : 'warn';
}
