import { ApiError } from '../api/errors';
import type { Values } from '../protocol/values';
import type { Job, Outcome } from './job';
import { isRecorded } from './ownership';

export const protectedFrom = (what: string, { name }: Values): Error =>
  new Error(
    `${name} has deletionProtection, so it cannot be ${what}. Deploy with deletionProtection: false first.`,
  );

export async function destroy(job: Job): Promise<Outcome> {
  if (job.session.claimed.has(job.path)) return { state: null };
  if (job.values.deletion_protection) throw protectedFrom('destroyed', job.values);
  await deleteFully(job, (remote) => isRecorded(job, remote));
  return { state: null };
}

/** Returns only once Google says that the TPU is gone, or that the name is now another's. */
export async function deleteFully(job: Job, isTarget: (remote: Values) => boolean): Promise<void> {
  const { kind, api } = job;
  let refusal: { error: ApiError; state: string } | undefined;
  for (;;) {
    const remote = await job.fetch();
    if (!remote || !isTarget(remote)) return;
    const { state } = kind.status(remote);
    const isBusy = kind.busyStates.includes(state);
    if (refusal?.state === state && !isBusy) throw refusal!.error;
    refusal = undefined;
    try {
      // Google may allow more than its docs say, so only a delete that is under way is not asked for.
      if (state !== 'DELETING') await api.follow(await api.call('DELETE', job.path, kind.deleteQuery));
    } catch (error) {
      if (!(error instanceof ApiError && [400, 404, 409].includes(error.httpStatus))) throw error;
      refusal = { error, state };
    }
    if (!isBusy && !refusal && !(await job.fetch())) return;
    await job.patience.poll();
  }
}
