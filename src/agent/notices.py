"""What the metadata server says against going on: Google's warnings, and that the run has left the TPU."""

from __future__ import annotations

import time
from contextlib import suppress

from . import pace
from .metadata import Metadata
from .web import CallFailed


class Notices:
    def __init__(self, metadata: Metadata, run_url: str) -> None:
        self._metadata = metadata
        self._run_url = run_url
        self.is_preempted = False
        self.is_shutting_down = False
        # The bucket cannot tell this, since the deploy that removes a run also removes its grant.
        self.run_has_left = False
        # It may be an hour away, so a job that runs is left to run.
        self.maintenance_is_due = False

    @property
    def is_going(self) -> bool:
        return self.is_preempted or self.is_shutting_down or self.run_has_left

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
            try:
                self.run_has_left |= self._metadata.run_url() != self._run_url
            except CallFailed as error:
                self.run_has_left |= error.status == 404
            time.sleep(pace.NOTICE_POLL)
