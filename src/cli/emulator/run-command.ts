import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

/** Runs a user's command on this terminal, and gives its exit code as a shell would. */
export async function runCommand(
  [program, ...args]: string[],
  variables: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(program, args, {
    stdio: 'inherit',
    env: { ...process.env, ...variables },
    // There npx and cdktf are batch files.
    shell: process.platform === 'win32',
  });
  // The terminal sends Ctrl-C to the command too, which needs the emulator while it winds down. A second would abort Terraform.
  process.on('SIGINT', () => undefined);
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit').catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === 'ENOENT' ? 'is not on the PATH' : `could not be started (${code})`;
    throw new Error(`"${program}" ${cause}. After --, give a program and its arguments as separate words.`);
  });
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}
