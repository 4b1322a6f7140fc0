/** Runs Terraform or OpenTofu in a stack's folder. */
import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { uninterrupted } from '../run';
import { oneLine } from '../terminal';

/** Another run holds the state's lock. */
export class StateLocked extends Error {}

export interface Started {
  readonly child: ChildProcess;
  readonly succeeded: Promise<boolean>;
}

/** What Terraform said, as the error that it stands for. */
export function terraformError(command: string, said: string): Error {
  if (/Saved plan is stale/.test(said))
    return new StateLocked('Another run has changed the state meanwhile.');
  if (!/Error (acquiring|locking) the state|Error locking state/.test(said))
    return new Error(`${command} failed: ${oneLine(said)}`);
  // Nothing here can tell a dead run's lock from that of a hunt, which may last a day, so none is advised to be broken.
  const who = /\bWho: +(\S+)/.exec(said)?.[1];
  return new StateLocked(
    `The state is locked${who ? ` by ${who}` : ''}, so a deploy or a keep may be at work.`,
  );
}

export class Terraform {
  public readonly engine = process.env.TERRAFORM_BINARY_NAME?.trim() || 'terraform';

  constructor(
    private readonly folder: string,
    private readonly variables: NodeJS.ProcessEnv = {},
  ) {}

  /** The same engine in another folder, with more variables. */
  public in(folder: string, variables: NodeJS.ProcessEnv): Terraform {
    return new Terraform(folder, { ...this.variables, ...variables });
  }

  /**
   * It gets a process group of its own and at most one SIGINT, when `stop` aborts. A second one, such as a terminal
   * would add, makes it exit without writing its state.
   */
  public start(
    args: string[],
    stdio: StdioOptions,
    stop?: AbortSignal,
    variables?: NodeJS.ProcessEnv,
  ): Started {
    const env = { ...process.env, ...this.variables, ...variables };
    const child = spawn(this.engine, args, { cwd: this.folder, env, stdio, detached: true });
    const interrupt = (): void => void child.kill('SIGINT');
    if (stop?.aborted) interrupt();
    else stop?.addEventListener('abort', interrupt, { once: true });
    const succeeded = once(child, 'close')
      .then(
        ([status]) => status === 0,
        ({ message }: Error) => {
          throw new Error(
            `Could not run ${this.engine} (${message}). Put it on PATH, or set TERRAFORM_BINARY_NAME.`,
          );
        },
      )
      .finally(() => stop?.removeEventListener('abort', interrupt));
    return { child, succeeded };
  }

  /** With its output on the terminal. Returns whether it succeeded. */
  public show(args: string[], stop?: AbortSignal): Promise<boolean> {
    return this.start(args, ['ignore', 'inherit', 'inherit'], stop).succeeded;
  }

  /** What it prints. It throws if it fails. */
  public async read(command: string, ...args: string[]): Promise<string> {
    const { child, succeeded } = this.start(
      [...command.split(' '), '-no-color', ...args],
      ['ignore', 'pipe', 'pipe'],
    );
    const [isDone, stdout, stderr] = await Promise.all([succeeded, text(child.stdout!), text(child.stderr!)]);
    if (!isDone) throw terraformError(`${this.engine} ${command}`, stderr);
    return stdout;
  }

  /** Throws `StateLocked` while a deploy runs. No command only tests the lock, but this one takes it and changes nothing. */
  public async checkUnlocked(): Promise<void> {
    const flags = ['-allow-missing', '-lock=true', '-lock-timeout=0s'];
    // If this process ended now, the broken pipe would kill Terraform before it has freed the lock.
    await uninterrupted(() => this.read('untaint', ...flags, 'tpuapi_none.none'));
  }
}
