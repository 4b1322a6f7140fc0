/** The programs that `init` writes, without the command. */
import { join } from 'node:path';
import { Testing } from 'cdktf';
import { TpuTesting } from 'cdktf-google-tpu/testing';
import { transformSync } from 'esbuild';
import { MANIFEST, ROOT } from '../../scripts/support/root';
import { java } from '../../src/cli/init/java';
import { python } from '../../src/cli/init/python';
import { STARTERS } from '../../src/cli/init/starters';
import { typescript } from '../../src/cli/init/typescript';

export const TEMPLATES = Object.keys(STARTERS);
const WHOLE = { project: 'my-project', state: { bucket: 'my-state', prefix: 'research' } };

export function starterProgram(template, language, given: object = WHOLE): string {
  const files = { typescript, python, java }[language].files({
    name: 'research',
    sketch: STARTERS[template].sketch({ zone: 'us-east5-a', acceleratorType: 'v6e-1', ...given }),
    source: { kind: 'folder', location: ROOT },
    manifest: MANIFEST,
  });
  const [program] = Object.values<string>(files);
  return program.replace(/['"]src['"]/, JSON.stringify(join(ROOT, 'examples/training-run')));
}

export function starterClass(template, given?: object) {
  const { code } = transformSync(starterProgram(template, 'typescript', given), {
    loader: 'ts',
    format: 'cjs',
  });
  const module: any = {};
  new Function('require', 'module', code)(require, module);
  return module.exports.TpuStack;
}

export const synthesizedStarter = (template, given?: object) =>
  TpuTesting.synth(new (starterClass(template, given))(Testing.app(), 'app'));

/** Only npm puts the command where npx finds it, and a shorter line breaks elsewhere. */
export const withoutNpx = (json) => json.replace('"npx ', '"').replaceAll(' \\\\\\n', ' ');
