/**
 * For a provider that the lock file lacks, the cdktf CLI runs `terraform providers lock`, which knows only registries and
 * fails on the bundled provider. The CLI reads that file line by line, comments included, so a comment can tell it that
 * the step is not needed. Terraform ignores the comment, chooses and locks the versions as always, and then drops it.
 * The bundled provider itself gets a real entry, without which `terraform init` warns that it lacks other platforms' checksums.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProviderRequirement } from '../../app/provider-versions';
import { LOCK_FILE } from '../../contract/stack-folder';
import { versionRange } from '../../formats/version-range';
import { PROVIDER_SOURCE, PROVIDER_VERSION } from './plugin-files';

const OPENING = '/* cdktf-google-tpu: this tells the cdktf CLI that `terraform init` is enough.\n';
const CLOSING = '*/\n';

/** The checksums are those of the two launchers, which never change. */
const BUNDLED_ENTRY = `provider "${PROVIDER_SOURCE}" {
  version     = "${PROVIDER_VERSION}"
  constraints = "${PROVIDER_VERSION}"
  hashes = [
    "h1:FZChSJRMmkrpdqXNJ+ajBTA309X/fucoiLjIiX5oDfs=",
    "h1:YmLniY+G5HQW+jMV7HqGoIJZtKtnPNR62c92Tg0Er3s=",
  ]
}
`;

const ended = (text: string): string => text.replace(/(?<=[^\n])$/, '\n');

const entry = (source: string, constraints: string): string =>
  `provider "${source}" {\n  constraints = "${constraints}"\n}\n`;

export function prepareLockFile(
  workingDirectory: string,
  required: Record<string, ProviderRequirement>,
): void {
  const path = join(workingDirectory, LOCK_FILE);
  const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const [own, comment = ''] = before.split(OPENING);
  const kept = own + comment.slice(comment.indexOf(CLOSING) + CLOSING.length);
  const locks = kept.includes(`"${PROVIDER_SOURCE}"`) ? kept : ended(kept) + BUNDLED_ENTRY;
  const hints = Object.entries(required)
    .map(([name, { source = name, version }]) => hintFor(locks, source, version))
    .join('');
  const after = hints ? ended(locks) + OPENING + hints + CLOSING : locks;
  if (after !== before) writeFileSync(path, after);
}

function hintFor(locks: string, source: string, constraint: string | undefined): string {
  const parts = source.split('/');
  const address = [...['registry.terraform.io', 'hashicorp'].slice(0, 3 - parts.length), ...parts].join('/');
  const shortAddress = address.split('/').slice(1).join('/');
  const field = (of: string, name: string): string | undefined =>
    new RegExp(`\\b${name}\\s*=\\s*"(.*)"`).exec(locks.split(`${of}" {`)[1]?.split('}')[0] ?? '')?.[1];
  // The CLI finds that a constraint matches itself only when it starts at the version that it names.
  if (
    constraint &&
    field(`"${address}`, 'constraints') === constraint &&
    /^(~> |>= )?[\d.]+$/.test(constraint)
  )
    return '';

  const locked = versionRange(field(`/${shortAddress}`, 'version') ?? '');
  const wanted = versionRange(constraint ?? '');
  const isOutdated = locked && wanted && (locked.from < wanted.from || locked.from >= wanted.below);
  // An entry that nothing matches makes the CLI pass -upgrade, as it would have for the real one.
  return entry(address, '>= 0.0.0') + (isOutdated ? entry(shortAddress, '< 0.0.0') : '');
}
