import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../../scripts/support/root';

const FILES = ['src', 'scripts', 'bench', 'test'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(folder, file)),
);

const IMPORTS = new Map(
  FILES.map((file) => [
    file,
    ts
      .preProcessFile(readFileSync(join(ROOT, file), 'utf8'), true, true)
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '')))
      .flatMap((path) => [`${path}.ts`, `${path}/index.ts`]),
  ]),
);

function importsItself(file) {
  const reached = new Set(IMPORTS.get(file));
  for (const each of reached) IMPORTS.get(each)?.forEach((next) => reached.add(next));
  return reached.has(file);
}

test('the only import cycle, types included, is the one that the architecture page explains', () => {
  const cycle = ['src/gke/cluster/cluster.ts', 'src/gke/node-pool/tpu-node-pool.ts'];
  expect(FILES.filter(importsItself).sort()).toEqual(cycle);
  const page = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8');
  for (const file of cycle) expect(page).toContain(file.replace('src/', ''));
});
