/** What a user has and types, for the tests of both languages. */
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGES, ROOT } from '../../scripts/support/root';

/** Lays out a user's folder: a clone that has the built packages and one example, and an empty project beside it. */
export function besideClone(folder, language) {
  const clone = join(folder, 'cdktf-google-tpu');
  const example = join(clone, 'examples', language);
  const isSource = (path) => !/(target|cdktf\.out|\.venv|\.tfstate)$/.test(path);
  cpSync(join(ROOT, 'examples', language), example, { recursive: true, filter: isSource });
  symlinkSync(PACKAGES, join(clone, 'packages'));
  mkdirSync(join(folder, 'project'));
  return { example, project: join(folder, 'project') };
}

export const CDKTF = join(ROOT, 'node_modules/.bin/cdktf');

/** The one block of the manual's page that is in this language and has these words. */
export function manualBlock(language, words) {
  const page = readFileSync(join(ROOT, 'docs/python-and-java.md'), 'utf8');
  const blocks = page.match(new RegExp(`(?<=^\`\`\`${language}\n)[^]*?(?=^\`\`\`)`, 'gm'))!;
  const found = blocks.filter((block) => block.includes(words));
  expect(found).toHaveLength(1);
  return found[0];
}

/** Runs the manual's `init` in the checkout, and returns the new project and the commands that it says to run next. */
export async function initProject(sandbox, language) {
  const cwd = join(sandbox.folder(), 'research');
  const command = manualBlock('sh', ' init ').replace('../research', cwd).replace('python', language);
  const { stdout } = await sandbox.run('bash', ['-ec', command], { cwd: ROOT });
  return { cwd, steps: stdout.match(/(?<=^ {2})\S.*?(?= +# )/gm) };
}
