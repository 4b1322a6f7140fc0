import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Lazy, TerraformLocal, type TerraformResource } from 'cdktf';
import { shippedFile } from '../../app/shipped-file';
import type { ChartPatch } from '../../contract/helm-releases';
import { onSynthesize } from '../../terraform/cdktf-internals';
import { literal } from '../../terraform/literal';
import { jsonOf } from '../../terraform/locals';
import { mapText } from './fields';

const FILE = 'post-render.cjs';

/** Has Helm patch what a chart renders. The list may grow until synth. */
export function patchChart(release: TerraformResource, patches: readonly ChartPatch[]): void {
  const local = new TerraformLocal(
    release,
    'Patches',
    Lazy.anyValue({ produce: () => mapText(patches, literal) }),
  );
  const args = [`charts/${FILE}`, `\${${jsonOf(local)}}`];
  release.addOverride('postrender', { binary_path: 'node', args });
  onSynthesize(release, (workingDirectory) => {
    mkdirSync(join(workingDirectory, 'charts'), { recursive: true });
    copyFileSync(shippedFile(FILE), join(workingDirectory, args[0]));
  });
}
