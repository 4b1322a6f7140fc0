import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../../scripts/support/root';

/** Outside the sandbox, for npm, which needs its registry, and for git. */
export const outside = async (cwd, command, ...args) =>
  (
    await promisify(execFile)(command, args, {
      cwd,
      env: JSON.parse(process.env.OUTSIDE_ENV!),
      maxBuffer: 1e8,
    })
  ).stdout;

/** Packs the checkout into a folder, and returns what `npm pack` reports. A build that is current is not made again. */
export async function packInto(folder: string) {
  return JSON.parse(
    await outside(ROOT, 'npm', 'pack', '--json', '--silent', '--pack-destination', folder),
  )[0];
}

/** Makes a git repository of the checkout as it is. */
export async function commitCopy(repository: string) {
  const files = (await outside(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard')).split(
    '\n',
  );
  files
    .filter((file) => file && existsSync(join(ROOT, file)))
    .forEach((file) => cpSync(join(ROOT, file), join(repository, file)));
  await outside(repository, 'git', 'init', '--quiet');
  await outside(repository, 'git', 'add', '.');
  await outside(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '--message=test',
  );
}
