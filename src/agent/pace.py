"""Every interval of the agent, in seconds. TPU_RUN_PACE multiplies them all, so that tests need not wait."""

import os

_PACE = float(os.environ.get("TPU_RUN_PACE", "1"))

TICK = min(0.2, 0.5 * _PACE)
# Cloud Storage takes one write a second for each name.
QUICK_POLL = 1.1 * _PACE
QUICK_FOR = 120 * _PACE
POLL = 5 * _PACE
NOTICE_POLL = 2 * _PACE
LEADER_HEARTBEAT = 30 * _PACE
HOST_HEARTBEAT = 60 * _PACE
FIRST_HOST_LOGS = 10 * _PACE
OTHER_HOSTS_LOGS = 300 * _PACE

# A host that may have a rival kills its job well before that rival may take the lease.
LEASE_HELD = 120 * _PACE
SILENT = 180 * _PACE
STUCK = 1200 * _PACE
BOOT = 3600 * _PACE
PREPARATION = 3600 * _PACE
# A new grant can take seven minutes to be seen.
NEW_GRANT = 600 * _PACE

SHORT_GRACE = 10 * _PACE
# libtpu hangs when it is started within a few seconds of a kill.
AFTER_KILL = 8 * _PACE
SETTLING = 45 * _PACE
# Google waits for five minutes after Autocheckpoint's signal before it takes the host.
SETTLING_WITH_AUTOCHECKPOINT = 360 * _PACE
BACKOFF = 5 * _PACE
LONGEST_BACKOFF = 120 * _PACE
HEALTHY_ATTEMPT = 6 * 3600 * _PACE
