import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { tpusBelow } from '../app/inventory';
import { StackChecks } from '../app/stack-checks';
import { referenceToAll } from '../terraform/dependencies';
import type { Problems } from '../validation/problems';
import { readArguments } from '../validation/read-arguments';
import { integer, knownAtSynth, number, objectOf, refine } from '../validation/readers';
import { rates } from './prices';
import { type CountedRow, rowsOf } from './rows';
import { amount } from './table';
import type { TpuReportOptions } from './tpu-report';

/** The props of `TpuBudget`. Set at least one limit. */
export interface TpuBudgetProps extends TpuReportOptions {
  /**
   * The most chips.
   * @default - no limit on chips
   */
  readonly maxChips?: number;
  /**
   * The most US dollars an hour.
   * @default - no limit on cost
   */
  readonly maxUsdPerHour?: number;
}

const budgetProps = refine(
  objectOf<TpuBudgetProps>({
    maxChips: knownAtSynth(integer(0)),
    maxUsdPerHour: knownAtSynth(number(0)),
    rates,
  }),
  (props, problems) =>
    (props.maxChips ?? props.maxUsdPerHour) !== undefined || problems.refused
      ? props
      : problems
          .at('maxChips')
          .refuse('MISSING_PROP', undefined, 'A budget needs a limit. Set maxChips, maxUsdPerHour or both.'),
);

const ROUNDING = 1e-6;
const PATHS_NAMED = 10;

const LIMITS = [
  {
    prop: 'maxChips',
    least: 'chips',
    most: 'chips',
    unit: 'chips',
    decimals: 0,
    remedy: 'Give it a known shape and size, or use Accelerator.custom.',
  },
  {
    prop: 'maxUsdPerHour',
    least: 'usdPerHour',
    most: 'maxUsdPerHour',
    unit: 'USD an hour',
    decimals: 2,
    remedy: 'Give it a known shape, size and zone, or pass a rate for it in rates.',
  },
] as const;

/**
 * Fails the synth when the TPUs in its scope, which may be the app, can exceed a limit or cannot be counted.
 * @example
 * new TpuBudget(this, 'budget', { maxChips: 64, maxUsdPerHour: 200 });
 */
export class TpuBudget extends Construct implements ITerraformDependable {
  constructor(scope: Construct, id: string, props: TpuBudgetProps) {
    super(scope, id);
    const read = readArguments(this.node.path, props ?? {}, budgetProps);
    StackChecks.addToApp(this, (review) =>
      check(rowsOf(tpusBelow(scope), read.rates ?? []), read, review.problemsOf(this)),
    );
  }

  /** A reference for `dependsOn`. A budget is checked at synth, so there is nothing to wait for. */
  public get fqn(): string {
    return referenceToAll(this);
  }
}

/** A row counts at its worst: the capacity option that can take the most, in every zone of a race at once. */
function check(tpus: CountedRow[], props: TpuBudgetProps, problems: Problems): void {
  for (const { prop, least, most, unit, decimals, remedy } of LIMITS) {
    const limit = props[prop];
    if (limit === undefined) continue;
    const worst = ({ peaks }: CountedRow): number => peaks[most].amount;
    const sum = (rows: CountedRow[]): number => rows.reduce((all, row) => all + worst(row), 0);
    // A Spot TPU's ceiling can show that it is within the limit, but not that it is beyond it.
    const uncertain = tpus.filter(
      ({ row }) => row[most] === undefined || (row[least] === undefined && !row.racingZones),
    );
    const counted = tpus.filter(
      ({ row }) => row[most] !== undefined && (row[least] !== undefined || row.racingZones),
    );
    if (sum(counted) > limit + ROUNDING) {
      const largest = counted.reduce((a, b) => (worst(b) > worst(a) ? b : a));
      const { zones } = largest.peaks[most];
      const inRace = zones > 1 ? ` if all ${zones} zones of its race grant at once` : '';
      const cause = `The TPUs come to ${amount(sum(counted), decimals)} ${unit}, of which ${largest.row.path} has ${amount(worst(largest), decimals)}${inRace}.`;
      problems.at(prop).refuse('BUDGET_EXCEEDED', limit, `${cause} Ask for less, or raise the limit.`);
    } else if (sum(tpus) > limit + ROUNDING || uncertain.some(({ row }) => row[most] === undefined)) {
      const paths = [...new Set(uncertain.map(({ row }) => row.path))].slice(0, PATHS_NAMED);
      problems
        .at(prop)
        .refuse('BUDGET_UNKNOWN', limit, `It cannot tell the ${unit} of ${paths.join(', ')}. ${remedy}`);
    }
  }
}
