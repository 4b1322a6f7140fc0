/** The few generated classes that the library uses travel with it, since Python can only load all 1,470 at once. */
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { addBundledPackage } from '../support/bundled-packages';
import { modulesInUse, WHOLE } from './provider-subset';

const FOLDER = 'google';

/** Points the library's imports of the provider at those copies. */
export const OWN_GOOGLE_BINDINGS: Plugin = {
  name: 'own-google-bindings',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@cdktf\/provider-google\/lib\// }, ({ path }) => ({
      path: `./${FOLDER}/${path.split('/')[3]}.js`,
      external: true,
    })),
};

export async function writeGoogleBindings(dist: string): Promise<void> {
  await build({
    entryPoints: modulesInUse().map((module) => ({
      in: join(WHOLE, 'lib', module, 'index.js'),
      out: module,
    })),
    outdir: join(dist, FOLDER),
    bundle: true,
    platform: 'node',
    packages: 'external',
    minifyWhitespace: true,
  });
  addBundledPackage(WHOLE, dist);
}
