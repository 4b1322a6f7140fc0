/** The npm package that travels inside the wheel and the jar, for jsii's runtime to load. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { type Assembly, type ClassType, type InterfaceType, PrimitiveType } from '@jsii/spec';
import { LAST_ERROR } from '../../src/contract/errors';
import { bundleForJsii, SCHEMAS } from '../support/bundle';
import { LICENSES, SBOM } from '../support/bundled-packages';
import { ROOT } from '../support/root';
import { OWN_GOOGLE_BINDINGS, writeGoogleBindings } from './google-bindings';
import { run, type Workspace, writeJson } from './workspace';

/** Returns the tarball's path. It rewrites the workspace's assembly, so the bindings must have been generated. */
export async function packRuntime({ library }: Workspace, assembly: Assembly): Promise<string> {
  await bundleForJsii(join(library, 'dist/index.js'), OWN_GOOGLE_BINDINGS);
  for (const path of [
    'dist/provider',
    'dist/run',
    'dist/post-render.cjs',
    `dist/${SCHEMAS}`,
    `dist/${LICENSES}`,
    `dist/${SBOM}`,
  ])
    cpSync(join(ROOT, path), join(library, path), { recursive: true });
  await writeGoogleBindings(join(library, 'dist'));
  writeJson(join(library, '.jsii'), withLastError(withFieldsOfSubtypes(assembly)));
  return join(library, (await run(library, 'npm', 'pack', '--silent')).trim());
}

/** Lets Python read an error's problems. The bindings were generated without it, so it is in no language's API. */
function withLastError(assembly: Assembly): Assembly {
  const checks = assembly.types![`${assembly.name}.TpuChecks`] as ClassType;
  const type = { primitive: PrimitiveType.String };
  (checks.properties ??= []).push({ name: LAST_ERROR, type, static: true, optional: true });
  return assembly;
}

/**
 * Java accepts a ComputeBootDiskConfig for a BootDiskConfig, and the runtime would drop its further fields unseen.
 * Listed here, they reach the library, which refuses them.
 */
function withFieldsOfSubtypes(original: Assembly): Assembly {
  const assembly = structuredClone(original);
  const structsOf = ({ types = {} }: Assembly): InterfaceType[] =>
    Object.values(types).filter((type): type is InterfaceType => 'datatype' in type);
  const structs = structsOf(original);
  const lineage = (struct: InterfaceType): InterfaceType[] => [
    struct,
    ...structs.filter(({ fqn }) => struct.interfaces?.includes(fqn)).flatMap(lineage),
  ];
  for (const struct of structsOf(assembly)) {
    const own = lineage(struct).flatMap(({ properties = [] }) => properties.map(({ name }) => name));
    const further = structs
      .map(lineage)
      .filter((line) => line.some(({ fqn }) => fqn === struct.fqn))
      .flatMap((line) => line.flatMap(({ properties = [] }) => properties))
      .filter(({ name }) => !own.includes(name));
    struct.properties = [
      ...(struct.properties ?? []),
      ...further.map(({ name, type }) => ({ name, type, optional: true })),
    ];
  }
  return assembly;
}
