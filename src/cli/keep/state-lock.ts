/**
 * The lock of a `gcs` backend. A keeper takes it itself, in Terraform's format, and runs Terraform without locking. So
 * the lock names its execution, covers its deletes too, and tells a deploy that meets it what to do.
 */
import { type GcsState, stateFolderName } from '../../contract/keeper';
import { parseObject } from '../../formats/objects';
import { ApiError } from '../../tpu-api/errors';
import type { StorageFolder, Stored } from '../../tpu-api/storage-folder';
import type { Google } from '../google/google';
import type { Log } from './log';

interface LockInfo {
  readonly Who?: string;
}

export interface Holder extends Omit<Stored<unknown>, 'value'> {
  readonly who: string;
  /** The path of the keeper's execution that holds it. Unset for anyone else. */
  readonly execution?: string;
}

export const stateFolderOf = (google: Google, { bucket, prefix }: GcsState): StorageFolder =>
  google.folderAt(`gs://${bucket}/${stateFolderName(prefix)}`.slice(0, -1));

export class StateLock {
  private readonly folder: StorageFolder;
  private readonly name: string;

  /** `job` is the path of the keeper's Cloud Run job. */
  constructor(
    private readonly google: Google,
    state: GcsState,
    private readonly job: string,
    private readonly log: Log,
  ) {
    this.folder = stateFolderOf(google, state);
    this.name = `${state.workspace}.tflock`;
  }

  /** A lock of the keeper's own whose execution has ended is freed first. No other ever is. */
  public async holder(): Promise<Holder | undefined> {
    const holder = await this.read();
    if (!holder?.execution || !(await this.hasEnded(holder.execution))) return holder;
    await this.folder.delete(this.name, holder.generation);
    this.log.write('unlocked', undefined, `${holder.execution} had ended without freeing the state's lock.`);
    return this.read();
  }

  /** Does the work while it holds the lock. Returns false, with nothing done, if another has it. */
  public async during(executionName: string, stackName: string, work: () => Promise<void>): Promise<boolean> {
    const execution = `${this.job}/executions/${executionName}`;
    const command = `cdktf-google-tpu keep ${stackName}`;
    const info = {
      Operation: 'TpuKeeper',
      Info: `The stack's TpuKeeper is at work. Do not force the lock. Run \`${command} --pause\`, which loses no place in a queue, try again, and then run \`${command} --resume\`.`,
      Who: execution,
      Created: new Date().toISOString(),
      Path: `${this.folder.url}/${this.name}`,
    };
    await this.folder.write(this.name, info, '0');
    // A write whose reply was lost is sent again and meets itself, so only reading tells whose the lock is.
    const holder = await this.read();
    if (holder?.execution !== execution) return false;
    try {
      await work();
      return true;
    } finally {
      await this.folder.delete(this.name, holder.generation);
    }
  }

  private async read(): Promise<Holder | undefined> {
    const stored = await this.folder.readText(this.name);
    if (!stored) return undefined;
    const who = String(parseObject<LockInfo>(stored.value)?.Who ?? 'someone');
    const isOwn = who.startsWith(this.job) && /^\/executions\/[\w-]+$/.test(who.slice(this.job.length));
    return { ...stored, who, execution: isOwn ? who : undefined };
  }

  private async hasEnded(execution: string): Promise<boolean> {
    const connection = this.google.connectionFor('run');
    if (!connection)
      throw new Error(
        "The TPU API's endpoint is not Google's, so Cloud Run is not asked. Set GOOGLE_CLOUD_RUN_V2_CUSTOM_ENDPOINT.",
      );
    try {
      const { completionTime } = await connection.call<{ name: string; completionTime?: string }>(
        { method: 'GET', url: `/${execution}` },
        { accepts: ({ name }) => name !== undefined },
      );
      return completionTime !== undefined;
    } catch (error) {
      // Deleting an execution, or its job, ends it.
      if (error instanceof ApiError && error.status.status === 'NOT_FOUND') return true;
      const cause = this.google.explain(error, 'run');
      throw new Error(
        `It is not known whether ${execution}, which holds the state's lock, still runs. ${cause}`,
        {
          cause: error,
        },
      );
    }
  }
}
