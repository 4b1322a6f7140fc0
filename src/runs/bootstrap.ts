/** The startup script of a TPU that has a run. It is the same for every run, so that no edit of the run changes it. */
import { readFileSync } from 'node:fs';
import { shippedFile } from '../app/shipped-file';
import { stepsThenSupport } from '../contract/support-block';

// A unit reads neither limits.conf nor /etc/environment by itself. With KillMode=mixed the agent alone gets SIGTERM,
// and passes it on, and nothing of the job outlives it.
const UNIT = `[Unit]
Description=TpuRun agent
After=network-online.target docker.service
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/env python3 -I $root/var/lib/tpu-run/loader.py $root/
ExecStopPost=-/usr/bin/env docker rm --force tpu-run
Restart=always
RestartSec=2
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=600
TasksMax=infinity
LimitMEMLOCK=infinity
LimitNOFILE=100000
Environment=HOME=$root/root
EnvironmentFile=-$root/etc/environment`;

const install = (): string => `root=$TPU_STARTUP_ROOT
state=$root/run/tpu-run
mkdir -p "$state" "$root/var/lib/tpu-run" "$root/etc/systemd/system" "$root/tmp/tpu_logs"
chmod 1777 "$root/tmp/tpu_logs"
hugepages=$root/sys/kernel/mm/transparent_hugepage/enabled
[ ! -w "$hugepages" ] || echo always >"$hugepages"
cat >"$root/var/lib/tpu-run/loader.py" <<'END_OF_LOADER'
${readFileSync(shippedFile('run', 'loader.py'), 'utf8')}END_OF_LOADER
cat >"$root/etc/systemd/system/tpu-run.service" <<END_OF_UNIT
${UNIT}
END_OF_UNIT
rm -f "$state/startup-status"
systemctl daemon-reload
systemctl start --no-block tpu-run.service
# The agent starts the job once the status is there, and is 0.
start_run_after() {
  local status=0
  install -m 700 /dev/null "$state/startup-script"
  cat >"$state/startup-script"
  "$state/startup-script" </dev/null || status=$?
  echo "$status" >"$state/status" && mv "$state/status" "$state/startup-status"
  return "$status"
}
`;

const END = 'END_OF_THE_STARTUP_SCRIPT_OF_THIS_TPU';

/**
 * The agent starts first, so that it can report a script of the user's that fails or never ends. `own` is that script,
 * escaped for Terraform, and the rest has no template syntax. Changing what is outside the support block replaces users' TPUs.
 */
export const bootstrap = (own = ''): string =>
  `#!/bin/bash\n${stepsThenSupport(`start_run_after <<'${END}'\n${own}\n${END}\n`, install())}`;
