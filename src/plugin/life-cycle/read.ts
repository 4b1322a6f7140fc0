import { conform } from '../protocol/values';
import { pick } from '../resources/api-form';
import { parentOf } from '../resources/place';
import { Job, type Outcome } from './job';
import { isOwn, isOwnRequest, isRecorded } from './ownership';

export interface Reading extends Outcome {
  /** The attributes are Google's and not the code's, as after an import, so a plan must allow for defaults. */
  readonly isObserved: boolean;
}

export async function read(job: Job, wasObserved: boolean): Promise<Reading> {
  const { kind, values, place } = job;
  const remote = await job.session.listings.get(job.api, parentOf(place), kind.collection, place.name);
  const isBeingImported = wasObserved && !values.create_time;
  if (!remote || !(isBeingImported || isRecorded(job, remote) || isOwn(job, remote))) {
    const cause = remote
      ? 'Its name now belongs to a TPU that this stack did not create.'
      : 'It was deleted outside Terraform, or never came to be.';
    return {
      state: null,
      isObserved: false,
      warning: { summary: `${place.name} no longer exists`, detail: cause },
    };
  }
  // A deploy that was killed may have replaced the TPU without recording it.
  const isUnrecorded = values.create_time !== remote.createTime && !isOwnRequest(job, remote);
  const isObserved = wasObserved || isUnrecorded;
  const current = {
    ...values,
    ...(isObserved && { ...pick(conform({}, kind.attributes)!, kind.fixed), ...kind.observe(remote) }),
    ...(!wasObserved && kind.changes?.readBack(values, remote, place)),
  };
  const state = await new Job(job.session, kind, current, 'read').withOutputs(remote);
  return { state, isObserved };
}
