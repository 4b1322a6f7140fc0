/**
 * The shell behind each startup step. Every value goes through shellQuote.
 * Changing what a step renders for the same options replaces users' TPUs. Improve support.ts instead.
 */
import type { ITpuBucket, ITpuStorage } from '../../app/interfaces';
import { shellQuote } from '../../terraform/shell';
import { asToken } from '../../terraform/tokens';
import { type Tool, withSupport } from './support';

export interface Step {
  readonly title: string;
  readonly shell: string;
  readonly tool?: Tool;
  /** The user's own script, when that is all the step is. */
  readonly source?: string;
  /** The rest is what the step needs of its TPU, for the checks. */
  readonly mountPath?: string;
  readonly disk?: { readonly deviceName: string; readonly readOnly: boolean };
  readonly mount?: {
    readonly bucket: ITpuBucket;
    readonly readOnly: boolean;
    readonly cacheDir?: string;
    readonly cacheMib?: number;
  };
  /** The file system or the disk that it mounts, and of a disk the path, since the TPU must attach it. */
  readonly volume?: ITpuStorage;
  readonly attaches?: string;
  readonly secret?: string;
  readonly secretPath?: string;
  readonly pip?: Packages;
}

interface Packages {
  readonly packages: readonly string[];
  readonly environment: string;
  readonly python?: string;
}

/** Runs from a file, so that the script's own shebang, options and `exit` mean what they would alone. */
export function scriptStep(source: string, title: string): Step {
  const interpreter = source.startsWith('#!') ? '' : 'bash ';
  return {
    title,
    source,
    // A script that stands alone is never quoted.
    get shell(): string {
      return `step_file=$(mktemp)
# shellcheck disable=SC2016,SC1003,SC2026,SC1112
printf '%s' ${shellQuote(source)} >"$step_file"
chmod 700 "$step_file"
${interpreter}"$step_file"
rm -f -- "$step_file"`;
    },
  };
}

/** An option's value, in which a hand-written reference resolves as a token does. */
const quoted = (value: string): string => shellQuote(asToken(value));

const assign = (variable: string, value: string): string =>
  `# shellcheck disable=SC2016,SC1003,SC2089,SC2209\n${variable}=${quoted(value)}`;

export function diskStep(deviceName: string, mountPath: string, readOnly: boolean): Step {
  // Only blkid's status 2 means that it found nothing. Any other failure must not lead to a format.
  const mountWritable = `probe=0
  blkid -p "$device" >/dev/null || probe=$?
  if [ "$probe" -eq 2 ]; then
    mkfs.ext4 -m 0 -E lazy_itable_init=0,lazy_journal_init=0,discard "$device"
  elif [ "$probe" -ne 0 ]; then
    echo "cannot tell whether $device is blank" >&2
    exit "$probe"
  fi
  mount -o discard,defaults "$device" "$target"
  chmod 1777 "$target"`;
  const shell = `${assign('device', `/dev/disk/by-id/google-${deviceName}`)}
${assign('target', mountPath)}
for _ in {1..60}; do
  lsblk "$device" >/dev/null 2>&1 && break
  sleep 1
done
lsblk "$device" >/dev/null
mkdir -p "$target"
if ! mountpoint -q "$target"; then
  ${readOnly ? 'mount -o ro,noload "$device" "$target"' : mountWritable}
fi`;
  return { title: 'mount a disk', shell, tool: 'mount', mountPath, disk: { deviceName, readOnly } };
}

export function bucketStep(
  bucket: ITpuBucket,
  mountPath: string,
  readOnly: boolean,
  flags: readonly string[],
): Step {
  const shell = `${assign('bucket', bucket.bucketName)}
${assign('target', mountPath)}
mkdir -p "$target"
if ! mountpoint -q "$target"; then${flags.length > 0 ? '\n  # shellcheck disable=SC2016,SC1003' : ''}
  gcsfuse --implicit-dirs --file-mode=666 --dir-mode=777 -o ${readOnly ? 'ro' : 'rw'},allow_other${flags.map((flag) => ` ${quoted(flag)}`).join('')} "$bucket" "$target"
fi`;
  const valueOf = (name: string): string | undefined =>
    flags.find((flag) => flag.startsWith(name))?.slice(name.length);
  const size = valueOf('--file-cache-max-size-mb=');
  const mount = {
    bucket,
    readOnly,
    cacheDir: valueOf('--cache-dir='),
    cacheMib: size ? Number(size) : undefined,
  };
  return { title: 'mount a bucket', shell, tool: 'gcsfuse', mountPath, mount };
}

