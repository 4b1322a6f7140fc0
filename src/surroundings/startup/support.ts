/** The shell that makes the steps work on a host that has only just booted. A function named after a program wraps it. */
import { stepsThenSupport } from '../../contract/support-block';
import { METADATA_TTL_SECONDS, RENAME_DIR_LIMIT, USUAL_CACHE_MIB } from '../storage/fuse';

const FAILURE_NOTICE = `report_outcome() {
  local status=$? notice=\${TPU_STARTUP_ROOT:-}/etc/motd.d/tpu-startup
  [ "$status" -ne 0 ] || { rm -f -- "$notice" 2>/dev/null; return 0; }
  echo "startup step $startup_step failed with status $status" >&2
  { mkdir -p "\${notice%/*}" && printf '%s\\n' "TPU startup step $startup_step failed with status $status." \\
    'See: sudo journalctl -u google-startup-scripts' >"$notice"; } 2>/dev/null || true
}
trap report_outcome EXIT`;

// A startup script has no HOME, and 1,024 open files, which is too few for a multislice coordinator.
const AS_AT_LOGIN = `export HOME=\${HOME:-/root}
[ "$(ulimit -Sn)" != 1024 ] || ulimit -Sn 100000 2>/dev/null || ulimit -Sn hard`;

// A new grant can take seven minutes to be seen, and a NAT or the package lock a few. Any other failure is final.
const retryThen = (onSuccess: string): string => `retry() {
  local output status waited=0 pause=2
  while :; do
    status=0
    output=$("$@" 2>&1) || status=$?
    [ "$status" -ne 0 ] || ${onSuccess}
    [ -z "$output" ] || echo "$output" >&2
    grep -qiE '403|permission.?denied|forbidden|does not have|unavailable|timed? ?out|resolv|unreachable|connect|get lock|too early' <<<"$output" || return "$status"
    [ "$waited" -lt 600 ] || return "$status"
    echo "trying again in $pause s" >&2
    sleep "$pause"
    waited=$((waited + pause)) pause=$((pause < 16 ? pause * 2 : 30))
  done
}`;

const RETRY = retryThen('return 0');
// It tells which versions pip chose.
const RETRY_PIP = retryThen(`{ grep '^Successfully installed' <<<"$output" || true; return 0; }`);

const APT = `apt_install() {
  retry apt-get update --allow-releaseinfo-change -o APT::Update::Error-Mode=any
  retry env DEBIAN_FRONTEND=noninteractive apt-get install -y -o DPkg::Lock::Timeout=300 "$@"
}`;

const GCLOUD = `gcloud() {
  PATH=$PATH:\${TPU_STARTUP_ROOT:-}/snap/bin
  for _ in {1..60}; do
    type -P gcloud >/dev/null && break
    sleep 2
  done
  type -P gcloud >/dev/null || retry snap install google-cloud-cli --classic
  retry command gcloud "$@"
}`;

const GCSFUSE = `gcsfuse() {
  if ! type -P gcsfuse >/dev/null; then
    local apt=\${TPU_STARTUP_ROOT:-}/etc/apt repository=https://packages.cloud.google.com/apt
    mkdir -p "$apt/keyrings" "$apt/sources.list.d"
    retry curl -fsSL -o "$apt/keyrings/gcsfuse.asc" "$repository/doc/apt-key.gpg"
    grep -qs gcsfuse- "$apt"/sources.list.d/* ||
      echo "deb [signed-by=$apt/keyrings/gcsfuse.asc] $repository gcsfuse-$(lsb_release -cs) main" >"$apt/sources.list.d/gcsfuse.list"
    apt_install gcsfuse
  fi
  # What follows these overrides them.
  local own=() ttl=${METADATA_TTL_SECONDS.readOnly}
  [[ $* != *' -o rw,'* ]] || own+=(--rename-dir-limit=${RENAME_DIR_LIMIT}) ttl=${METADATA_TTL_SECONDS.writable}
  # Before 2.4 there is no such flag, nor a cache that never expires.
  [[ $* == *-cache-ttl* || $* == *--profile=* || $(dpkg-query -Wf '\${Version}' gcsfuse 2>/dev/null) =~ ^([01]|2\\.[0-3])\\. ]] ||
    own+=(--metadata-cache-ttl-secs="$ttl")
  [[ $* != *--file-cache-* || $* == *--cache-dir=* ]] ||
    own+=(--cache-dir="/dev/shm/gcsfuse\${*: -1}" --file-cache-max-size-mb=${USUAL_CACHE_MIB})
  [[ $* != *--config-file=* ]] || own=()
  retry command gcsfuse "\${own[@]}" "$@"
}`;

