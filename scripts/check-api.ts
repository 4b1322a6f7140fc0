/** Fails if the API would break a program written against a release. With `--record NAME`, makes this tree one. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { apiReport } from './generators/api';
import { compile } from './jsii/assembly';
import { inWorkspace, run, tool, type Workspace } from './jsii/workspace';
import { linesGone } from './support/api-report';
import { ROOT } from './support/root';

const FIXTURES = join(ROOT, 'test/fixtures/released');
const ASSEMBLY = 'assembly.json';
const REPORT = 'api-report.txt';
const NOT_COMPARED = ['docs', 'locationInModule', 'symbolId', 'readme', 'dependencyClosure'];

async function checkApi(workspace: Workspace): Promise<void> {
  const { record } = parseArgs({ options: { record: { type: 'string' } } }).values;
  const assembly = await compile(workspace);
  if (record) {
    const compared = (key: string, value: unknown): unknown =>
      NOT_COMPARED.includes(key) ? undefined : value;
    mkdirSync(join(FIXTURES, record), { recursive: true });
    writeFileSync(join(FIXTURES, record, REPORT), apiReport(), { flag: 'wx' });
    return writeFileSync(join(FIXTURES, record, ASSEMBLY), `${JSON.stringify(assembly, compared)}\n`, {
      flag: 'wx',
    });
  }
  // The first release's files are in the folder itself, and each later one has a folder in it.
  const releases = ['.', ...readdirSync(FIXTURES)]
    .map((name) => join(FIXTURES, name))
    .filter((folder) => existsSync(join(folder, ASSEMBLY)));
  for (const folder of releases) await compareWith(folder, workspace);
  console.log(`The API is compatible with all ${releases.length} releases.`);
}

async function compareWith(folder: string, { library }: Workspace): Promise<void> {
  const accepted = [join(folder, 'accepted-changes.txt')].filter(existsSync);
  const read = (file: string): string => readFileSync(file, 'utf8');
  const gone = linesGone(read(join(folder, REPORT)), apiReport(), accepted.map(read).join());
  if (gone.length > 0)
    throw new Error(
      `${relative(ROOT, folder)} was released with these, so programs may use them. Put them back:\n  ${gone.join('\n  ')}`,
    );

  // Below the library, it finds the same peers.
  const released = join(library, 'released');
  cpSync(join(folder, ASSEMBLY), join(released, '.jsii'));
  cpSync(join(library, 'package.json'), join(released, 'package.json'));
  const ignores = accepted.map((file) => `--ignore-file=${file}`);
  await run(library, tool('jsii-diff'), '--error-on=all', '--keys', ...ignores, released, '.');
}

inWorkspace(checkApi).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
