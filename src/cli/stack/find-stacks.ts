/** Finds synthesized stacks as cdktf does: below the output folder that cdktf.json names. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIGURATION_FILE } from '../../contract/stack-folder';
import { didYouMean } from '../../formats/suggestions';
import { UsageError } from '../run';
import { Stack } from './stack';

export const isStack = (folder: string): boolean => existsSync(join(folder, CONFIGURATION_FILE));

/** What cdktf.json says here, or nothing without one. */
export function projectSettings(): { app?: string; output?: string; context?: object } {
  try {
    return existsSync('cdktf.json') ? JSON.parse(readFileSync('cdktf.json', 'utf8').trim()) : {};
  } catch (error) {
    throw new Error(`cdktf.json cannot be read: ${(error as Error).message}`, { cause: error });
  }
}

const stacksFolder = (outdir?: string): string =>
  join(outdir || process.env.CDKTF_OUTDIR || projectSettings().output || 'cdktf.out', 'stacks');

const namesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => isStack(join(folder, name))) : [];

function allStacks(variables?: NodeJS.ProcessEnv, outdir?: string): Stack[] {
  const parent = stacksFolder(outdir);
  const folders = isStack('.') ? ['.'] : namesIn(parent).map((name) => join(parent, name));
  return folders.map((folder) => new Stack(folder, variables));
}

/** The stacks here that have a `TpuApiProvider`. */
export const stacksHere = (variables?: NodeJS.ProcessEnv): Stack[] =>
  allStacks(variables).filter(({ providers }) => providers.length > 0);

/** The stack that is named, or else every one here, whatever it has. `outdir` stands for the project's output folder. */
export const stacksMeant = (name: string | undefined, outdir?: string): Stack[] =>
  name === undefined ? allStacks({}, outdir) : [anyStackNamed(name, {}, outdir)];

/** A stack that was synthesized aside, with what the project's own folder of it knows of its state. */
export function inOwnFolder(stack: Stack): Stack {
  const own = join(stacksFolder(), stack.name);
  return existsSync(own) ? new Stack(own, {}, stack.folder) : stack;
}

export const NO_STACK_HERE =
  "Run it in the project's folder after `cdktf synth`, or name the folder that holds the stack's cdk.tf.json.";

/** `typed` is a stack's name or its folder. */
function anyStackNamed(typed: string, variables?: NodeJS.ProcessEnv, outdir?: string): Stack {
  const parent = stacksFolder(outdir);
  const folder = [join(parent, typed.trim()), typed, typed.trim()].find(isStack);
  if (!folder) {
    const names = namesIn(parent);
    const remedy = names.length > 0 ? didYouMean(typed.trim(), names) : NO_STACK_HERE;
    throw new UsageError(`There is no synthesized stack ${JSON.stringify(typed)}. ${remedy}`);
  }
  return new Stack(folder, variables);
}

export function stackNamed(typed: string, variables?: NodeJS.ProcessEnv): Stack {
  const stack = anyStackNamed(typed, variables);
  if (stack.providers.length > 0) return stack;
  throw new UsageError(`Stack ${stack.name} has no TpuApiProvider. Name a stack that has one.`);
}

/** The stack that is named, or else every one here. It throws if that is none. */
export function stacksFor(name: string | undefined, variables?: NodeJS.ProcessEnv): Stack[] {
  const stacks = name === undefined ? stacksHere(variables) : [stackNamed(name, variables)];
  if (stacks.length > 0) return stacks;
  throw new UsageError(`No synthesized stack here has a TpuApiProvider. ${NO_STACK_HERE}`);
}
