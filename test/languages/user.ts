/** What a user has and types, for the tests of both languages. */
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGES, ROOT } from '../../scripts/support/root';

/** Lays out a user's folder: a clone that has the built packages and one example. */
export function besideClone(folder, language) {
  const clone = join(folder, 'cdktf-google-tpu');
  const example = join(clone, 'examples', language);
  const isSource = (path) => !/(target|cdktf\.out|\.venv|\.tfstate)$/.test(path);
  cpSync(join(ROOT, 'examples', language), example, { recursive: true, filter: isSource });
  symlinkSync(PACKAGES, join(clone, 'packages'));
  return { example };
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

/** The commands that `init` says to run next. */
export const stepsIn = (printed) => printed.match(/(?<=^ {2})\S.*?(?= +# )/gm);
