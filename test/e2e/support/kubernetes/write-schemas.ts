/**
 * Rewrites src/gke/kubernetes/patches/schemas.json from the pinned API server, the pinned JobSet and a definition of ComputeClass,
 * such as `kubectl get crd computeclasses.cloud.google.com -o yaml` prints:
 *
 *     npx tsx test/e2e/support/kubernetes/write-schemas.ts computeclasses.yaml
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../../scripts/support/root';
import { ControlPlane } from './control-plane';
import { publishedSchemas, readDefinition } from './published-schemas';

async function writeSchemas(computeClassPath: string) {
  const plane = new ControlPlane();
  try {
    await plane.start();
    const types = await publishedSchemas(plane, [readDefinition(), readDefinition(computeClassPath)]);
    const lines = Object.entries(types).map(([name, fields]) => `"${name}":${JSON.stringify(fields)}`);
    writeFileSync(join(ROOT, 'src/gke/kubernetes/patches/schemas.json'), `{\n${lines.join(',\n')}\n}\n`);
  } finally {
    await plane.stop();
  }
}

void writeSchemas(process.argv[2]);
