/** One plan and apply for the TPUs that are due, and what came of it for each. */
import { systemClock } from '../../tpu-api/deadline';
import type { Stack } from '../stack/stack';
import { type Entry, isBegunByKeep } from '../stack/state';
import { StateLocked } from '../stack/terraform';
import { Apply } from './apply';
import { provisionersOf } from './configuration';
import type { Log } from './log';
import type { Plan } from './planner';
import { type Result, resultOf } from './result';

interface Surroundings {
  readonly stack: Stack;
  readonly log: Log;
  readonly scratch: string;
  readonly stop: AbortSignal;
  /** Asked at each interval, with the entries that are still being restored. Unset, the apply never gives way. */
  readonly isAnotherDue?: (busy: Entry[], over: AbortSignal) => Promise<boolean>;
  readonly intervalMs: number;
}

export interface Recovery extends Result {
  readonly address: string;
  /** It was interrupted, so it says nothing of whether the TPU can be had. */
  readonly wasCutShort: boolean;
}

export async function recover(plan: Plan, surroundings: Surroundings): Promise<Recovery[]> {
  const { stack, log, scratch, stop } = surroundings;
  const apply = new Apply(plan, () => {
    for (const entry of plan.entries)
      log.write(
        'replacing',
        entry.address,
        isBegunByKeep(entry) ? 'Going on with its hunt.' : 'Asking for it again.',
      );
  });
  const over = new AbortController();
  const watching = giveWayWhenDue(apply, surroundings, over.signal);
  const error = await apply.run(scratch, stop).catch((thrown: Error) => thrown);
  over.abort();
  const gaveWay = await watching;
  if (error instanceof StateLocked) throw error;

  const after = new Map(
    (await stack.entries()).filter((each) => !each.isDeposed).map((each) => [each.address, each]),
  );
  const { blocks } = stack;
  return plan.entries.map((before) => {
    const { address, resource } = before;
    const wasCutShort = (gaveWay || stop.aborted) && apply.busy.has(address);
    const result = resultOf(before, after.get(address), wasCutShort, error?.message);
    const isProvisioned =
      provisionersOf(blocks.get(resource)).length === 0 ||
      apply.completed.has(plan.provisioners.get(address)!);
    if (result.event !== 'replaced' || isProvisioned) return { ...result, address, wasCutShort };
    const message = `${result.message} Its provisioners have not run to their end. ${error?.message ?? 'The code does not fit the state.'}`;
    return { event: 'failed', message, address, wasCutShort };
  });
}

/** A hunt can queue for a day, so it gives way when another TPU ends, and the next apply has both. */
async function giveWayWhenDue(
  apply: Apply,
  { isAnotherDue, intervalMs }: Surroundings,
  over: AbortSignal,
): Promise<boolean> {
  while (isAnotherDue && !over.aborted) {
    await systemClock(over).sleep(intervalMs);
    if (over.aborted || !(await isAnotherDue(apply.busyEntries, over)) || over.aborted) continue;
    apply.endEarly();
    return true;
  }
  return false;
}
