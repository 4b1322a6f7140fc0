import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

/** Where `npm run package` writes. */
export const PACKAGES = join(ROOT, 'packages');

/** Its `version` is that of the npm package, the wheel and the jar. */
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
