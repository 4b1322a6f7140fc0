import { dirname, join } from 'node:path';

/** A file or a folder that the build puts beside the package's bundle. */
export const shippedFile = (...path: string[]): string =>
  join(dirname(require.resolve('cdktf-google-tpu/package.json')), 'dist', ...path);
