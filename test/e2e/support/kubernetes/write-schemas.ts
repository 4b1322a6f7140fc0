/**
 * Rewrites src/gke/kubernetes/patches/schemas.json from the pinned API server, JobSet, LeaderWorkerSet and Kueue. ComputeClass
 * stays as it is, unless it is given a definition such as `kubectl get crd computeclasses.cloud.google.com -o yaml` prints:
 *
 *     npx tsx test/e2e/support/kubernetes/write-schemas.ts [computeclasses.yaml]
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../../scripts/support/root';
import schemas from '../../../../src/gke/kubernetes/patches/schemas.json';
import { ControlPlane } from './control-plane';
import {
  kueueDefinitions,
  leaderWorkerSetDefinition,
  publishedSchemas,
  readDefinition,
} from './published-schemas';

async function writeSchemas(computeClassPath?: string) {
  const plane = new ControlPlane();
  try {
    await plane.start();
    const given = computeClassPath ? [readDefinition(computeClassPath)] : [];
    const types = await publishedSchemas(plane, [
      readDefinition(),
      leaderWorkerSetDefinition(),
      ...kueueDefinitions(),
      ...given,
    ]);
    const kept = Object.entries(schemas).filter(
      ([name]) => !computeClassPath && name.startsWith('ComputeClass'),
    );
    const lines = [...Object.entries(types), ...kept]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, fields]) => `"${name}":${JSON.stringify(fields)}`);
    writeFileSync(join(ROOT, 'src/gke/kubernetes/patches/schemas.json'), `{\n${lines.join(',\n')}\n}\n`);
  } finally {
    await plane.stop();
  }
}

void writeSchemas(process.argv[2]);
