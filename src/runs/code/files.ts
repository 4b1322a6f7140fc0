/** Reads the files of a folder that belong in a run's archive. */
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { LIMITS } from '../../validation/limits';
import { CodeRefused } from './code-refused';
import { IgnoreRules } from './ignore-rules';

interface Found {
  readonly path: string;
  readonly size: number;
  readonly isExecutable: boolean;
}

const NAMED = 5;
const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const LEAVE_OUT = 'Name them in exclude or .gitignore, and keep data in a bucket.';

/** In a fixed order. Links are followed, since their targets may not be on the hosts. `outdir` is the app's own. */
export function filesIn(
  root: string,
  exclude: readonly string[],
  outdir: string,
): (Omit<Found, 'size'> & { readonly content: Buffer })[] {
  const found: Found[] = [];
  const walk = (folder: string, outer: IgnoreRules, parents: readonly string[]): void => {
    const [rules, real] = [outer.inside(folder), realpathSync(folder)];
    if (parents.includes(real))
      throw new CodeRefused(
        'UNREADABLE_FILE',
        `${folder} is a link to a folder that holds it. Name it in exclude.`,
      );
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (path === outdir || rules.leaveOut(path, entry.isDirectory())) continue;
      const stats = statSync(path);
      if (stats.isDirectory() && !rules.leaveOut(path, true)) walk(path, rules, [...parents, real]);
      if (!stats.isFile()) continue;
      const isExecutable = (stats.mode & 0o100) !== 0;
      found.push({ path: relative(root, path).split(sep).join('/'), size: stats.size, isExecutable });
      if (found.length > LIMITS.codeFiles.most) throw tooMany(found);
    }
  };
  walk(root, IgnoreRules.of(root, exclude), []);
  const bytes = found.reduce((sum, { size }) => sum + size, 0);
  if (bytes > LIMITS.codeBytes.most) throw tooLarge(found, bytes);
  return found
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, isExecutable }) => ({ path, isExecutable, content: readFileSync(join(root, path)) }));
}

function tooLarge(found: Found[], bytes: number): CodeRefused {
  const largest = found.sort((a, b) => b.size - a.size).slice(0, NAMED);
  const named = largest.map(({ path, size }) => `${path} (${megabytes(size)})`).join(', ');
  const cause = `It holds ${megabytes(bytes)}, and the limit is ${megabytes(LIMITS.codeBytes.most)}.`;
  return new CodeRefused('LIMIT_EXCEEDED', `${cause} The largest files are ${named}. ${LEAVE_OUT}`);
}

function tooMany(found: Found[]): CodeRefused {
  const counts = new Map<string, number>();
  for (const { path } of found) {
    const top = path.includes('/') ? path.replace(/\/.*/s, '/') : './';
    counts.set(top, (counts.get(top) ?? 0) + 1);
  }
  const [[fullest]] = [...counts].sort((a, b) => b[1] - a[1]);
  const cause = `It holds more than ${LIMITS.codeFiles.most} files, most of them in ${fullest}.`;
  return new CodeRefused('LIMIT_EXCEEDED', `${cause} ${LEAVE_OUT}`);
}
