"""Google's warnings that this host is about to go."""

from __future__ import annotations

import time
from contextlib import suppress

from . import pace
from .metadata import Metadata
from .web import CallFailed


class Notices:
    def __init__(self, metadata: Metadata) -> None:
        self._metadata = metadata
        self.is_preempted = False
        self.is_shutting_down = False
        # It may be an hour away, so a job that runs is left to run.
        self.maintenance_is_due = False

    @property
    def is_going(self) -> bool:
        return self.is_preempted or self.is_shutting_down

    @property
    def pending(self) -> str | None:
        if self.is_going:
            return "it is being preempted" if self.is_preempted else "it is shutting down"
        return "Google has announced maintenance" if self.maintenance_is_due else None

    def watch(self) -> None:
        while True:
            with suppress(CallFailed):
                self.is_preempted |= self._metadata.get("preempted") == "TRUE"
                self.maintenance_is_due = self._metadata.get("maintenance-event").startswith("TERMINATE")
            time.sleep(pace.NOTICE_POLL)
