import { chmodSync, copyFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { writeAgent } from './agent';
import { writeBundledPackages } from './bundled-packages';
import { writeLibrary } from './library';
import { hashOf, unlessCurrent } from './once';
import { ROOT } from './root';

const PEERS = ['cdktf', 'constructs', '@cdktf/*', 'cdktf-google-tpu'];

/** Leaves an import to another bundle. */
function leaving(filter: RegExp, path: string): Plugin[] {
  return [
    {
      name: 'other-bundles',
      setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })),
    },
  ];
}

// Smaller files parse sooner. gRPC wants proto-loader only for services that are not used.
const PROVIDER = {
  minify: true,
  external: ['@grpc/proto-loader'],
  supported: { 'dynamic-import': false },
  plugins: [
    ...leaving(/\/google-transport\.js$/, './google-transport.cjs'),
    ...leaving(/^\.\/service\.js$/, './service.cjs'),
  ],
};

export const SCHEMAS = 'kubernetes-schemas.json';
/** `dist` is that folder as the bundle sees it. */
const libraryPlugins = (dist: string): Plugin[] => [
  ...leaving(/^\.\/schemas\.json$/, `${dist}/${SCHEMAS}`),
  ...leaving(/^\.\/archive$/, `${dist}/run/archive.cjs`),
];

// In a keeper's bundle it stands beside the provider's folder, as the command does in dist/.
const KEEPER = {
  minify: true,
  supported: { 'dynamic-import': false },
  plugins: leaving(/\/google-transport\.js$/, './provider/google-transport.cjs'),
};

const ALL_APIS = leaving(/^\.\/all-apis$/, './emulator-apis.cjs');

const COMMAND = {
  banner: { js: '#!/usr/bin/env node' },
  supported: { 'dynamic-import': false },
  plugins: [
    ...leaving(/\/google-transport\.js$/, './provider/google-transport.cjs'),
    ...leaving(/^\.\.\/index\.js$/, './index.js'),
    ...ALL_APIS,
  ],
};

const BUNDLES: [source: string, output: string, options?: BuildOptions][] = [
  ['testing/index.ts', 'testing.js', { plugins: ALL_APIS }],
  ['testing/emulator/all-apis/index.ts', 'emulator-apis.cjs'],
  ['runs/code/archive.ts', 'run/archive.cjs'],
  ['plugin/start.ts', 'provider/provider.cjs', PROVIDER],
  ['plugin/main.ts', 'provider/main.cjs', PROVIDER],
  ['plugin/service.ts', 'provider/service.cjs', PROVIDER],
  ['tpu-api/google-transport.ts', 'provider/google-transport.cjs', PROVIDER],
  ['bin/cdktf-google-tpu.ts', 'cdktf-google-tpu.js', COMMAND],
  ['cli/keep/job/main.ts', 'run/keeper.cjs', KEEPER],
  ['bin/post-render.ts', 'post-render.cjs', { minify: true }],
  ['bin/tpu-emulator.ts', 'tpu-emulator.js', COMMAND],
  ['bin/tpu-smoke-test.ts', 'tpu-smoke-test.js', COMMAND],
];

const SHARED: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: PEERS,
  legalComments: 'none',
};

export const bundleForJsii = (outfile: string, plugin: Plugin): Promise<unknown> =>
  build({
    ...SHARED,
    plugins: [...libraryPlugins('.'), plugin],
    entryPoints: ['src/jsii/main.ts'],
    outfile,
  });

export const bundleForProvider = (source: string, outfile: string): Promise<unknown> =>
  build({ ...SHARED, ...PROVIDER, entryPoints: [source], outfile });

export const sourceHash = (): string =>
  hashOf('src', 'scripts/build.ts', 'scripts/support', 'tsconfig.json', 'package.json', 'package-lock.json');

/** Writes the JavaScript of dist/ and the list of the packages that went into it, unless they are current. */
export const bundle = (): Promise<void> =>
  unlessCurrent(join(ROOT, 'dist/.bundled'), sourceHash(), writeBundles);

async function writeBundles(): Promise<void> {
  for (const name of readdirSync(join(ROOT, 'dist')).filter((each) => !/^(\.|types$)/.test(each)))
    rmSync(join(ROOT, 'dist', name), { recursive: true });
  const results = await Promise.all([
    writeLibrary({ ...SHARED, plugins: libraryPlugins('..') }),
    ...BUNDLES.map(([source, output, options]) =>
      build({
        ...SHARED,
        entryPoints: [`src/${source}`],
        outfile: `dist/${output}`,
        metafile: true,
        ...options,
      }),
    ),
  ]);
  for (const [, output, options] of BUNDLES)
    if (options === COMMAND) chmodSync(join(ROOT, 'dist', output), 0o755);
  copyFileSync(join(ROOT, 'src/gke/kubernetes/patches/schemas.json'), join(ROOT, 'dist', SCHEMAS));
  writeAgent(join(ROOT, 'dist/run'));
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile!.inputs));
  const packages = new Set(
    inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  writeBundledPackages([...packages].map((folder) => join(ROOT, folder)));
}
