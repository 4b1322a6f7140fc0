/** `npm run build`. It does nothing when dist/ is current, so npm and the tests may call it as often as they like. */
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, sourceHash } from './support/bundle';
import { unlessCurrent } from './support/once';
import { ROOT } from './support/root';

const TYPES = join(ROOT, 'dist/types');

async function writeTypes(): Promise<void> {
  rmSync(TYPES, { recursive: true, force: true });
  execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--emitDeclarationOnly'], {
    cwd: ROOT,
    stdio: 'inherit',
  });
  // Users' editors have no use for the insides of the provider process and the commands.
  for (const folder of ['plugin', 'tpu-api', 'cli', 'bin', 'jsii'])
    rmSync(join(TYPES, folder), { recursive: true });
}

void bundle().then(() => unlessCurrent(join(ROOT, 'dist/.typed'), sourceHash(), writeTypes));
