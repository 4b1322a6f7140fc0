/** Builds the wheel from the generated package and the code in python/. */
import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import { LICENSES, SBOM } from '../support/bundled-packages';
import { MANIFEST, ROOT } from '../support/root';
import { insertBefore, removeLine } from './bindings';
import { run, type Workspace } from './workspace';

const LAUNCHER = 'cdktf_google_tpu_command';

const WRAP_CLASSES = `from ._calls import wrap_classes, wrap_synth
from ._errors import TpuValidationError
from ._helm import load_helm_with
from ._uncaught import be_brief_under_a_synth

__all__ += ["TpuValidationError"]
wrap_classes([each for each in globals().values() if isinstance(each, type) and each.__module__ == __name__], TpuChecks)
wrap_synth(TpuChecks)
load_helm_with(TpuCluster)
be_brief_under_a_synth()
`;

const COMMANDS = Object.keys(MANIFEST.bin).map(
  (name) => `${name} = ${LAUNCHER}:${name.replaceAll('-', '_')}`,
);

const ADD_FILES = `kwargs["package_data"]["cdktf_google_tpu"] += ["_npm/**/*", "${SBOM}"]
kwargs["license_files"] = ["LICENSE", "${LICENSES}"]
kwargs["py_modules"] = ["${LAUNCHER}"]
kwargs["entry_points"] = {"console_scripts": ${JSON.stringify(COMMANDS)}}
`;

/** The commands run from a copy of the npm package. */
function copyNpmPackage(target: string): void {
  const filter = (path: string): boolean => !/^dist\/(\.|types)|__pycache__/.test(relative(ROOT, path));
  for (const path of ['package.json', 'dist', 'examples/training-run'])
    cpSync(join(ROOT, path), join(target, path), { recursive: true, filter });
}

export async function buildWheel({ library }: Workspace, project: string, outdir: string): Promise<void> {
  const module = join(project, 'src/cdktf_google_tpu');
  cpSync(join(ROOT, 'python/cdktf_google_tpu'), module, { recursive: true });
  cpSync(join(ROOT, `python/${LAUNCHER}.py`), join(project, `src/${LAUNCHER}.py`));
  copyNpmPackage(join(module, '_npm'));
  cpSync(join(library, 'dist', SBOM), join(module, SBOM));
  cpSync(join(library, 'dist', LICENSES), join(project, LICENSES));
  // A member whose type is one of the provider's imports it when it is called.
  removeLine('import cdktf_cdktf_provider_google._jsii', join(module, '_jsii/__init__.py'));
  insertBefore('publication.publish()', WRAP_CLASSES, join(module, '__init__.py'));
  insertBefore('setuptools.setup(', ADD_FILES, join(project, 'setup.py'));
  await run(project, 'python3', '-m', 'pip', 'wheel', '--no-deps', '--wheel-dir', outdir, '.');
}
