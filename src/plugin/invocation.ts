/** The plugin protocol says nothing of the command that runs, so this reads Terraform's command line and its folder. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { RESTORE_VARIABLE, type RestoreOrder } from '../contract/restore-order';
import { FileJournal } from '../tpu-api/journal';
import { backendOf, dataDirectory, namesOneRemoteState, stateIdentities } from '../tpu-api/state-identity';
import type { Invocation } from './life-cycle/environment';

/** A local state is written as each result comes. A remote one may be stored only when the apply ends. */
const LOCAL_WRITE_MS = 2000;

interface Flags {
  readonly isDestroy: boolean;
  readonly state?: string;
}

const words = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

/** `args` are those after the program's name. */
export function flagsOf(args: readonly string[], environment: NodeJS.ProcessEnv): Flags {
  const command = args.find((arg) => !arg.startsWith('-'));
  const all = [...words(environment.TF_CLI_ARGS), ...words(environment[`TF_CLI_ARGS_${command}`]), ...args];
  const last = (flag: string): number => all.findLastIndex((arg) => new RegExp(`^--?${flag}(=|$)`).test(arg));
  const valueAt = (index: number): string | undefined => /=(.*)/.exec(all[index])?.[1];
  const [destroy, state] = [last('destroy'), last('state')];
  return {
    isDestroy: command === 'destroy' || (destroy >= 0 && /^(1|t|true)$/i.test(valueAt(destroy) ?? 'true')),
    state: state < 0 ? undefined : (valueAt(state) ?? all[state + 1]),
  };
}

function parentArguments(): string[] {
  const file = `/proc/${process.ppid}/cmdline`;
  const line = existsSync(file)
    ? readFileSync(file, 'utf8').split('\0')
    : words(spawnSync('ps', ['-o', 'args=', '-p', `${process.ppid}`], { encoding: 'utf8' }).stdout ?? '');
  return line.slice(1);
}

export function readInvocation(): Invocation & { readonly journal: FileJournal } {
  const { env } = process;
  const order: RestoreOrder | undefined =
    env[RESTORE_VARIABLE] && JSON.parse(readFileSync(env[RESTORE_VARIABLE], 'utf8'));
  const folder = order ? order.folder : process.cwd();
  const { isDestroy, state } = order
    ? { isDestroy: false, state: undefined }
    : flagsOf(parentArguments(), env);
  // A note that outlives its hunt is safe only where no other state can be taken for this one.
  const storedWithinMs = namesOneRemoteState(backendOf(folder, env), env) ? undefined : LOCAL_WRITE_MS;
  return {
    stateIdentities: stateIdentities(folder, env, state),
    isDestroy,
    restores: order ? new Set(order.ids) : undefined,
    journal: new FileJournal(dataDirectory(folder, env), storedWithinMs),
  };
}
