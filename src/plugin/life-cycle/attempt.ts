import { type AttemptRecord, mayYetAppear } from '../../contract/attempt-record';
import { GONE, type TpuModel } from '../../contract/state';
import { pick } from '../../formats/objects';
import { type ApiError, diagnose, type Diagnosis } from '../../tpu-api/errors';
import { parseOwnerLabel } from '../../tpu-api/owner-label';
import { pathOf, type ResourceName } from '../../tpu-api/resource-name';
import { isGranted, type Phase, type TpuStatus } from '../../tpu-api/status';
import { grantedHardware, hardwareOf } from '../resources/hardware';
import { phaseInState, type Remote } from '../resources/resource-type';
import type { Action } from './action';
import { labelOn, looksOwn, requestIdOf } from './ownership';

/** A read can lag behind a create, so a TPU that should exist is read again after each of these before it counts as gone. */
const REREAD_PAUSES_MS = [250, 500];
const YOUNG_MS = 120_000;

interface LookOptions {
  /** Reads the resource. */
  readonly get?: (target: ResourceName) => Promise<Remote | undefined>;
  /** Saves that call while the create's operation runs. */
  readonly skipsWhileCreating?: boolean;
  /** Also learns `grantTime`, which takes a call for a request. */
  readonly timesGrant?: boolean;
}

/** One TPU in one zone, as opposed to any other of its name. It exists, or a create was sent that may yet make it. */
export class Attempt<M extends TpuModel> {
  /** The entry's own TPU, or for a create that is not finished everything that may exist for it. */
  public static recordedIn<M extends TpuModel>(action: Action<M>, entry: M): Attempt<M>[] {
    const { zone, createTime, capacityType = action.type.capacityType(entry), grantedOption: option } = entry;
    const own = entry.state === GONE ? [] : [{ zone, createTime, capacityType, option }];
    const attempts = (entry.attempts ?? own).map((record) => Attempt.ofEntry(action, entry, record));
    const phase = phaseInState(action.type, entry);
    const running = phase === 'running' && attempts.find(({ record }) => record.createTime === createTime);
    if (running) running.stored = { state: entry.state!, phase, reason: '' };
    for (const attempt of running ? attempts : []) attempt.isOutrun = attempt !== running;
    return attempts;
  }

  /** Those, and what a deploy that was killed while it went on with the entry added to them. */
  public static knownTo<M extends TpuModel>(action: Action<M>, entry: M, huntId: string): Attempt<M>[] {
    const recorded = Attempt.recordedIn(action, entry);
    const isRecorded = ({ label, createTime }: AttemptRecord): boolean =>
      recorded.some(
        ({ record }) => record.label === label || (createTime && record.createTime === createTime),
      );
    const noted = action.session.leftovers.ofEntry(huntId).filter((record) => !isRecorded(record));
    return [...recorded, ...noted.map((record) => Attempt.ofEntry(action, entry, record))];
  }

  /** The entry itself, and a record of an earlier release, stand for the hardware that the entry has. */
  private static ofEntry<M extends TpuModel>(action: Action<M>, entry: M, record: AttemptRecord): Attempt<M> {
    const hardware = record.hardware ?? grantedHardware(action.type, entry);
    return new Attempt(action.fork(), { ...record, hardware });
  }

  /** For a TPU that a read came upon. */
  public static of<M extends TpuModel>(action: Action<M>, zone: string, found: Remote): Attempt<M> {
    const attempt = new Attempt(action.fork(), { zone, createTime: found.createTime });
    attempt.note({ label: labelOn(action, found) || undefined, capacityType: attempt.capacityTypeOf(found) });
    attempt.see(found);
    return attempt;
  }

