/** What a user is told while a TPU is awaited, and when it could not be had. */
import type { TpuModel } from '../../../contract/state';
import { lastSegment } from '../../../formats/resource-paths';
import { type Diagnosis, explain } from '../../../tpu-api/errors';
import type { ResourceName } from '../../../tpu-api/resource-name';
import { isGranted, type Phase } from '../../../tpu-api/status';
import type { Attempt } from '../attempt';
import { describePlace, type Place } from '../candidates';
import type { Notice } from '../outcome';

const duration = (milliseconds: number): string =>
  milliseconds % 60_000 === 0 ? `${milliseconds / 60_000}m` : `${milliseconds / 1000}s`;

const importLine = (path: string): string =>
  `add this line and deploy again:\n\n  tpu.importFrom('${path}');`;

export const foreignName = (path: string): Diagnosis => ({
  cause: 'other',
  next: 'stop',
  message: `${path} already exists, and this construct of this stack did not create it, so it is left alone.`,
  remedy: `To manage it from here, ${importLine(path)}\n\nOtherwise choose a name other than ${lastSegment(path)}.`,
});

export const unprovenName = (path: string, state: string): Diagnosis => ({
  cause: 'other',
  next: 'stop',
  message: `${path} is ${state}, and this state does not have it, so it is left alone. Its label is this construct's, but another state can look the same.`,
  remedy: `If it is yours, as after \`terraform state rm\` or a deploy that was killed on another machine, ${importLine(path)}\n\nOr delete it: \`cdktf-google-tpu prune\` shows how. If another state has it, choose a name other than ${lastSegment(path)}.`,
});

export const grantedOtherwise = (path: string, state: string): Error =>
  new Error(
    `${path} is ${state}. A deploy that was killed asked for it, and the code has changed since. The plan showed no delete, so it is left alone.\n\n` +
      `To keep it, undo the edit and deploy. From another folder, also ${importLine(path)}\n\nTo give it back, run \`cdktf-google-tpu prune\`.`,
  );

export const grantedUnwanted = (path: string): Error =>
  new Error(
    `Google has granted ${path}, which the code no longer allows. The plan showed no delete, so it is kept. Allow it again, or let the next deploy replace it.`,
  );

export const neverAnswered = (): Diagnosis => ({
  cause: 'unavailable',
  next: 'later',
  message: 'Google never answered the create.',
  remedy: '',
});

export const nameStillHeld = (): Diagnosis => ({
  cause: 'other',
  next: 'elsewhere',
  message: 'An earlier request of this hunt still has the name there.',
  remedy: '',
});

export const notRunAgain = ({ name }: TpuModel): Notice => ({
  summary: `${name} is over, and is not asked for again`,
  detail: 'Its job may have run while no deploy was watching. To run it again, apply with -replace.',
});

export const zoneNotRead = ({ name, zone }: ResourceName, error: Error): Notice => ({
  summary: `${zone} could not be read`,
  detail: `${error.message}\n\nIf an earlier deploy left a request named ${name} there, it may be billing.`,
});

export function describeOpen<M extends TpuModel>(attempts: readonly Attempt<M>[]): string {
  const lines = attempts
    .filter(({ isGone }) => !isGone)
    .map(({ path, remote, status }) => `- ${path}, ${remote ? `last seen ${status.state}` : 'not seen'}`);
  return `These may be billing:\n${lines.join('\n')}`;
}

export const deletedMeanwhile = (): Diagnosis => ({
  cause: 'other',
  next: 'stop',
  message: 'It was deleted while the deploy waited for it.',
  remedy: 'Deploy again to ask for a new one.',
});

export const waitedInVain = (waitMs: number): Diagnosis => ({
  cause: 'stock-out',
  next: 'elsewhere',
  message: `It was still WAITING_FOR_RESOURCES after ${duration(waitMs)}, and was withdrawn.`,
  remedy: "Leave out the last option's waitFor to stay in its queue, or allow more zones.",
});

const WAITS: Record<Phase, string> = {
  creating: 'Google is working on the create.',
  queued: "It waits in Google's queue for capacity.",
  provisioning: 'Google is setting the hardware up, which can take up to two hours and cannot be cancelled.',
  running: 'It runs.',
  ending: 'Google is ending it, and gives the reason when that is done.',
  ended: 'It has ended, and is being deleted.',
  deleting: 'Google is deleting it.',
};

export function describeWait<M extends TpuModel>(attempt: Attempt<M>, waitMs = Infinity): string {
  const { status } = attempt;
  const place = placeOf(attempt);
  if (attempt.isUnanswered)
    return `Google did not answer the create in ${place}. Watching whether it arrives.`;
  if (attempt.isGivenUp && status.phase === 'queued')
    return `${status.state} in ${place}. It is being withdrawn.`;
  const limit =
    status.phase === 'queued' && waitMs < Infinity ? ` It moves on after ${duration(waitMs)}.` : '';
  return `${status.state} in ${place}. ${WAITS[status.phase]}${limit}`;
}

const placeOf = <M extends TpuModel>({ record, target }: Attempt<M>): string =>
  describePlace({ ...record, zone: target.zone });

export const describeLoser = <M extends TpuModel>(loser: Attempt<M>, winner: Attempt<M>): string =>
  `${loser.status.state} in ${placeOf(loser)}. ${winner.target.zone} came first, so this one is being given back.`;

export const describeWinner = <M extends TpuModel>(winner: Attempt<M>): string =>
  `${isGranted(winner.phase) ? 'Granted' : 'Asked for'} in ${placeOf(winner)}. Nothing is left anywhere else.`;

/** Every place that failed, with Google's reason. */
export class HuntLog {
  private readonly entries: { line: string; cause: Diagnosis; state?: string }[] = [];

  /** `isHunt` is set when there is more than one place to ask. */
  constructor(public readonly isHunt: boolean) {}

  public add(place: Place, cause: Diagnosis, state?: string): string {
    const line = `${describePlace(place)}: ${cause.message}`;
    this.entries.push({ line, cause, state });
    return line;
  }

  public describe(name: string | undefined): string {
    if (!this.isHunt)
      return this.entries
        .map(({ cause, state }) => `${state ? `${name} is ${state}. ` : ''}${explain(cause)}`)
        .join('\n\n');
    const stops = this.entries.filter(({ cause }) => cause.next === 'stop');
    const remedies = new Set((stops.length > 0 ? stops : this.entries).map(({ cause }) => cause.remedy));
    return [this.entries.map(({ line }) => `- ${line}`).join('\n'), ...remedies].filter(Boolean).join('\n\n');
  }
}