interface FileSystemMount {
  readonly client: 'nfs' | 'lustre';
  readonly remote: string;
  readonly mountPath: string;
  readonly readOnly: boolean;
  /** Lets every user write in its top folder, which at first only root can. */
  readonly opensToAll: boolean;
}

export function fileSystemStep({ client, remote, mountPath, readOnly, opensToAll }: FileSystemMount): Step {
  const shell = `${assign('remote', remote)}
${assign('target', mountPath)}
mkdir -p "$target"
if ! mountpoint -q "$target"; then
  mount_${client} ${readOnly ? 'ro' : 'rw'} "$remote" "$target"${opensToAll ? '\n  chmod 1777 "$target"' : ''}
fi`;
  return { title: 'mount a file system', shell, tool: client, mountPath };
}

interface SecretTarget {
  readonly secret: string;
  readonly version: string;
  readonly project?: string;
  readonly path?: string;
  readonly environmentVariable?: string;
  readonly owner?: string;
}

export function secretStep({
  secret,
  version,
  project,
  path,
  environmentVariable,
  owner,
}: SecretTarget): Step {
  const inProject = project === undefined ? '' : ` --project=${quoted(project)}`;
  // mktemp makes the file private, and it is moved into place only after the download has succeeded.
  const shell = [
    path === undefined
      ? 'secret_file=$(mktemp)'
      : `${assign('target', path)}\nmkdir -p "\${target%/*}/"\nsecret_file=$(mktemp "$target.XXXXXX")`,
    `gcloud secrets versions access ${quoted(version)} --secret=${quoted(secret)}${inProject} --out-file="$secret_file"`,
    environmentVariable && `secret_value=$(<"$secret_file")\nexport ${environmentVariable}="$secret_value"`,
    // A login user exists only once the guest agent has seen their key.
    owner &&
      `for _ in {1..60}; do\n  id -- ${quoted(owner)} >/dev/null 2>&1 && break\n  sleep 2\ndone\nchown -- ${quoted(owner)} "$secret_file"`,
    path === undefined ? 'rm -f -- "$secret_file"' : 'mv -fT "$secret_file" "$target"',
  ];
  return {
    title: 'fetch a secret',
    shell: shell.filter(Boolean).join('\n'),
    tool: 'gcloud',
    secret,
    secretPath: path,
  };
}

/** Ubuntu's own Python refuses a bare pip, so the packages go into an environment that later steps find on their PATH. */
export function pipStep(pip: Packages): Step {
  const { packages, environment, python } = pip;
  const withOwnPython = `if [ ! -x "$environment/bin/pip" ] && ! python3 -m venv "$environment" >/dev/null 2>&1; then
  apt_install python3-venv
  python3 -m venv "$environment"
fi`;
  const shell = `${assign('environment', environment)}
${python === undefined ? withOwnPython : `python_environment "$environment" ${quoted(python)}`}
# shellcheck disable=SC2016,SC1003
retry "$environment/bin/pip" install ${packages.map(quoted).join(' ')}
export PATH="$environment/bin:$PATH"`;
  return { title: 'install Python packages', shell, tool: python === undefined ? 'pip' : 'uv', pip };
}

export function renderSteps(steps: readonly Step[]): string {
  if (steps.length === 0) return '';
  if (steps.length === 1 && steps[0].source !== undefined) return steps[0].source;
  const body = steps.map(
    ({ title, shell }, index) => `startup_step='${index + 1} of ${steps.length} (${title})'\n${shell}\n`,
  );
  const tools = steps.flatMap(({ tool }) => tool ?? []);
  return `#!/bin/bash
set -euo pipefail
report_failure() {
  local status=$?
  [ "$status" -eq 0 ] || echo "startup step $startup_step failed with status $status" >&2
}
trap report_failure EXIT
${withSupport(`\n${body.join('\n')}`, tools)}`;
}
