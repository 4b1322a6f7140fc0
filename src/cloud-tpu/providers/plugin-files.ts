/** Puts the provider process where Terraform looks for it, below a stack's working directory. */
import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { shippedFile } from '../../app/shipped-file';
import { PROVIDER_FOLDER } from '../../contract/stack-folder';

export const PROVIDER_SOURCE = 'bundled.invalid/cdktf-google-tpu/tpuapi';
export const PROVIDER_VERSION = '1.0.0';

// Lock files hash the launchers. Changing a byte of them, their names or the version breaks every user's lock file.
const LAUNCHER =
  "#!/usr/bin/env node\nrequire(require('path').resolve('terraform.d/cdktf-google-tpu/provider.cjs'));\n";
const WINDOWS_LAUNCHER = '@node terraform.d\\cdktf-google-tpu\\provider.cjs\r\n';
const PLATFORMS = ['linux_amd64', 'linux_arm64', 'darwin_amd64', 'darwin_arm64', 'windows_amd64'];

export function writePluginFiles(workingDirectory: string): void {
  writeLaunchers(workingDirectory);
  const bundles = shippedFile('provider');
  const folder = join(workingDirectory, PROVIDER_FOLDER);
  mkdirSync(folder, { recursive: true });
  for (const file of readdirSync(bundles)) copyFileSync(join(bundles, file), join(folder, file));

  // `terraform -chdir` looks for providers before it changes folder, so the project's own folder needs the launchers too.
  if (!existsSync('cdktf.json') || relative('.', workingDirectory).startsWith('..')) return;
  writeLaunchers('.');
  writeFileSync(join('terraform.d/plugins', PROVIDER_SOURCE, '.gitignore'), '*\n');
}

function writeLaunchers(directory: string): void {
  for (const platform of PLATFORMS) {
    const folder = join(directory, 'terraform.d/plugins', PROVIDER_SOURCE, PROVIDER_VERSION, platform);
    const [extension, content] = platform.startsWith('windows')
      ? ['cmd', WINDOWS_LAUNCHER]
      : ['cjs', LAUNCHER];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `terraform-provider-tpuapi_v${PROVIDER_VERSION}.${extension}`), content, {
      mode: 0o755,
    });
  }
}
