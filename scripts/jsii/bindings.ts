import { readFileSync, writeFileSync } from 'node:fs';
import { run, tool } from './workspace';

/** Writes a project for each language into the package's bindings/. */
export const generateBindings = (folder: string, ...languages: string[]): Promise<string> =>
  run(
    folder,
    tool('jsii-pacmak'),
    '--code-only',
    '--no-npmignore',
    '--rosetta-unknown-snippets=translate',
    '--outdir=bindings',
    '--targets',
    ...languages,
  );

/** Edits a file that jsii-pacmak wrote, at the one line that starts with `line`. */
function replaceStart(line: string, replacement: string, file: string): void {
  const parts = readFileSync(file, 'utf8').split(`\n${line}`);
  if (parts.length !== 2) throw new Error(`jsii-pacmak no longer writes one line "${line}" in ${file}.`);
  writeFileSync(file, parts.join(replacement));
}

export const insertBefore = (line: string, code: string, file: string): void =>
  replaceStart(line, `\n${code}\n${line}`, file);

export const removeLine = (line: string, file: string): void => replaceStart(line, '', file);
