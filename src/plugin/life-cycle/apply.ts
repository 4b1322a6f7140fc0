import { isUnknown, mapValues, type Values } from '../protocol/values';
import type { Kind } from '../resources/kind';
import { create } from './create';
import { destroy } from './delete';
import { Job, type Outcome, type Session } from './job';
import { update } from './update';

/** Never throws: after a failure Terraform is given the prior state back, so that the TPU stays owned. */
export async function apply(
  session: Session,
  kind: Kind,
  prior: Values | null,
  planned: Values | null,
): Promise<Outcome> {
  const action = !planned ? 'delete' : prior ? 'update' : 'create';
  const values = planned
    ? mapValues(planned, (value, name) => (isUnknown(value) ? prior?.[name] : value))
    : prior!;
  try {
    const job = new Job(session, kind, values, action);
    if (action === 'update') return await update(job, prior!, isUnknown(planned!.state));
    return await (action === 'create' ? create(job) : destroy(job));
  } catch (error) {
    return {
      state: prior,
      error: { summary: `Could not ${action} ${values.name}`, detail: (error as Error).message },
    };
  }
}
