/** Compiles the assembly: jsii's description of the API, from which bindings, references and comparisons are made. */
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Assembly,
  type ClassType,
  isUnionTypeReference,
  PrimitiveType,
  type TypeReference,
} from '@jsii/spec';
import { hashOf, unlessCurrent } from '../support/once';
import { MANIFEST, ROOT } from '../support/root';
import { readJson, run, tool, type Workspace, writeJson } from './workspace';

const README = 'docs/python-and-java.md';
const COMPILED = join(ROOT, 'node_modules/.cache/cdktf-google-tpu/assembly.json');

const TARGETS = {
  python: { distName: MANIFEST.name, module: 'cdktf_google_tpu' },
  java: { package: 'cdktf.google.tpu', maven: { groupId: 'cdktf.google.tpu', artifactId: MANIFEST.name } },
};

function jsiiManifest(): object {
  const { name, version, description, keywords, license, type, main, types, exports } = MANIFEST;
  // jsii has no optional peers. An app that wants one imports it, which is what loads it.
  const peers = Object.entries(MANIFEST.peerDependencies).filter(
    ([peer]) => !MANIFEST.peerDependenciesMeta[peer]?.optional,
  );
  return {
    ...{ name, version, description, keywords, license, type, main, types },
    // The library finds its own folder by this name.
    exports: { '.': exports['.'], './package.json': './package.json' },
    author: { name, organization: true },
    // jsii demands an address. Nobody can register this one.
    repository: { type: 'git', url: `https://${name}.invalid` },
    files: ['dist', '.jsii'],
    peerDependencies: Object.fromEntries(peers),
    jsii: { outdir: 'bindings', tsconfig: 'tsconfig.json', validateTsconfig: 'minimal', targets: TARGETS },
  };
}

export async function compile({ library }: Workspace): Promise<Assembly> {
  for (const path of ['src', 'LICENSE']) cpSync(join(ROOT, path), join(library, path), { recursive: true });
  cpSync(join(ROOT, README), join(library, 'README.md'));
  writeJson(join(library, 'package.json'), jsiiManifest());
  writeJson(join(library, 'tsconfig.json'), {
    ...readJson(join(ROOT, 'tsconfig.json')),
    include: ['src/index.ts'],
  });
  await unlessCurrent(
    `${COMPILED}.inputs`,
    hashOf('src', 'scripts/jsii', README, 'package.json', 'package-lock.json'),
    async () => {
      await run(library, tool('jsii'), '--silence-warnings=reserved-word');
      rmSync(join(library, 'dist'), { recursive: true });
      cpSync(join(library, '.jsii'), COMPILED);
    },
  );

  const assembly: Assembly = readJson(COMPILED);
  acceptAcceleratorTypes(assembly);
  writeJson(join(library, '.jsii'), assembly);
  return assembly;
}

/** TypeScript reduces `string | AcceleratorType` to `string`. In Python and Java an enum is no string, so it is put back. */
function acceptAcceleratorTypes({ name, types = {} }: Assembly): void {
  const acceleratorType = { fqn: `${name}.AcceleratorType` };
  const isAccelerator = (type: TypeReference): boolean => 'fqn' in type && type.fqn === `${name}.Accelerator`;
  for (const type of Object.values(types)) {
    for (const { type: propType } of ('properties' in type && type.properties) || []) {
      if (isUnionTypeReference(propType) && propType.union.types.some(isAccelerator))
        propType.union.types.push(acceleratorType);
    }
  }
  const accelerator = types[`${name}.Accelerator`] as ClassType;
  accelerator.methods!.find((method) => method.name === 'of')!.parameters![0].type = {
    union: { types: [{ primitive: PrimitiveType.String }, acceleratorType] },
  };
}
