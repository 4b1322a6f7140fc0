/** Waiting for a TPU that exists, or may exist. */
import { OperationFailed } from '../api/client';
import type { Values } from '../protocol/values';
import type { Job, Outcome } from './job';
import { isRecorded } from './ownership';

/** The TPU failed or vanished while it was awaited. */
export class Ended extends Error {}

export function describeEnd({ name, state, state_reason: reason }: Values): string {
  return `${name} is ${state}. ${reason ?? ''}`.trim();
}

/**
 * Follows the operation, if there is one, and waits until the TPU is settled.
 * Whatever else ends the wait leaves it pending: in state, and not tainted, so that the next deploy goes on.
 */
export async function settle(job: Job, operation?: Values): Promise<Outcome> {
  let seen: Values | undefined;
  const look = async (): Promise<Values> => {
    const remote = await job.fetch();
    const isSame = remote && (seen ? seen.createTime === remote.createTime : isRecorded(job, remote));
    if (!isSame) throw new Ended(`${job.place.name} was deleted while the deploy waited for it.`);
    return (seen = remote);
  };
  try {
    if (operation) await job.api.follow(operation);
    for (;;) {
      const values = job.withStatus(await look());
      if (job.kind.hasEnded(values)) throw new Ended(describeEnd(values));
      if (!values.pending) return { state: await job.withOutputs(seen!) };
      await job.patience.poll();
    }
  } catch (error) {
    if (error instanceof Ended) throw error;
    if (error instanceof OperationFailed) throw new Ended(error.message);
    return stillPending(job, seen, error as Error);
  }
}

export async function stillPending(job: Job, seen: Values | undefined, cause: Error): Promise<Outcome> {
  const { create_time: createTime, state = 'CREATING' } = job.values;
  const status: Values = seen
    ? job.withStatus(seen)
    : { ...job.values, id: job.path, create_time: createTime, state, state_reason: '' };
  const addresses = await job.kind.addresses(
    seen ?? { ...job.kind.body(job.values, job.place, 'v2'), name: job.path },
    async () => new Map(),
  );
  return {
    state: { ...status, ...addresses, pending: true },
    warning: {
      summary: `${job.place.name} is still ${status.state}`,
      detail: `${cause.message}\n\nIt stays in state, and the next deploy goes on from here.`,
    },
  };
}
