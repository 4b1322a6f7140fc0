/** `npm run release -- VERSION`: sets the version, records the API, builds the packages, and commits and tags. It publishes nothing. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './jsii/workspace';
import { PACKAGES, ROOT } from './support/root';

const npm = (...args: string[]): Promise<string> => run(ROOT, 'npm', ...args);
const git = (...args: string[]): Promise<string> => run(ROOT, 'git', ...args);

async function whyNot(version: string): Promise<string | undefined> {
  if (!/^\d+\.\d+\.\d+$/.test(version)) return 'Name the version, as in: npm run release -- 1.2.0';
  if (existsSync(join(ROOT, 'test/fixtures/released', version)))
    return `${version} is released. Name a later version.`;
  if (!readFileSync(join(ROOT, 'CHANGELOG.md'), 'utf8').split(/\r?\n/).includes(`## ${version}`))
    return `CHANGELOG.md has no heading "## ${version}". Say there what it gives users, and commit that.`;
  return (await git('status', '--porcelain')) ? 'The checkout has changes. Commit them first.' : undefined;
}

function writeChecksums(): void {
  const files = readdirSync(PACKAGES, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.(tgz|whl|jar)$/.test(file),
  );
  const sumOf = (file: string): string =>
    createHash('sha256')
      .update(readFileSync(join(PACKAGES, file)))
      .digest('hex');
  writeFileSync(join(PACKAGES, 'SHA256SUMS'), files.map((file) => `${sumOf(file)}  ${file}\n`).join(''));
}

async function release(version = ''): Promise<void> {
  const obstacle = await whyNot(version);
  if (obstacle) throw new Error(obstacle);
  await npm('run', 'check:api');
  await npm('version', version, '--no-git-tag-version', '--allow-same-version');
  await npm('run', 'generate');
  console.log(await npm('run', '--silent', 'package'));
  writeChecksums();
  await npm('run', 'check:api', '--', '--record', version);
  await git('add', '--all');
  await git('commit', '--message', `Release ${version}`);
  await git('tag', '--annotate', `v${version}`, '--message', version);
  console.log(`Tagged v${version}. Push it, and hand out packages/.`);
}

release(process.argv[2]).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
