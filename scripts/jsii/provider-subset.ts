/** The Google provider's package, cut to the modules that the library names. Each tool would load all 1,470 otherwise. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Assembly } from '@jsii/spec';
import { ROOT } from '../support/root';

export const WHOLE = join(ROOT, 'node_modules/@cdktf/provider-google');

export function modulesInUse(): string[] {
  const named = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .flatMap(
      (file) =>
        readFileSync(join(ROOT, 'src', file), 'utf8').match(/(?<=provider-google\/lib\/)[\w-]+/g) ?? [],
    );
  return [...new Set(['provider', ...named])].sort();
}

export function writeProviderSubset(folder: string): void {
  const modules = modulesInUse();
  for (const path of ['package.json', 'LICENSE', ...modules.map((module) => `lib/${module}`)])
    cpSync(join(WHOLE, path), join(folder, path), { recursive: true });

  const nameOf = (module: string): string => module.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const writeIndex = (file: string, line: (module: string) => string): void =>
    writeFileSync(join(folder, 'lib', file), modules.map(line).join('\n'));
  writeIndex('index.d.ts', (module) => `export * as ${nameOf(module)} from './${module}';`);
  writeIndex('index.js', (module) => `exports.${nameOf(module)} = require('./${module}');`);

  const assembly: Assembly = JSON.parse(readFileSync(join(WHOLE, '.jsii'), 'utf8'));
  const names = modules.map(nameOf);
  const kept = (byFqn: object = {}): object =>
    Object.fromEntries(Object.entries(byFqn).filter(([fqn]) => names.includes(fqn.split('.')[1])));
  writeFileSync(
    join(folder, '.jsii'),
    JSON.stringify({ ...assembly, submodules: kept(assembly.submodules), types: kept(assembly.types) }),
  );
}