  public readonly target: ResourceName;
  /** What Google showed at the last look, if that was this TPU. */
  public remote?: Remote;
  /** What Google showed at the last look, if that was another TPU of the same name. */
  public otherOfSameName?: Remote;
  /** Why its create failed. */
  public failure?: Diagnosis;
  /** Why Google last refused to delete it, and in which state. */
  public refusal?: { readonly error: ApiError; readonly state: string };
  /** Google has carried out a delete of it, or is doing so. */
  public isDeleted = false;
  public hasLooked = false;
  /** When Google created its first node. */
  public grantTime?: string;
  /** Another attempt of its hunt ran while this one did not. */
  public isOutrun = false;
  /** What the state says of it, if that is that it runs. */
  private stored?: TpuStatus;
  /** It was looked for while an unanswered create could still arrive, so it cannot have come and gone unseen. */
  private wasWatched = false;
  /** It was in doubt when it was last looked for. */
  private mayStillAppear = false;

  constructor(
    public readonly action: Action<M>,
    public record: AttemptRecord,
  ) {
    this.target = action.nameIn(record.zone);
  }

  public get path(): string {
    return pathOf(this.target, this.action.type.collection);
  }

  public get status(): TpuStatus {
    if (this.remote) return this.action.type.status(this.remote);
    if (this.isGone) return { state: GONE, phase: 'ended', reason: 'It no longer exists.' };
    return (!this.hasLooked && this.stored) || { state: 'CREATING', phase: 'creating', reason: '' };
  }

  public get phase(): Phase {
    return this.status.phase;
  }

  /** No read has shown it, and one still may. */
  public get isInDoubt(): boolean {
    return mayYetAppear(this.record, this.action.now);
  }

  /** It is in doubt because Google never answered its create. */
  public get isUnanswered(): boolean {
    return this.isInDoubt && !this.record.acceptedAt && !this.record.operation;
  }

  /** True only once it is known that it does not exist and never will. */
  public get isGone(): boolean {
    return this.hasLooked && !this.remote && !this.record.operation && !this.mayStillAppear;
  }

  /** It has failed or is being withdrawn, and so is only there to be deleted. */
  public get isGivenUp(): boolean {
    return this.record.capacityType === undefined;
  }

  /** It is over, its startup script may have run, and the code says that no other TPU is to follow it. */
  public get hasDoneItsJob(): boolean {
    const { runOnce = false, replaceWhenEnded } = this.action.values;
    const { createTime, acceptedAt, operation } = this.record;
    if (this.isGivenUp || operation) return false;
    if (this.isGone) return runOnce && Boolean(createTime ?? acceptedAt ?? !this.wasWatched);
    const { phase, state } = this.status;
    if (phase === 'deleting') return runOnce;
    return (runOnce || replaceWhenEnded === false) && phase === 'ended' && state !== 'FAILED';
  }

  /** The state and the journal may both have a TPU, each by another mark, and only a look shows that it is one. */
  public isSameAs(other: Attempt<M>): boolean {
    const { createTime } = this.record;
    return createTime !== undefined && createTime === other.record.createTime && this.path === other.path;
  }

  /** Throws what Google refused with. The attempt may exist nonetheless, if an earlier try went unanswered. */
  public async send(values: M): Promise<void> {
    const { type, api, defaults } = this.action;
    const owner = this.record.label!;
    const onUncertainFailure = (): void => {
      this.note({ doubtfulSince: this.nowText });
      this.mayStillAppear = true;
    };
    // Until a try is accepted or goes unanswered, nothing exists.
    [this.hasLooked, this.wasWatched] = [true, true];
    const safeguards = pick(values, ['deletionProtection', 'expiresAfter']);
    const labels = { defaults: defaults.labels, owner, safeguards };
    const { name } = await type.create(api, values, labels, {
      requestId: requestIdOf(owner),
      onUncertainFailure,
    });
    this.note({ operation: name, acceptedAt: this.nowText });
  }

