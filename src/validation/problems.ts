import { inspect } from 'node:util';
import type { ErrorCode, WarningCode } from './codes';
import { LIMITS } from './limits';
import { LANGUAGE, type TpuProblem, TpuValidationError } from './problem';

/** Collects a construct's errors and warnings under a prop's path. `at` descends into a prop, and shares the lists. */
export class Problems {
  public static root(path: string): Problems {
    return new Problems(path, '', [], []);
  }

  private constructor(
    private readonly path: string,
    public readonly prop: string,
    public readonly errors: TpuProblem[],
    public readonly warnings: TpuProblem[],
  ) {}

  public at(key: string | number): Problems {
    const step = typeof key === 'number' ? `[${key}]` : `${this.prop && '.'}${shortened(key)}`;
    return new Problems(this.path, this.prop + step, this.errors, this.warnings);
  }

  /** Whether this prop or one inside it was refused, so that rules built on it can stay quiet. */
  public get refused(): boolean {
    if (this.errors.length === LIMITS.problems.most) return true;
    return this.errors.some(({ prop }) => `${prop}.`.replace(/\[/g, '.[').startsWith(this.prefix));
  }

  private get prefix(): string {
    return this.prop && `${this.prop}.`.replace(/\[/g, '.[');
  }

  public refuse(code: ErrorCode, value: unknown, remedy: string): undefined {
    if (this.errors.length < LIMITS.problems.most) this.errors.push(this.problem(code, value, remedy));
    return undefined;
  }

  public warn(code: WarningCode, value: unknown, remedy: string): void {
    this.warnings.push(LANGUAGE.worded(this.problem(code, value, remedy)));
  }

  /** Adds a sentence to each error that the check finds. */
  public withAdvice(advice: string, check: () => void): void {
    const before = this.errors.length;
    check();
    const found = this.errors.splice(before);
    this.errors.push(...found.map((error) => ({ ...error, message: `${error.message} ${advice}` })));
  }

  /** Runs checks of other props, and reports under this one whatever they find that is new, since its value is the cause. */
  public asCause(value: unknown, check: () => void): void {
    const [errors, warnings] = [this.errors.length, this.warnings.length];
    check();
    const takeNew = (list: TpuProblem[], from: number): TpuProblem[] =>
      list.splice(from).filter(({ message }) => !list.some((each) => each.message === message));
    for (const { code, message } of takeNew(this.errors, errors))
      this.refuse(code as ErrorCode, value, `With it, ${message}`);
    for (const { code, message } of takeNew(this.warnings, warnings))
      this.warn(code as WarningCode, value, `With it, ${message}`);
  }

  public throwIfRefused(): void {
    if (this.errors.length > 0) throw new TpuValidationError(this.errors);
  }

  private problem(code: string, value: unknown, remedy: string): TpuProblem {
    const message = this.prop ? `${this.prop} is ${describe(value)}. ${remedy}` : remedy;
    return { code, path: this.path, prop: this.prop, message };
  }
}

const LONGEST_SHOWN = 120;

const shortened = (text: string): string =>
  text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;

function describe(value: unknown): string {
  if (value === undefined || value === null) return 'not set';
  const shown =
    typeof value === 'string'
      ? JSON.stringify(value.slice(0, LONGEST_SHOWN))
      : typeof value === 'object' && 'node' in value && value.constructor !== Object
        ? `a ${value.constructor.name}`
        : inspect(value, { depth: 1, breakLength: Infinity, compact: true, maxStringLength: LONGEST_SHOWN });
  return shortened(shown);
}
