/** Runs a hunt, and puts whatever comes of it into state. */
import { GONE, type TpuModel } from '../../contract/state';
import { hasEnded } from '../../tpu-api/status';
import type { Action } from './action';
import { Attempt } from './attempt';
import { candidateFor, candidatesOf } from './candidates';
import { Hunt } from './hunt/hunt';
import { describeOpen, notRunAgain } from './hunt/messages';
import { warnOfStrays } from './hunt/strays';
import type { Outcome } from './outcome';
import { nodesOf, withStatus, withWorkers } from './outputs';
import { bestOf } from './ranking';
import { hasOtherLabels, outdatedLabels, safeguardsDiffer, writeLabels } from './safeguard-labels';

/** Creates the TPU, goes on with a create that an earlier deploy left pending, or under `keep` brings it back. */
export async function obtain<M extends TpuModel>(
  action: Action<M>,
  prior: M | undefined,
  huntId: string,
): Promise<Outcome<M>> {
  const { type, values, defaults } = action;
  const candidates = candidatesOf(type, values, defaults.zone ?? prior?.zone);
  const hunt = new Hunt(action, candidates, prior, huntId);
  const withOption = (attempt: Attempt<M> | undefined): M => ({
    ...values,
    zone: candidates[0].zone,
    grantedOption:
      attempt &&
      values.capacityOptions &&
      (attempt.record.option ?? candidateFor(attempt.record, candidates)?.option),
  });
  const conclude = async (): Promise<Outcome<M>> => {
    let cause: string;
    try {
      const winner = await hunt.run();
      if (winner) return await finished(prior, withOption(winner), withAction(action, winner));
      cause = hunt.log.describe(values.name);
    } catch (error) {
      cause = [hunt.log.describe(values.name), (error as Error).message].filter(Boolean).join('\n\n');
    }
    const { attempts } = hunt;
    // Without capacity options the plan has fixed the zone, so a request elsewhere shows only at the next refresh.
    const best = bestOf(
      attempts.filter(({ target }) => values.capacityOptions || target.zone === values.zone),
    );
    if (attempts.length > 0) return stillPending(action, prior, withOption(best), best, attempts, cause);
    const error = { summary: `Could not create ${values.name}`, detail: cause };
    const gone = { ...withStatus(action, withOption(undefined), undefined), state: GONE, stateReason: cause };
    return { state: prior && { ...gone, pending: true }, error };
  };
  const { warnings = [], ...outcome } = await conclude();
  const endsCreate = outcome.state?.pending === false && (!prior || prior.pending);
  const others = endsCreate ? await warnOfStrays(action, hunt.labels) : [];
  hunt.note.release();
  return { ...outcome, warnings: [...warnings, ...hunt.warnings, ...others] };
}

/** The hunt's own calls have been cancelled, and give up sooner. */
function withAction<M extends TpuModel>(action: Action<M>, { record, remote }: Attempt<M>): Attempt<M> {
  const attempt = new Attempt(action, record);
  attempt.see(remote);
  return attempt;
}

/** A TPU that was taken over or awaited may lack what has changed in place since it was asked for. */
export async function finished<M extends TpuModel>(
  prior: M | undefined,
  values: M,
  attempt: Attempt<M>,
): Promise<Outcome<M>> {
  const { action, target, remote, phase } = attempt;
  const located = withStatus(action, values, attempt);
  if (
    phase === 'running' &&
    (await action.type.inPlace?.update(action.api, target, prior ?? located, located, remote!))
  )
    await attempt.look();
  const nodes = await nodesOf(attempt);
  const labelsOutdated = await writeLabels(attempt, nodes);
  const state = {
    ...withWorkers(values, attempt, nodes),
    labelsOutdated,
    pending: false,
    attempts: undefined,
  };
  return { state, warnings: hasEnded(phase) ? [notRunAgain(state)] : outdatedLabels(state) };
}

/** An error would taint the TPU and lose its queue position. So this warns, and the construct's postcondition fails the deploy. */
function stillPending<M extends TpuModel>(
  action: Action<M>,
  prior: M | undefined,
  values: M,
  best: Attempt<M> | undefined,
  attempts: Attempt<M>[],
  cause: string,
): Outcome<M> {
  const state = {
    ...withStatus(action, values, best),
    pending: true,
    attempts: attempts.map(({ record }) => record),
    // Its requests may have been sent by an earlier deploy, with that one's labels.
    labelsOutdated:
      (prior && (prior.labelsOutdated || safeguardsDiffer(prior, values))) ||
      attempts.some(hasOtherLabels) ||
      undefined,
  };
  const unfinished = best?.phase === 'running' ? 'runs, but its hunt is not over' : `is still ${state.state}`;
  const summary = `${values.name} ${best ? unfinished : 'is not deleted yet'}`;
  const next = best
    ? 'It stays in state, and the next deploy goes on from here.'
    : 'What is left of it stays in state, and the next deploy or destroy deletes it.';
  return { state, warnings: [{ summary, detail: [cause, describeOpen(attempts), next].join('\n\n') }] };
}
