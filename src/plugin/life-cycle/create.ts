import { ApiError } from '../api/errors';
import type { Values } from '../protocol/values';
import { parentOf } from '../resources/place';
import { deleteFully, protectedFrom } from './delete';
import type { Job, Outcome } from './job';
import { isOwn, isOwnRequest, labelledRequest } from './ownership';
import { Ended, settle, stillPending } from './settle';
import { patch } from './update';

/** Throws only while it is certain that nothing of this job's exists. */
export async function create(job: Job): Promise<Outcome> {
  const leftover = await clearName(job);
  job.session.claimed.add(job.path);
  try {
    return await (leftover ? adopt(job) : request(job));
  } catch (error) {
    if (!(error instanceof Ended)) throw error;
    return cleanUp(job, error);
  }
}

/** Returns what a deploy that was killed left under the name, if that is what is being asked for again. */
async function clearName(job: Job): Promise<Values | undefined> {
  for (;;) {
    const remote = await job.fetch();
    if (!remote) return undefined;
    const values = job.withStatus(remote);
    if (values.state === 'DELETING') await job.patience.poll();
    else if (!isOwn(job, remote)) throw foreign(job);
    else if (isOwnRequest(job, remote) && !job.kind.hasEnded(values)) return remote;
    else if (job.values.deletion_protection) throw protectedFrom('replaced', job.values);
    else await deleteFully(job, (each) => isOwn(job, each));
  }
}

function foreign({ path, place }: Job): Error {
  return new Error(
    `${path} already exists, and this construct of this stack did not create it, so it is left alone.\n\n` +
      `To manage it from here, add this line and deploy again:\n\n  tpu.importFrom('${path}');\n\nOtherwise choose a name other than ${place.name}.`,
  );
}

async function adopt(job: Job): Promise<Outcome> {
  const outcome = await settle(job);
  if (outcome.state!.pending) return outcome;
  return patch(job, job.values).then(
    () => outcome,
    (error) => stillPending(job, undefined, error),
  );
}

async function request(job: Job): Promise<Outcome> {
  const { kind, place, api } = job;
  const body = labelledRequest(job);
  let operation: Values | undefined;
  try {
    operation = await api.call(
      'POST',
      `${parentOf(place)}/${kind.collection}`,
      kind.createQuery(place.name),
      body,
    );
  } catch (error) {
    // Whatever the last try was told, an earlier one may have taken effect.
    const remote = await job.fetch().catch(() => null);
    if (remote === null) return stillPending(job, undefined, error as Error);
    if (!remote) throw error;
    if (!isOwn(job, remote))
      throw error instanceof ApiError && error.httpStatus === 409 ? foreign(job) : error;
  }
  return settle(job, operation);
}

/** A failed request holds quota, and a failed node its name, until it is deleted. */
async function cleanUp(job: Job, cause: Error): Promise<Outcome> {
  const summary = `Could not create ${job.place.name}`;
  try {
    await deleteFully(job.for('delete'), (remote) => isOwn(job, remote));
    return { state: null, error: { summary, detail: cause.message } };
  } catch (error) {
    const { state } = await stillPending(job, undefined, cause);
    const detail = `${cause.message}\n\nWhat is left of it stays in state, since it could not be deleted: ${(error as Error).message}`;
    return { state: { ...state, deletion_protection: null }, error: { summary, detail } };
  }
}
