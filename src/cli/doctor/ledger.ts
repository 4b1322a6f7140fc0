/** Adds up what a deploy asks of each quota, on top of what is held already. */
import { regionOfZone } from '../../formats/resource-paths';
import type { QuotaLimit } from '../google/service-usage';
import { type Finding, ok, some } from './finding';
import type { Holding } from './holdings';
import type { Metric } from './quota-metrics';

/** An amount of one quota in one zone or region. */
export interface Charge extends QuotaLimit {
  readonly project: string;
  readonly metric: Metric;
  readonly amount: number;
  /** The TPUs that stay, and may share the quota. */
  readonly neighbours: readonly Holding[];
}

interface Account {
  readonly charge: Charge;
  readonly holders: Holding[];
  readonly held: number;
  asked: number;
}

export type Shortfall = Pick<Finding, 'message' | 'remedy'>;

const number = (value: number): string => value.toLocaleString('en-US');

export class Ledger {
  private readonly accounts = new Map<string, Account>();

  public add(charges: Charge[]): void {
    for (const charge of charges) this.accountOf(charge).asked += charge.amount;
  }

  /** The quotas among those of the charges that have no room for them. */
  public shortfallsWith(charges: Charge[]): Shortfall[] {
    const totals = new Map<Account, number>();
    for (const charge of charges) {
      const account = this.accountOf(charge);
      totals.set(account, (totals.get(account) ?? account.asked) + charge.amount);
    }
    return [...totals]
      .filter(([{ held, charge }, total]) => total > 0 && held + total > charge.limit)
      .map(([account, total]) => describe(account, total));
  }

  /** One line for each quota that has room for what is asked of it. Of a zone and its region, that is the tighter. */
  public get room(): Finding[] {
    const free = ({ charge, held }: Account): number => charge.limit - held;
    const used = [...this.accounts.values()].filter((each) => each.asked > 0 && each.asked <= free(each));
    const overlaps = ({ charge: a }: Account, { charge: b }: Account): boolean =>
      a.metric.unit === b.metric.unit &&
      (regionOfZone(a.location) === b.location || a.location === regionOfZone(b.location));
    return used
      .sort((a, b) => free(a) - free(b) || b.charge.location.length - a.charge.location.length)
      .filter((each, index) => !used.slice(0, index).some((tighter) => overlaps(tighter, each)))
      .map((each) => {
        const { asked, charge } = each;
        const rest = charge.limit === Infinity ? 'without a limit' : `of ${number(free(each))} free`;
        return ok('quota', `${number(asked)} ${charge.metric.unit} in ${charge.location}, ${rest}`);
      });
  }

  private accountOf(charge: Charge): Account {
    const { project, metric, location, neighbours } = charge;
    const key = [project, metric.name, metric.family, location].join(' ');
    if (!this.accounts.has(key)) {
      const amountOf = ({ uses }: Holding): number =>
        uses.reduce(
          (sum, use) =>
            sum + (use.metric.name === metric.name && use.metric.family === metric.family ? use.amount : 0),
          0,
        );
      const holders = neighbours.filter(
        (each) => [each.zone, regionOfZone(each.zone)].includes(location) && amountOf(each) > 0,
      );
      this.accounts.set(key, {
        charge,
        holders,
        held: holders.reduce((sum, each) => sum + amountOf(each), 0),
        asked: 0,
      });
    }
    return this.accounts.get(key)!;
  }
}

function describe(
  { charge: { project, metric, location, limit }, holders, held }: Account,
  asked: number,
): Shortfall {
  const taken = held > 0 ? `, with ${number(held)} held by ${some(holders.map(({ name }) => name))}` : '';
  const prune = holders.some(({ hasEnded }) => hasEnded)
    ? 'Ended requests hold quota until `cdktf-google-tpu prune` deletes them. '
    : '';
  const name = metric.name + (metric.family ? ` (${metric.family})` : '');
  return {
    message: `${number(asked)} ${metric.unit} in ${location}, where the quota is ${number(limit)}${taken}.`,
    remedy: `${prune}Ask for ${number(held + asked)} of ${name} at https://console.cloud.google.com/iam-admin/quotas?project=${project}`,
  };
}
