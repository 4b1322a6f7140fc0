/** Counts each slice once, however many jobs and services take turns on it. */
import type { IConstruct } from 'constructs';
import { slicesAtOnce, type TpuEntry } from '../app/inventory';

export interface Share {
  /** The slices that count for the workload itself. */
  readonly slices?: number;
  /** Set when none do: the path of the construct whose row has them. */
  readonly countedIn?: string;
}

const slicesOf = ({ places }: TpuEntry): number | undefined => places[0].groups[0].slices;

export function sharesOf(entries: readonly TpuEntry[]): Map<TpuEntry, Share> {
  const reported = new Set(entries.map(({ construct }) => construct));
  const byNodes = new Map<IConstruct, TpuEntry[]>();
  for (const entry of entries) {
    const nodes = entry.runsOn?.nodes;
    if (nodes) (byNodes.get(nodes) ?? byNodes.set(nodes, []).get(nodes)!).push(entry);
  }
  return new Map(
    [...byNodes].flatMap(([nodes, workloads]) =>
      reported.has(nodes)
        ? workloads.map((each): [TpuEntry, Share] => [each, { countedIn: nodes.node.path }])
        : divide(workloads),
    ),
  );
}

/** For workloads whose pool or class is outside the report: together they hold no more than it can give them. */
function divide(workloads: readonly TpuEntry[]): [TpuEntry, Share][] {
  const demands = workloads.map((each) => ({ slices: slicesOf(each), queue: each.runsOn!.queue }));
  let left = workloads[0].runsOn!.mostSlices ?? slicesAtOnce(demands) ?? Infinity;
  const largestFirst = workloads.filter(slicesOf).sort((a, b) => slicesOf(b)! - slicesOf(a)!);
  return largestFirst.map((each) => {
    const slices = Math.min(slicesOf(each)!, left);
    left -= slices;
    return [each, slices > 0 ? { slices } : { countedIn: largestFirst[0].construct.node.path }];
  });
}
