/** Where a new project installs this package from. It is in no registry, so that is a path or a git URL. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { PIP_SOURCE_VARIABLE } from '../../contract/python-command';
import { badValue } from '../flags';
import { UsageError } from '../run';

export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export interface PackageSource {
  readonly kind: 'git' | 'tarball' | 'wheel' | 'folder';
  /** A git URL in npm's form, or an absolute path. A wheel's is a URL, or empty if it came from an index. */
  readonly location: string;
}

const REMEDY = 'the tarball that `npm pack` writes, the wheel, a clone of the repository, or its git URL';

export const manifestIn = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** A relative path starts at `base`. */
function sourceAt(typed: string, base: string): PackageSource | undefined {
  // pip has the revision after an @, and npm after a #.
  const given = typed.trim().replace(/^((?:git\+\w+|https?|ssh):\/\/[^/]*\/[^@#]*)@/, '$1#');
  if (/^https?:.*\.whl$/.test(given)) return { kind: 'wheel', location: given };
  if (/^(git(\+\w+)?:\/\/|(github|gitlab|bitbucket):)/.test(given)) return { kind: 'git', location: given };
  if (/^(https?|ssh):\/\/(?!.*\.tgz$)/.test(given)) return { kind: 'git', location: `git+${given}` };
  if (/^[\w.-]+@[\w.-]+:/.test(given)) return { kind: 'git', location: `git+ssh://${given}` };
  const location = given.startsWith('file:///')
    ? fileURLToPath(given)
    : resolve(base, given.replace(/^file:/, ''));
  if (given === '' || !existsSync(location)) return undefined;
  if (location.endsWith('.whl')) return { kind: 'wheel', location: pathToFileURL(location).href };
  if (!statSync(location).isDirectory())
    return /\.(tgz|tar\.gz)$/.test(location) ? { kind: 'tarball', location } : undefined;
  return isClone(location) ? { kind: 'folder', location } : undefined;
}

const isClone = (folder: string): boolean => existsSync(join(folder, 'src/bin/cdktf-google-tpu.ts'));

/** Without `typed`, it is where the running copy came from: the clone that it is in, or what npm or pip recorded of it. */
export function packageSource(typed: string | undefined, packageRoot: string): PackageSource {
  if (typed !== undefined) {
    const source = sourceAt(typed, process.cwd());
    if (source) return source;
    throw badValue('--from', typed, `Pass ${REMEDY}.`);
  }
  const fromPip = process.env[PIP_SOURCE_VARIABLE];
  if (fromPip !== undefined)
    return fromPip.startsWith('git+') ? sourceAt(fromPip, '.')! : { kind: 'wheel', location: fromPip };
  if (isClone(packageRoot)) return { kind: 'folder', location: packageRoot };
  const record = join(packageRoot, '../.package-lock.json');
  const { packages = {} } = existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')) : {};
  const resolved: string = packages[`node_modules/${manifestIn(packageRoot).name}`]?.resolved ?? '';
  const source = sourceAt(resolved, dirname(dirname(packageRoot)));
  if (source) return source;
  throw new UsageError(`It is not known where this copy was installed from. Pass --from with ${REMEDY}.`);
}

/** The URL of what `npm run package` built for a language, in the source's clone or beside its tarball. */
export function builtPackage({ kind, location }: PackageSource, language: string, file = ''): string {
  const path = join(location, kind === 'tarball' ? '../..' : 'packages', language, file);
  if ((kind === 'tarball' || kind === 'folder') && existsSync(path)) return pathToFileURL(path).href;
  const remedy = `Run \`npm run package -- ${language}\` in a clone, and pass that clone as --from.`;
  throw new UsageError(`${location || 'The wheel'} comes with no built ${language} package. ${remedy}`);
}

export function npmDependency({ kind, location }: PackageSource): string {
  if (kind === 'wheel')
    throw new UsageError('npm cannot install a wheel. Pass --from with the tarball, a clone or the git URL.');
  return kind === 'git' ? location : `file:${location}`;
}

const HOSTS: Record<string, string> = {
  github: 'github.com',
  gitlab: 'gitlab.com',
  bitbucket: 'bitbucket.org',
};

export function pipRequirement(source: PackageSource, { name, version }: Manifest): string {
  const { kind, location } = source;
  if (kind === 'wheel') return location ? `${name} @ ${location}` : `${name}==${version}`;
  if (kind !== 'git')
    return `${name} @ ${builtPackage(source, 'python', `${name.replaceAll('-', '_')}-${version}-py3-none-any.whl`)}`;
  const url = location
    .replace(/^(github|gitlab|bitbucket):/, (_, host) => `git+https://${HOSTS[host]}/`)
    .replace(/^git:/, 'git+git:')
    .replace(/^(git\+ssh:\/\/[^/:]+):(?!\d+\/)/, '$1/')
    .replace('#', '@');
  return `${name} @ ${url}`;
}
