/**
 * The constructs, in parts that each load when one of their exports is first read, since an app pays for every byte that
 * Node parses. What several parts need is in a file that they share, so each class exists once.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type BuildOptions, type BuildResult, type Plugin, transformSync } from 'esbuild';
import { ROOT } from './root';

/** An export of `src/index.ts` belongs to the first part that matches its file. */
const PARTS = {
  gke: /'\.\/gke/,
  tpus: /'\.\/(app|contract|validation|hardware|surroundings\/startup|tpu|cloud-tpu|testing)\//,
  others: /./,
};
const NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];
const FOLDER = join(ROOT, 'dist/library');

function exportsOf(part: string): string {
  const statements = readFileSync(join(ROOT, 'src/index.ts'), 'utf8').match(/^export [^;]+;/gm)!;
  return statements.filter((each) => NAMES.find((name) => PARTS[name].test(each)) === part).join('\n');
}

const entryPoints: Plugin = {
  name: 'parts',
  setup(bundler) {
    bundler.onResolve({ filter: /^part:/ }, ({ path }) => ({ path: path.split(':')[1], namespace: 'part' }));
    bundler.onLoad({ filter: /./, namespace: 'part' }, ({ path }) => ({
      contents: exportsOf(path),
      loader: 'ts',
      resolveDir: join(ROOT, 'src'),
    }));
  },
};

function index(exported: [part: string, names: string[]][]): string {
  const getters = exported.flatMap(([part, names]) =>
    names.map((name) => `  get ${name}() { return (${part} ??= require('./library/${part}.js')).${name}; },`),
  );
  return `'use strict';
let ${NAMES.join(', ')};
module.exports = Object.defineProperty({
${getters.join('\n')}
}, '__esModule', { value: true });
// Node finds the names that an ES module may import by reading this line.
0 && (module.exports = { ${exported.flatMap(([, names]) => names).join(', ')} });
`;
}

/** Writes `dist/index.js` and `dist/library/`. */
export async function writeLibrary(options: BuildOptions): Promise<BuildResult> {
  // esbuild splits only ES modules, which `require` cannot load on Node 20.
  const result = await build({
    ...options,
    entryPoints: NAMES.map((name) => ({ in: `part:${name}`, out: name })),
    plugins: [entryPoints, ...(options.plugins ?? [])],
    format: 'esm',
    splitting: true,
    chunkNames: 'shared-[hash]',
    outdir: FOLDER,
    metafile: true,
    write: false,
  });
  mkdirSync(FOLDER);
  for (const { path, text } of result.outputFiles)
    writeFileSync(
      path,
      transformSync(text, { format: 'cjs', target: options.target, banner: "'use strict';" }).code,
    );
  const exported = Object.entries(result.metafile.outputs)
    .filter(([, { entryPoint }]) => entryPoint)
    .map(([path, { exports }]): [string, string[]] => [basename(path, '.js'), exports]);
  writeFileSync(join(ROOT, 'dist/index.js'), index(exported));
  return result;
}
