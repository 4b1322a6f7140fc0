/** End-to-end tests run some of the manual's shell blocks. This holds all of them, and those that need Google too. */
import { spawnSync } from 'node:child_process';
import { parse } from 'yaml';
import { ROOT } from '../../scripts/support/root';
import { program } from '../../src/cli/program';
import { blocksOf } from '../e2e/support/manual';
import { PAGES, textOf } from '../support/pages';

const blocksIn = (language) => PAGES.flatMap((page) => blocksOf(page, language).map((body) => [page, body]));

// With no PATH, the shell could start nothing even if a line held more than words.
const bash = (...args) => spawnSync('/bin/bash', args, { encoding: 'utf8', env: { PATH: '' } });

/** The arguments of each use of the command, in a block or in a sentence. */
const USES = PAGES.flatMap((page) =>
  [
    ...blocksOf(page, 'sh').flatMap((body) => [
      ...body.replaceAll('\\\n', ' ').matchAll(/(?:^|npx |\.tgz |bin\/)cdktf-google-tpu ([^\n#&|>;']+)/gm),
    ]),
    ...textOf(page).matchAll(/`npx cdktf-google-tpu ([^`]+)`/g),
  ].map(([, words]) => [page, words.replace(/\s+/g, ' ').trim()]),
);

/** Parses as the command does, and runs nothing. */
function parseOnly(words: string): void {
  const root = program(ROOT, () => {
    throw new Error('Nothing is to be run.');
  });
  for (const command of [root, ...root.commands])
    command.exitOverride().configureOutput({ writeOut: () => undefined, writeErr: () => undefined });
  for (const command of root.commands) command.action(() => undefined);
  try {
    root.parse(bash('-fc', `printf '%s\\0' ${words}`).stdout.split('\0').slice(0, -1), { from: 'user' });
  } catch (error: any) {
    if (error.exitCode !== 0) throw error;
  }
}

test('no block escapes the tests under another name for its language', () => {
  const known = ['ts', 'python', 'java', 'json', 'sh', 'yaml', 'text', 'mermaid'];
  const used = PAGES.flatMap((page) => [...textOf(page).matchAll(/^```(\w*).*\n[^]*?^```$/gm)]);
  expect(used.map(([, language]) => language).filter((language) => !known.includes(language))).toEqual([]);
});

test('every shell block is valid bash', () => {
  const blocks = blocksIn('sh');
  expect(blocks.length).toBeGreaterThan(10);
  expect(blocks.filter(([, body]) => bash('-nc', body).status !== 0)).toEqual([]);
});

test.each(USES)('%s: the command takes `%s`', (_, words) => expect(() => parseOnly(words)).not.toThrow());

test.each(['ls --projet my-project', 'lss', 'ls --zone us-east5', 'stop'])('it would refuse `%s`', (words) =>
  expect(() => parseOnly(words)).toThrow(),
);

test.each(blocksIn('yaml'))("%s: a workflow's steps are valid bash", (_, body) => {
  const steps = Object.values<any>(parse(body).jobs).flatMap((job) => job.steps.filter(({ run }) => run));
  expect(new Set(steps.map(({ run }) => bash('-nc', run).status))).toEqual(new Set([0]));
});
