/** What a create takes over from deploys that were killed at its address. */
import type { AttemptRecord } from '../../../contract/attempt-record';
import type { TpuModel } from '../../../contract/state';
import { WaitEnded } from '../../../tpu-api/deadline';
import { isGranted } from '../../../tpu-api/status';
import { type Action, failuresOf } from '../action';
import { Attempt } from '../attempt';
import type { Candidate } from '../candidates';
import { giveBack } from '../give-back';
import type { Notice } from '../outcome';
import { wasAskedAs } from '../ownership';
import { describeOpen, describeWait, grantedOtherwise } from './messages';

interface Inheritance {
  readonly records: AttemptRecord[];
  readonly warnings: Notice[];
}

/**
 * A request that the code no longer describes cannot go into state, so it is withdrawn first. If it has been granted
 * this throws, and the journal keeps everything.
 */
export async function inherit<M extends TpuModel>(
  action: Action<M>,
  candidates: readonly Candidate<M>[],
): Promise<Inheritance> {
  const { session, type, values } = action;
  const records: AttemptRecord[] = [];
  const outdated: Attempt<M>[] = [];
  for (const { project, name, attempts } of session.leftovers.at(values.ownerKey)) {
    const isSameName = project === values.project && name === values.name;
    for (const record of attempts) {
      if (isSameName && wasAskedAs(type, values, candidates, record)) records.push(record);
      else outdated.push(new Attempt(action.fork({ values: { ...values, project, name } }), record));
    }
  }
  const unread = await failuresOf(outdated, (attempt) => attempt.look());
  const checkNoneGranted = (): void => {
    const granted = outdated.find(({ phase }) => isGranted(phase));
    if (granted) throw grantedOtherwise(granted.path, granted.status.state);
  };
  checkNoneGranted();
  const reachable = outdated.filter((attempt) => !unread.has(attempt));
  const failures = new Map([
    ...unread,
    ...(await failuresOf(reachable, (attempt) => withdraw(action, attempt))),
  ]);
  session.leftovers.forget(outdated.filter(({ isGone }) => isGone).map(({ record }) => record.label));
  checkNoneGranted();
  const ended = [...failures.values()].find((error) => error instanceof WaitEnded);
  if (ended) throw ended;
  const warnings = [...failures].map(([attempt, { message }]) => ({
    summary: `What a killed deploy left in ${attempt.target.zone} could not be withdrawn`,
    detail: `${message}\n\n${describeOpen([attempt])}\n\nRun \`cdktf-google-tpu prune\` later.`,
  }));
  return { records, warnings };
}

async function withdraw<M extends TpuModel>(action: Action<M>, attempt: Attempt<M>): Promise<void> {
  while (!attempt.isGone && !isGranted(attempt.phase)) {
    action.report(`A killed deploy left it, with other settings. ${describeWait(attempt)}`);
    await giveBack(attempt, { is: 'outdated' });
    await attempt.action.deadline.poll();
    await attempt.look();
  }
}
