/** `npm run package [-- npm python java docs]`: builds what is named, or all of it, into packages/. */
import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Assembly } from '@jsii/spec';
import { writeReference } from './generators/reference';
import { compile } from './jsii/assembly';
import { generateBindings } from './jsii/bindings';
import { buildJar } from './jsii/jar';
import { packRuntime } from './jsii/runtime-package';
import { buildWheel } from './jsii/wheel';
import { inWorkspace, run, type Workspace } from './jsii/workspace';
import { MANIFEST, PACKAGES, ROOT } from './support/root';

const KINDS = ['npm', 'python', 'java', 'docs'];

async function buildBindings(workspace: Workspace, assembly: Assembly, languages: string[]): Promise<void> {
  await generateBindings(workspace.library, ...languages);
  const runtime = await packRuntime(workspace, assembly);
  const bindings = join(workspace.library, 'bindings');
  for (const file of readdirSync(bindings, { recursive: true, encoding: 'utf8' }))
    if (file.endsWith(`${MANIFEST.version}.jsii.tgz`)) cpSync(runtime, join(bindings, file));

  const builders: Record<string, (project: string, outdir: string) => Promise<void>> = {
    python: (project, outdir) => buildWheel(workspace, project, outdir),
    java: (project, outdir) => buildJar(workspace, project, outdir),
  };
  await Promise.all(languages.map((each) => builders[each](join(bindings, each), join(PACKAGES, each))));
}

async function main(named: string[]): Promise<void> {
  const unknown = named.find((kind) => !KINDS.includes(kind));
  if (unknown !== undefined)
    throw new Error(`There is no package "${unknown}". Name any of: ${KINDS.join(', ')}.`);
  const kinds = KINDS.filter((kind) => named.length === 0 || named.includes(kind));
  for (const kind of kinds) {
    rmSync(join(PACKAGES, kind), { recursive: true, force: true });
    mkdirSync(join(PACKAGES, kind), { recursive: true });
  }
  // Packing runs the `prepare` script, which builds dist/.
  const build = kinds.includes('npm')
    ? ['pack', '--pack-destination', join(PACKAGES, 'npm')]
    : ['run', 'build'];
  await run(ROOT, 'npm', ...build, '--ignore-scripts=false');
  const languages = kinds.filter((kind) => kind === 'python' || kind === 'java');
  if (kinds.some((kind) => kind !== 'npm'))
    await inWorkspace(async (workspace) => {
      const assembly = await compile(workspace);
      if (kinds.includes('docs')) await writeReference(workspace.library, join(PACKAGES, 'docs'));
      if (languages.length > 0) await buildBindings(workspace, assembly, languages);
    });
  const built = readdirSync(PACKAGES, { recursive: true, encoding: 'utf8' }).filter(
    (file) => kinds.includes(file.split(sep)[0]) && /\.(tgz|whl|jar|md)$/.test(file),
  );
  for (const file of built) console.log(join('packages', file));
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
