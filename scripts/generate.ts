/** Writes the files that follow from the source. With --check it fails if one is stale. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { pom } from '../src/cli/init/pom';
import { apiReport } from './generators/api';
import { changesPage } from './generators/changes';
import { codesPage } from './generators/codes';
import { constructsPage } from './generators/constructs';
import { acceleratorTypes, shapesPage } from './generators/hardware';
import { pythonContract } from './generators/python-contract';
import { MANIFEST, ROOT } from './support/root';

// The enum comes first, because the API files list it.
const GENERATED: Record<string, () => string | Promise<string>> = {
  'src/hardware/accelerator-type.ts': acceleratorTypes,
  'examples/java/pom.xml': () => pom('training', '${project.baseUri}../../packages/java', MANIFEST.version),
  'examples/python/requirements.txt': () =>
    `../../packages/python/cdktf_google_tpu-${MANIFEST.version}-py3-none-any.whl\npytest\nsyrupy\n`,
  'python/cdktf_google_tpu/_contract.py': pythonContract,
  'docs/shapes.md': shapesPage,
  'docs/codes.md': codesPage,
  'docs/changes.md': changesPage,
  'docs/api.md': constructsPage,
  'api-report.txt': apiReport,
};

async function main(): Promise<void> {
  for (const [file, generate] of Object.entries(GENERATED)) {
    const filepath = join(ROOT, file);
    const text = file.endsWith('.ts')
      ? await format(await generate(), { ...(await resolveConfig(filepath)), filepath })
      : await generate();
    if (!process.argv.includes('--check')) {
      writeFileSync(filepath, text);
    } else if (!existsSync(filepath) || readFileSync(filepath, 'utf8') !== text) {
      console.error(`${file} is stale. Run npm run generate, and review the change.`);
      process.exitCode = 1;
    }
  }
}

void main();