  public async look({ get = this.get, skipsWhileCreating, timesGrant }: LookOptions = {}): Promise<void> {
    // The operation and the clock are read first. Only if both were over by then can a missing TPU no longer appear.
    const operation = this.record.operation
      ? await this.action.api.operation(this.record.operation)
      : undefined;
    if (operation && !this.record.createTime && !operation.done) this.note({ acceptedAt: this.nowText });
    if (operation && !operation.done && skipsWhileCreating) return;
    // A node whose create fails leaves nothing, but a request stays as FAILED.
    if (operation?.error && this.action.type.collection === 'nodes') this.note({ acceptedAt: undefined });
    const wasInDoubt = this.isInDoubt;
    const found =
      (await get(this.target)) ?? (wasInDoubt || operation?.error ? undefined : await this.reread());
    if (timesGrant && found && this.matches(found)) this.grantTime ??= await this.grantTimeOf(found);
    if (operation?.error) this.fail(diagnose(operation.error, this.path));
    if (operation?.done) this.note({ operation: undefined });
    this.see(found);
    this.mayStillAppear = wasInDoubt && !this.remote;
    this.wasWatched ||= wasInDoubt;
  }

  public see(found: Remote | undefined): void {
    const isThis = found !== undefined && this.matches(found);
    [this.remote, this.otherOfSameName] = isThis ? [found, undefined] : [undefined, found];
    this.hasLooked = true;
    if (!isThis) return;
    this.mayStillAppear = false;
    this.note({ createTime: found.createTime, doubtfulSince: undefined, acceptedAt: undefined });
    const { type } = this.action;
    if (!this.record.hardware) this.note({ hardware: hardwareOf(type, type.observe(found) as M) });
    this.isDeleted = this.phase === 'deleting';
    // Whatever was meant for it, a grant is a grant.
    if (this.isGivenUp && isGranted(this.phase)) this.note({ capacityType: this.capacityTypeOf(found) });
  }

  public fail(cause: Diagnosis): void {
    this.failure = cause;
    this.giveUp();
  }

  public giveUp(): void {
    this.note({ capacityType: undefined });
  }

  public note(change: AttemptRecord): void {
    this.record = { ...this.record, ...change };
  }

  private readonly get = (target: ResourceName): Promise<Remote | undefined> =>
    this.action.api.get(this.action.type.collection, target);

  private get nowText(): string {
    return new Date(this.action.now).toISOString();
  }

  private capacityTypeOf(found: Remote): string {
    const { type } = this.action;
    return type.capacityType(type.observe(found) as M);
  }

  private async grantTimeOf(found: Remote): Promise<string | undefined> {
    const { type, api, values } = this.action;
    if (!isGranted(type.status(found).phase)) return undefined;
    if (type.collection === 'nodes') return found.createTime;
    return (await api.get('nodes', { ...this.target, name: type.nodeIds(values)[0] }))?.createTime;
  }

  private async reread(): Promise<Remote | undefined> {
    const { createTime, acceptedAt, operation } = this.record;
    if (this.isDeleted || this.isGone || !(createTime ?? acceptedAt ?? operation)) return undefined;
    const isYoung = this.action.now - Date.parse(createTime ?? '') < YOUNG_MS;
    for (const pause of REREAD_PAUSES_MS) {
      if (isYoung) await this.action.deadline.pause(pause);
      const found = await this.get(this.target);
      if (found) return found;
    }
    return undefined;
  }

  private matches(found: Remote): boolean {
    const { createTime, label } = this.record;
    if (createTime) return createTime === found.createTime;
    const foundLabel = labelOn(this.action, found);
    if (label) return label === foundLabel;
    // The first release recorded neither for an interrupted create, and its labels have no nonce.
    const { request, nonce } = parseOwnerLabel(foundLabel);
    if (!request || nonce) return false;
    if (looksOwn(this.action, found)) return true;
    throw new Error(
      `${this.path} may be what this entry's interrupted create made, but it was made from another folder or machine. Deploy once from there, or remove the entry with \`terraform state rm\` and import the TPU.`,
    );
  }
}
