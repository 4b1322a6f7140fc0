import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/support/root';

/** The bodies of a page's code blocks in one language, in order. */
export function blocksOf(page, language) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, body]) => body);
}

/** Runs a shell block. Each background job gets a process group, so that all of it ends with the block. */
export async function runBlock(sandbox, body, options) {
  const script = `set -em; trap 'for job in $(jobs -p); do kill -- -$job; done' EXIT\n${body}`;
  return (await sandbox.run('bash', ['-c', script], options)).output;
}

const [typescript, python] = blocksOf('README.md', 'sh').map((block) => block.trim().split('\n'));

/** The README's commands from an empty folder. The last is the rehearsal. */
export const README_START = { typescript, python };
