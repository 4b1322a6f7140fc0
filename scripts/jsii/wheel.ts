/** Builds the wheel from the generated package and the code in python/. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { LICENSES, SBOM } from '../support/bundled-packages';
import { ROOT } from '../support/root';
import { insertBefore } from './bindings';
import { run } from './workspace';

const WRAP_CLASSES = `from ._calls import wrap_classes
from ._errors import TpuValidationError
from ._helm import load_helm_with

__all__ += ["TpuValidationError"]
wrap_classes([each for each in globals().values() if isinstance(each, type) and each.__module__ == __name__], TpuChecks)
load_helm_with(TpuCluster)
`;

const ADD_FILES = `kwargs["package_data"]["cdktf_google_tpu"] += ["tpu-emulator.js", "${SBOM}"]
kwargs["license_files"] = ["LICENSE", "${LICENSES}"]
kwargs["scripts"] = ["bin/tpu-emulator"]
`;

export async function buildWheel(project: string, outdir: string): Promise<void> {
  const module = join(project, 'src/cdktf_google_tpu');
  cpSync(join(ROOT, 'python/cdktf_google_tpu'), module, { recursive: true });
  cpSync(join(ROOT, 'python/bin'), join(project, 'bin'), { recursive: true });
  for (const file of ['tpu-emulator.js', SBOM]) cpSync(join(ROOT, 'dist', file), join(module, file));
  cpSync(join(ROOT, 'dist', LICENSES), join(project, LICENSES));
  insertBefore('publication.publish()', WRAP_CLASSES, join(module, '__init__.py'));
  insertBefore('setuptools.setup(', ADD_FILES, join(project, 'setup.py'));
  await run(project, 'python3', '-m', 'pip', 'wheel', '--no-deps', '--wheel-dir', outdir, '.');
}
