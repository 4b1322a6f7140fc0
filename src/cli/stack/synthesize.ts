/** Synthesizes the project's app aside, for the commands that judge the code as it is now. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Option } from 'commander';
import { isStack, projectSettings } from './find-stacks';

export interface SynthFlags {
  readonly stack?: string;
  readonly skipSynth?: boolean;
}

export const skipSynthOption = (): Option =>
  new Option('--skip-synth', 'take the last `cdktf synth` in place of the code');

/**
 * Gives `work` the output folder of a fresh synth, or nothing where there is no app or a stack's folder is named. The
 * project's own output stays as it is, since `keep` reads it.
 */
export async function withFreshSynth<T>(
  { stack, skipSynth }: SynthFlags,
  work: (outdir?: string) => Promise<T>,
): Promise<T> {
  const { app, context } = projectSettings();
  if (skipSynth || !app || (stack !== undefined && isStack(stack))) return work();
  const outdir = mkdtempSync(join(tmpdir(), 'tpu-synth-'));
  try {
    const env = { CDKTF_CONTEXT_JSON: JSON.stringify(context ?? {}), ...process.env, CDKTF_OUTDIR: outdir };
    const child = spawn(app, { shell: true, env, stdio: ['ignore', 'ignore', 'pipe'] });
    const [said, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    if (status !== 0) throw new Error(`\`${app}\` failed.\n${said.trimEnd()}`);
    return await work(outdir);
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}
