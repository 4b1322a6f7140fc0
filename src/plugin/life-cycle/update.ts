import type { Values } from '../protocol/values';
import type { Job, Outcome } from './job';
import { isRecorded } from './ownership';
import { settle } from './settle';

/** `waits` is set when the plan left the state unknown. Otherwise Terraform must get the outputs that it planned on. */
export async function update(job: Job, prior: Values, waits: boolean): Promise<Outcome> {
  const outcome = waits ? await settle(job) : { state: job.values };
  if (!outcome.state!.pending) await patch(job, prior);
  return outcome;
}

export async function patch(job: Job, prior: Values): Promise<void> {
  const { kind, api, values, place } = job;
  if (!kind.changes) return;
  const remote = await job.fetch();
  if (!remote || !isRecorded(job, remote))
    throw new Error(`${place.name} has been deleted since the plan. Deploy again.`);
  const fields = kind.changes.patch(prior, values, remote, place);
  const updateMask = Object.keys(fields).join(',');
  if (updateMask) await api.follow(await api.call('PATCH', job.path, { updateMask }, fields));
}