// Every user can read what is below /opt, and only root what uv would put in its home.
const UV = `python_environment() {
  local tools=\${TPU_STARTUP_ROOT:-}/opt/uv present=--allow-existing
  [[ ! -x $1/bin/pip || $("$1/bin/python" --version 2>&1). != "Python $2."* ]] || return 0
  if [ ! -x "$tools/bin/uv" ]; then
    python3 -m venv "$tools" >/dev/null 2>&1 || { apt_install python3-venv && python3 -m venv "$tools"; }
    retry "$tools/bin/pip" install uv==0.13.15
  fi
  [ ! -e "$1/pyvenv.cfg" ] || present=--clear
  retry env UV_PYTHON_INSTALL_DIR="$tools/python" "$tools/bin/uv" venv --no-project --seed "$present" --python "$2" "$1"
}`;

const MOUNT = `mount() {
  command mount "$@"
  [[ $2 == ro,* ]] || resize2fs "$3" >/dev/null 2>&1 || echo "could not grow the file system on $3" >&2
}`;

const NFS = `mount_nfs() {
  type -P mount.nfs >/dev/null || apt_install nfs-common
  retry command mount -t nfs -o "$1,hard,timeo=600,retrans=3,_netdev" "$2" "$3"
}`;

// The module is built for one kernel, so a host that has booted a newer one installs it again.
const LUSTRE = `mount_lustre() {
  if ! type -P mount.lustre >/dev/null || ! modprobe lustre 2>/dev/null; then
    local apt=\${TPU_STARTUP_ROOT:-}/etc/apt repository=https://us-apt.pkg.dev
    mkdir -p "$apt/keyrings" "$apt/sources.list.d"
    retry curl -fsSL -o "$apt/keyrings/lustre-client.asc" "$repository/doc/repo-signing-key.gpg"
    grep -qs lustre-client- "$apt"/sources.list.d/* ||
      echo "deb [signed-by=$apt/keyrings/lustre-client.asc] $repository/projects/lustre-client-binaries lustre-client-ubuntu-$(lsb_release -cs) main" >"$apt/sources.list.d/lustre-client.list"
    apt_install "lustre-client-modules-$(uname -r)" lustre-client-utils ||
      { echo "Google may have no Lustre client for the kernel $(uname -r). Use another image, or Filestore." >&2; return 1; }
    modprobe lustre
  fi
  retry command mount -t lustre -o "$1,_netdev" "$2" "$3"
}`;

const FUNCTIONS = {
  mount: [MOUNT],
  nfs: [RETRY, APT, NFS],
  lustre: [RETRY, APT, LUSTRE],
  gcloud: [RETRY, GCLOUD],
  gcsfuse: [RETRY, APT, GCSFUSE],
  pip: [RETRY, APT],
  uv: [RETRY, APT, UV],
};
export type Tool = keyof typeof FUNCTIONS;

/** Steps that are only the user's own scripts need none. */
export function withSupport(steps: string, tools: readonly Tool[]): string {
  if (tools.length === 0) return steps;
  const retry = tools.includes('pip') || tools.includes('uv') ? RETRY_PIP : RETRY;
  const needed = tools.flatMap((tool) => FUNCTIONS[tool]).map((each) => (each === RETRY ? retry : each));
  const functions = new Set([FAILURE_NOTICE, AS_AT_LOGIN, ...needed]);
  return stepsThenSupport(steps, `${[...functions].join('\n')}\n`);
}
