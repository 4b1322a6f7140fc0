"""The agent's process. systemd starts it again whenever it exits."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
import traceback
from pathlib import Path

from . import pace
from .bucket import Bucket
from .host import Host
from .link import Link
from .logs import Logs
from .machine import Machine
from .metadata import Metadata
from .notices import Notices
from .process import kill_marked


def main() -> None:
    # An agent that has lost a thread would look alive and do nothing.
    threading.excepthook = _exit_at_once
    root, metadata = Path(sys.argv[1]), Metadata()
    folder, identity = root / "var/lib/tpu-run", metadata.identity()
    bucket = Bucket(metadata.run_url(), metadata)
    machine = Machine(root, folder, metadata, identity, bucket, Logs(bucket, identity.host, folder / "logs"))
    print(f"Host {identity.host} of {identity.hosts} in {identity.tpu} follows {bucket.url}", file=sys.stderr)
    for mark in (machine.job_mark, machine.step_mark):
        kill_marked(mark)

    link, notices = Link(bucket, identity), Notices(metadata, bucket.url)
    signal.signal(signal.SIGTERM, lambda *_: setattr(notices, "is_shutting_down", True))
    for work in (link.exchange, notices.watch, machine.logs.upload):
        threading.Thread(target=work, daemon=True).start()
    host = Host(machine, link, notices)
    while host.step():
        time.sleep(pace.TICK)


def _exit_at_once(failure: threading.ExceptHookArgs) -> None:
    traceback.print_exception(failure.exc_type, failure.exc_value, failure.exc_traceback)
    os._exit(1)
