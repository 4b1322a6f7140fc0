/**
 * Builds the jar. It is compiled against bindings that are generated here from the npm packages of cdktf and the
 * provider, so that the build needs none of HashiCorp's jars. Its POM names the published ones.
 */
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Assembly } from '@jsii/spec';
import { PINNED_VERSIONS } from '../../src/cli/init/pom';
import { shortHash } from '../../src/formats/slug';
import { unlessCurrent } from '../support/once';
import { MANIFEST } from '../support/root';
import { CACHE } from '../support/tools';
import { generateBindings, insertBefore } from './bindings';
import { GOOGLE, readJson, run, type Workspace, writeJson } from './workspace';

/** Kept apart from the user's own, where the generated bindings would pass for the published ones. */
export const MAVEN_REPOSITORY = join(CACHE, 'maven');
export const MAVEN_FLAGS = ['--batch-mode', '--quiet', `-Dmaven.repo.local=${MAVEN_REPOSITORY}`];

// Node finds a package only once Java has loaded one of its classes. All that needs helm needs a cluster, and reports its lack.
const LOAD_HELM = `    static {
        try {
            Class.forName("com.hashicorp.cdktf.providers.helm.release.Release");
        } catch (final ClassNotFoundException notInstalled) {
            // It is optional.
        }
    }
`;

/** The result is a Maven repository, with the jar, its sources and its POM. */
export async function buildJar({ library }: Workspace, project: string, outdir: string): Promise<void> {
  const peers = ['cdktf', GOOGLE].map((peer) => join(library, 'node_modules', peer));
  keepResourcesByNameOnly(join(peers[1], '.jsii'), readFileSync(join(library, '.jsii'), 'utf8'));
  for (const peer of peers) await installJavaBindings(peer);
  insertBefore(
    '    protected TpuCluster(final software.amazon.jsii.JsiiObjectRef',
    LOAD_HELM,
    join(project, 'src/main/java/cdktf/google/tpu/TpuCluster.java'),
  );
  const target = `-DaltDeploymentRepository=packages::default::${pathToFileURL(outdir)}`;
  await maven(project, '-Dmaven.install.skip', target, 'deploy');
}

export function installJavaBindings(npmPackage: string): Promise<void> {
  const receipt = join(MAVEN_REPOSITORY, `${basename(npmPackage)}.inputs`);
  const inputs = [
    readFileSync(join(npmPackage, '.jsii'), 'utf8'),
    MANIFEST.devDependencies['jsii-pacmak'],
    PINNED_VERSIONS,
  ];
  return unlessCurrent(receipt, shortHash(inputs.join()), async () => {
    await generateBindings(npmPackage, 'java');
    await maven(join(npmPackage, 'bindings/java'), '-Dmaven.source.skip', 'install');
  });
}

function maven(project: string, ...args: string[]): Promise<string> {
  insertBefore('  <build>', PINNED_VERSIONS, join(project, 'pom.xml'));
  return run(project, 'mvn', ...MAVEN_FLAGS, '-Dmaven.javadoc.skip', ...args);
}

/** The library's Java code names a few resource classes and calls none. Their members would be 1,300 more classes. */
function keepResourcesByNameOnly(file: string, library: string): void {
  const assembly: Assembly = readJson(file);
  const types = Object.entries(assembly.types!).flatMap(([fqn, type]) => {
    if (fqn.startsWith(`${GOOGLE}.provider.`)) return [[fqn, type]];
    const bare = { ...type, initializer: undefined, methods: [], properties: [] };
    return library.includes(`"${fqn}"`) ? [[fqn, bare]] : [];
  });
  writeJson(file, { ...assembly, types: Object.fromEntries(types) });
}
