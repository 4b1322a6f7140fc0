/** People search the troubleshooting page for the words that they see, so those must stay the real ones. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/support/root';
import { diagnose } from '../../src/tpu-api/errors';
import { textOf } from '../support/pages';

const TERRAFORMS_OWN = [
  'Failed to load plugin schemas',
  'Failed to query available provider packages',
  'Plugin did not respond',
];

/** What is quoted in the first column of the tables with this heading. */
const quotedUnder = (heading) =>
  textOf('docs/troubleshooting.md')
    .split('\n\n')
    .filter((paragraph) => paragraph.startsWith(`| ${heading}`))
    .flatMap((table) => [...table.matchAll(/^\| (`.*?) \|/gm)])
    .map(([, cell]) => cell.match(/`[^`]+`/g)!.map((each) => each.slice(1, -1)));

test('each message of ours that the page quotes is in the source', () => {
  const source = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(join(ROOT, 'src', path), 'utf8'))
    .join('\n');
  const quoted = quotedUnder('You see')
    .flat()
    .filter((message) => !TERRAFORMS_OWN.includes(message));
  expect(quoted.length).toBeGreaterThan(10);
  expect(quoted.flatMap((message) => message.split('…')).filter((part) => !source.includes(part))).toEqual(
    [],
  );
});

test("each of Google's errors that it quotes is one that the provider knows, and no two rows are the same one", () => {
  const causes = quotedUnder('Google says')
    .map((row) => [...new Set(row.map((message) => diagnose({ message }, '').cause))])
    .flat();
  expect(causes.length).toBeGreaterThan(5);
  expect(causes).toEqual([...new Set(causes)].filter((cause) => cause !== 'other'));
});
