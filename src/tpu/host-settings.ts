/** Folds the conveniences (`startupScript`, `network`, `identity`) into the fields that Google has. */
import { existsSync } from 'node:fs';
import { Fn, TerraformLocal, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { literalValues } from '../terraform/literal';
import { isKnown, known } from '../terraform/tokens';
import { checkMetadataSize, checkTagCount, warnIfTerraformRewrites } from '../validation/labels';
import type { Problems } from '../validation/problems';
import type { HostProps, ServiceAccount, VmProps } from './host-props';

export const SCRIPT_KEY = 'startup-script';
export const ALL_SCOPES = ['https://www.googleapis.com/auth/cloud-platform'];

/** The metadata with the startup script in it, escaped for Terraform. */
export function resolveMetadata(
  scope: Construct,
  props: VmProps,
  problems: Problems,
): Record<string, string> | undefined {
  const script = typeof props.startupScript === 'object' ? props.startupScript.text : props.startupScript;
  if (script === undefined && !isKnown(props.metadata)) return props.metadata;
  const written = { ...known(props.metadata) };
  const problemsOf = (key: string): Problems =>
    key === SCRIPT_KEY && script !== undefined
      ? problems.at('startupScript')
      : problems.at('metadata').at(key);

  if (script !== undefined) {
    if (SCRIPT_KEY in written) {
      const remedy =
        'It would be overwritten by the startup script. Pass it in startupScript; StartupScript.compose joins several.';
      problems.at('metadata').at(SCRIPT_KEY).refuse('CONFLICTING_PROPS', written[SCRIPT_KEY], remedy);
    }
    warnIfOnlyAPath(script, problems.at('startupScript'));
    warnIfTerraformRewrites(script, problems.at('startupScript'));
    written[SCRIPT_KEY] = script;
  }
  if (/^\uFEFF|\r\n/.test(written[SCRIPT_KEY] ?? '')) {
    const remedy =
      'It has CRLF line ends or a byte order mark, which bash cannot run. StartupScript.fromFile removes both.';
    problemsOf(SCRIPT_KEY).warn('SCRIPT_LINE_ENDINGS', written[SCRIPT_KEY], remedy);
  }
  checkMetadataSize(written, problems.at('metadata'), problemsOf);
  if (problems.refused) return undefined;

  const escaped = literalValues(written);
  if (props.metadata === undefined || isKnown(props.metadata)) return escaped;
  // `Fn` would corrupt the script, so it is passed to merge() through a Terraform local.
  const local = new TerraformLocal(scope, `Script${problems.prop}`, escaped);
  return Token.asStringMap(Fn.merge([props.metadata, local.expression]));
}

function warnIfOnlyAPath(script: string, problems: Problems): void {
  const path = script.trim();
  // An absolute path may be that of a program in the image, unless this machine has the file.
  if (
    !/^(?:gs:\/\/\S+|[\w.~/-]{1,255}\.(?:sh|bash|py))$/.test(path) ||
    (path.startsWith('/') && !existsSync(path))
  )
    return;
  const remedy = path.startsWith('gs:')
    ? "Use the metadata key 'startup-script-url'."
    : `Use StartupScript.fromFile('${path}').`;
  problems.warn(
    'SCRIPT_IS_A_PATH',
    script,
    `That is run as a command, and the hosts have no such file. ${remedy}`,
  );
}

/** For `ignore_changes`. An SSH login adds `ssh-keys`, which Google's providers would remove at the next deploy. */
export function keysThatOthersAdd({ metadata }: HostProps): string[] {
  return metadata && 'ssh-keys' in metadata ? [] : ['metadata["ssh-keys"]'];
}

export function resolveTags({ tags, network }: HostProps, problems: Problems): string[] | undefined {
  const workerTags = [network, ...(network?.extraNetworks ?? [])].flatMap((each) => each?.workerTag ?? []);
  if (workerTags.length === 0) return tags;
  if (tags && !isKnown(tags)) return Token.asList(Fn.concat([tags, workerTags]));
  return checkTagCount([...new Set([...(tags ?? []), ...workerTags])], problems.at('tags'));
}

export function resolveServiceAccount(
  { identity, serviceAccount }: HostProps,
  problems: Problems,
): ServiceAccount | undefined {
  if (!identity) return serviceAccount;
  if (serviceAccount?.email !== undefined) {
    const remedy = 'It excludes identity. Keep one of the two.';
    problems.at('serviceAccount').at('email').refuse('CONFLICTING_PROPS', serviceAccount.email, remedy);
  }
  return { ...serviceAccount, email: identity.email };
}
