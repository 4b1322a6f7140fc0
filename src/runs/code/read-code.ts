/** The `code`, `exclude` and `requirements` of a run, as one archive. */
import { readFileSync, statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { jaxTooNewFor, PYTHON_FOR_CURRENT_JAX } from '../../surroundings/startup/pip-arguments';
import { isKnown } from '../../terraform/tokens';
import { LIMITS } from '../../validation/limits';
import type { Problems } from '../../validation/problems';
import { refuseOverLimit } from '../../validation/readers';
import type { TpuRunProps } from '../run-props';
import type * as Archive from './archive';

export interface Code {
  readonly hash: string;
  /** The file's path in the archive. */
  readonly requirements?: string;
  readonly requirementsHash?: string;
  zip(): Buffer;
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- most stacks have no run
const archive = (): typeof Archive => require('./archive');

export function readCode(props: TpuRunProps, outdir: string, problems: Problems): Code | undefined {
  const root = props.code === undefined ? undefined : resolve(props.code);
  const own = root === undefined ? [] : filesOf(root, props, outdir, problems.at('code'));
  if (!own || (root === undefined && props.requirements === undefined)) return undefined;
  const requirements = readRequirements(root, props, problems);
  const files = requirements ? [...own.filter(({ path }) => path !== requirements.path), requirements] : own;
  return {
    hash: archive().contentHash(files),
    requirements: requirements?.path,
    requirementsHash: requirements && archive().contentHash([requirements]),
    zip: () => archive().zipOf(files),
  };
}

function filesOf(
  root: string,
  { code, exclude = [] }: TpuRunProps,
  outdir: string,
  problems: Problems,
): Archive.CodeFile[] | undefined {
  const refuse = (remedy: string): undefined => problems.refuse('UNREADABLE_FILE', code, remedy);
  try {
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats) return refuse(`There is no such folder. The path is relative to ${process.cwd()}.`);
    if (!stats.isDirectory()) return refuse('That is a file. Name the folder that holds it.');
    const files = archive().filesIn(root, exclude, resolve(outdir));
    return files.length > 0
      ? files
      : refuse('It is empty, or exclude and .gitignore leave out every file of it.');
  } catch (error) {
    if (error instanceof archive().CodeRefused) return problems.refuse(error.code, code, error.message);
    return refuse(`${(error as Error).message}. Repair that file or link, or name it in exclude.`);
  }
}

/** The file as a clean one would be, so that another editor's way of saving it restarts nothing. */
function readRequirements(
  root: string | undefined,
  { requirements: typed, python }: TpuRunProps,
  all: Problems,
): Archive.CodeFile | undefined {
  if (typed === undefined) return undefined;
  const problems = all.at('requirements');
  const places = [...new Set([root ?? process.cwd(), process.cwd()])];
  try {
    const file = places.map((folder) => resolve(folder, typed)).find(isFile);
    if (!file)
      return problems.refuse('UNREADABLE_FILE', typed, `There is no such file in ${places.join(' or ')}.`);
    const { size } = statSync(file);
    if (size > LIMITS.text.most) return refuseOverLimit(typed, size, LIMITS.text.most, 'bytes', problems);
    const text = decoded(readFileSync(file)).replace(/\r\n?/g, '\n');
    checkJax(text, python, all.at('python'));
    const inside = root === undefined ? '..' : relative(root, file);
    const isOutside = inside.split(sep)[0] === '..' || isAbsolute(inside);
    const included =
      isOutside && /^\s*(-[rc]|--requirement|--constraint)[\s=]*(?!https?:)[^\s=].*/m.exec(text)?.[0];
    if (included) {
      const remedy = `It is outside code, so the hosts lack the file of "${included.trim()}". Move both into code.`;
      return problems.refuse('FILE_NOT_ON_HOST', typed, remedy);
    }
    const path = isOutside ? `.tpu-run/${basename(file)}` : inside.split(sep).join('/');
    return { path: path.normalize('NFC'), content: Buffer.from(text) };
  } catch (error) {
    return problems.refuse(
      'UNREADABLE_FILE',
      typed,
      `${(error as Error).message}. Check that you can read it.`,
    );
  }
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** PowerShell saves `pip freeze >` as UTF-16, and pip goes by the mark at its start. */
const decoded = (bytes: Buffer): string =>
  new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]).decode(bytes);

function checkJax(text: string, python: string | undefined, problems: Problems): void {
  const lines = text.split('\n').map((line) => line.replace(/#.*/, '').trim());
  const unconditional = lines.filter((line) => !line.includes(';'));
  const jax = isKnown(python) ? jaxTooNewFor(python, unconditional) : undefined;
  const remedy = `Set it to '${PYTHON_FOR_CURRENT_JAX}'.`;
  if (jax?.isUnmet)
    problems.refuse('CONFLICTING_PROPS', python, `${jax.requirement} needs a newer one. ${remedy}`);
  else if (jax) problems.warn('OLD_PYTHON', python, `There is only an old JAX for it. ${remedy}`);
}
