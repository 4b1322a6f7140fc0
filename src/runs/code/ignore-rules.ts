/** Which files of a folder are left out, by git's rules. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { CodeRefused } from './code-refused';

// Secrets, and what a synth or a deploy writes: it would make each deploy a new run. Changing the list restarts users' jobs.
const BY_DEFAULT = [
  '.git',
  '.env',
  '.env.*',
  '*.tfstate',
  '*.tfstate.*',
  '.terraform',
  'terraform.d',
  'cdktf.out',
  'node_modules',
  '.venv',
  '__pycache__',
  '.DS_Store',
];

interface Rules {
  /** The folder that their paths start at. */
  readonly folder: string;
  readonly patterns: Ignore;
}

// A Mac may spell a name in one Unicode form, and its editor in another.
const patternsOf = (text: string): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(text.normalize('NFC'));

const nameIn = ({ folder }: Rules, path: string): string =>
  relative(folder, path).split(sep).join('/').normalize('NFC');

function verdictOf(rules: Rules, path: string, isFolder: boolean): boolean | undefined {
  const { ignored, unignored } = rules.patterns.test(nameIn(rules, path) + (isFolder ? '/' : ''));
  return ignored || (unignored ? false : undefined);
}

/** The rules for what is in a folder that is taken, although they may leave the folder itself out. */
function within(rules: Rules, folder: string): Rules {
  if (folder === rules.folder || !verdictOf(rules, folder, true)) return rules;
  const steps = nameIn(rules, folder)
    .replace(/[\\*?[]/g, '\\$&')
    .split('/');
  const takenBack = steps.map((_, index) => `!/${steps.slice(0, index + 1).join('/')}/`);
  return { ...rules, patterns: patternsOf('').add(rules.patterns).add(takenBack) };
}

export class IgnoreRules {
  public static of(root: string, exclude: readonly string[]): IgnoreRules {
    const own = [exclude, BY_DEFAULT].map((lines) => ({
      folder: root,
      patterns: patternsOf(lines.join('\n')),
    }));
    // The user has named the folder, so a file that ignores whatever is in it is not about the run.
    const above = foldersAbove(root)
      .flatMap(gitignoreIn)
      .map((rules) => within(rules, root))
      .filter((rules) => !verdictOf(rules, join(root, 'any-file'), false));
    return new IgnoreRules(own, above);
  }

  private constructor(
    private readonly own: readonly Rules[],
    /** The nearest first. */
    private readonly gitignores: readonly Rules[],
  ) {}

  public inside(folder: string): IgnoreRules {
    const nearest = gitignoreIn(folder);
    const entered = (all: readonly Rules[]): Rules[] => all.map((rules) => within(rules, folder));
    return new IgnoreRules(entered(this.own), [...nearest, ...entered(this.gitignores)]);
  }

  public leaveOut(path: string, isFolder: boolean): boolean {
    for (const rules of [...this.own, ...this.gitignores]) {
      const verdict = verdictOf(rules, path, isFolder);
      if (verdict !== undefined) return verdict;
    }
    return false;
  }
}

function gitignoreIn(folder: string): Rules[] {
  const path = join(folder, '.gitignore');
  if (!existsSync(path)) return [];
  const text = new TextDecoder().decode(readFileSync(path));
  if (text.includes('\0'))
    throw new CodeRefused(
      'UNREADABLE_FILE',
      `${path} is in UTF-16, which git cannot read either. Save it as UTF-8.`,
    );
  // Between line feeds a carriage return is part of a pattern, as in the one for a Mac's folder icons.
  return [{ folder, patterns: patternsOf(text.includes('\n') ? text : text.replaceAll('\r', '\n')) }];
}

/** Up to the repository's root or, outside one, to the project's folder. The nearest comes first. */
function foldersAbove(root: string): string[] {
  const line = [root];
  while (dirname(line.at(-1)!) !== line.at(-1)) line.push(dirname(line.at(-1)!));
  const repository = line.findIndex((folder) => existsSync(join(folder, '.git')));
  return line.slice(1, (repository >= 0 ? repository : line.indexOf(process.cwd())) + 1);
}
