import { AnnotationMetadataEntryType, TerraformElement, TerraformResource, TerraformStack } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import { checkTokenShapes } from '../terraform/cdktf-internals';
import { TreeState } from '../terraform/tree-state';
import { type TpuProblem, TpuValidationError } from '../validation/problem';
import { Problems } from '../validation/problems';
import { type TpuEntry, tpusAmong } from './inventory';
import { treatmentOf } from './tpu-checks';

/** What a rule that spans constructs is given at synth. */
export interface Review {
  readonly stack: TerraformStack;
  /** Every construct in the app. */
  readonly constructs: readonly IConstruct[];
  /** Every TPU in the app. */
  readonly tpus: readonly TpuEntry[];
  /** The TPUs of the stack under review. */
  readonly ownTpus: readonly TpuEntry[];
  /** The app's resources whose Terraform type matches. */
  resourcesOf(type: RegExp): readonly TerraformResource[];
  /** Where to report on a construct. Problems of another stack's construct are dropped, and found in its own review. */
  problemsOf(construct: IConstruct): Problems;
}
export type Rule = (review: Review) => void;

const STACK_CHECKS_ID = 'TpuChecks';
const PRINTED_PER_CODE = 10;
const APP_RULES = new TreeState<Rule[]>('appRules');

/** One per stack: runs the deferred rules at synth, and issues the warnings. It synthesizes nothing. */
export class StackChecks extends TerraformElement {
  public static of(scope: Construct): StackChecks {
    const stack = TerraformStack.of(scope);
    return (stack.node.tryFindChild(STACK_CHECKS_ID) as StackChecks | undefined) ?? new StackChecks(stack);
  }

  /** Adds a rule to the review of every stack that holds one of the library's constructs. */
  public static addToApp({ node: { root } }: IConstruct, rule: Rule): void {
    (APP_RULES.get(root) ?? APP_RULES.set(root, [])).push(rule);
  }

  /** The warnings of the latest synth. */
  public warnings: TpuProblem[] = [];
  private readonly rules = new Set<Rule>();
  /** The library's constructs in this stack, each with the warnings of its constructor. */
  private readonly enrolled = new Map<IConstruct, TpuProblem[]>();
  private readonly printed = new Set<string>();

  private constructor(stack: TerraformStack) {
    super(stack, STACK_CHECKS_ID);
    checkTokenShapes(stack);
    this.node.addValidation({ validate: () => this.review() });
  }

  /** A rule runs once, however often it is added. */
  public add(rule: Rule): void {
    this.rules.add(rule);
  }

  /** Makes the construct a member. Its constructor's warnings wait until synth, since `TpuChecks.acknowledge` may be called later. */
  public enrol(construct: IConstruct, warnings: TpuProblem[]): void {
    this.enrolled.set(construct, warnings);
  }

  /** The library's constructs in this stack. */
  public get members(): IConstruct[] {
    return [...this.enrolled.keys()];
  }

  public override toHclTerraform(): never {
    const message =
      "cdktf's HCL writer changes quotes, backslashes and line ends in text, and mangles nested blocks, so Google would not receive what you wrote. Synthesize JSON: drop --hcl.";
    throw new TpuValidationError([
      { code: 'HCL_UNSUPPORTED', path: this.cdktfStack.node.path, prop: '', message },
    ]);
  }

  private review(): string[] {
    const stack = this.cdktfStack;
    const byConstruct = this.runRules(stack);
    const errors = [...byConstruct.values()].flatMap((problems) => problems.errors);
    const found = [
      ...this.enrolled,
      ...[...byConstruct].map(([at, problems]) => [at, problems.warnings] as const),
    ];
    const issued: [IConstruct, TpuProblem][] = [];
    for (const [construct, warnings] of found) {
      for (const warning of warnings) {
        const treatment = treatmentOf(construct, warning.code);
        if (treatment === 'warn') issued.push([construct, warning]);
        if (treatment === 'refuse') errors.push(warning);
      }
    }
    if (errors.length > 0) throw new TpuValidationError(errors);
    this.warnings = issued.map(([, warning]) => warning);
    this.annotate(issued);
    return [];
  }

  private runRules(stack: TerraformStack): Map<IConstruct, Problems> {
    const constructs = stack.node.root.node.findAll();
    const tpus = tpusAmong(constructs);
    const byConstruct = new Map<IConstruct, Problems>();
    const isOwn = (construct: IConstruct): boolean =>
      (construct.node.scopes.findLast(TerraformStack.isStack) ?? stack) === stack;
    const byType = new Map<string, TerraformResource[]>();
    const review: Review = {
      resourcesOf: (type) => {
        const matches = (each: TerraformResource): boolean => type.test(each.terraformResourceType);
        if (!byType.has(type.source))
          byType.set(type.source, constructs.filter(TerraformResource.isTerraformResource).filter(matches));
        return byType.get(type.source)!;
      },
      stack,
      constructs,
      tpus,
      ownTpus: tpus.filter(
        ({ construct, resources }) => (resources[0]?.cdktfStack ?? TerraformStack.of(construct)) === stack,
      ),
      problemsOf: (construct) => {
        const problems = byConstruct.get(construct) ?? Problems.root(construct.node.path);
        if (isOwn(construct)) byConstruct.set(construct, problems);
        return problems;
      },
    };
    [...this.rules, ...(APP_RULES.get(stack.node.root) ?? [])].forEach((rule) => rule(review));
    return byConstruct;
  }

  // A thousand warnings with one code would bury the rest, and cdktf gathers annotations in quadratic time.
  private annotate(issued: [IConstruct, TpuProblem][]): void {
    const counts = new Map<string, number>();
    for (const [construct, { code, message }] of issued) {
      counts.set(code, (counts.get(code) ?? 0) + 1);
      if (counts.get(code)! <= PRINTED_PER_CODE) this.print(construct, `[${code}] ${message}`);
    }
    for (const [code, count] of counts) {
      if (count <= PRINTED_PER_CODE) continue;
      this.print(
        this.cdktfStack,
        `[${code}] And ${count - PRINTED_PER_CODE} more. TpuTesting.synth lists them.`,
      );
    }
  }

  private print(construct: IConstruct, line: string): void {
    const key = `${construct.node.path} ${line}`;
    if (!this.printed.has(key)) construct.node.addMetadata(AnnotationMetadataEntryType.WARN, line);
    this.printed.add(key);
  }
}
