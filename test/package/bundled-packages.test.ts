import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST, ROOT } from '../../scripts/support/root';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test('the bill of materials names each bundled package at its locked version, in the form that scanners look up', () => {
  const { metadata, components } = JSON.parse(read('dist/sbom.cdx.json'));
  const locked = (name) => JSON.parse(read('package-lock.json')).packages[`node_modules/${name}`].version;
  expect(metadata.component.purl).toBe(`pkg:npm/cdktf-google-tpu@${MANIFEST.version}`);
  expect(components.map(({ purl }) => purl)).toEqual(
    expect.arrayContaining([
      `pkg:npm/%40grpc/grpc-js@${locked('@grpc/grpc-js')}`,
      `pkg:npm/google-auth-library@${locked('google-auth-library')}`,
      `pkg:npm/commander@${locked('commander')}`,
    ]),
  );
});
