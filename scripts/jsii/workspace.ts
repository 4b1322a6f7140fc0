/** A scratch folder in which jsii's tools see the library beside its peers. */
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../support/root';
import { writeProviderSubset } from './provider-subset';

export const GOOGLE = '@cdktf/provider-google';

export interface Workspace {
  /** The library's package, whose node_modules holds the peers that jsii knows of. */
  readonly library: string;
  readonly scratch: string;
}

export async function inWorkspace<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), 'cdktf-google-tpu-jsii-'));
  const library = join(scratch, 'library');
  try {
    symlinkSync(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
    for (const peer of ['cdktf', 'constructs'])
      cpSync(join(ROOT, 'node_modules', peer), join(library, 'node_modules', peer), { recursive: true });
    writeProviderSubset(join(library, 'node_modules', GOOGLE));
    return await work({ library, scratch });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The optimizing compiler costs a short run more than it saves. */
export const SHORT_LIVED_JVM = { JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' };

/** Shows what the command printed only if it fails. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const env = {
    ...SHORT_LIVED_JVM,
    ...process.env,
    JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20',
    npm_config_ignore_scripts: 'true',
  };
  try {
    return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 1e8 })).stdout;
  } catch (cause) {
    const { code, message, stdout } = cause as NodeJS.ErrnoException & { stdout: string };
    throw new Error(code === 'ENOENT' ? `Put ${command} on the PATH.` : `${message}\n${stdout}`, { cause });
  }
}

export const tool = (name: string): string => join(ROOT, 'node_modules/.bin', name);

export const readJson = (path: string): ReturnType<typeof JSON.parse> =>
  JSON.parse(readFileSync(path, 'utf8'));

export function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(value, undefined, 2)}\n`);
}
