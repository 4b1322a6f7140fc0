"""A host's exchange with the bucket. It has a thread of its own, so that no call delays a stop."""

from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from . import pace
from .bucket import Bucket
from .formats import CONTROL, ENDINGS, REPORT_PREFIX, SPEC, Control, Report, Spec
from .leader import Leader
from .metadata import Identity
from .silence import Silence
from .web import CallFailed


@dataclass(frozen=True)
class View:
    """The control object, while this TPU holds the lease."""

    control: Control
    # None until the spec of the control object's run has been read.
    spec: Spec | None
    # The lease was renewed after this time.
    renewed_after: float
    is_leader_silent: bool


class Link:
    def __init__(self, bucket: Bucket, identity: Identity) -> None:
        self.view: View | None = None
        self._bucket = bucket
        self._identity = identity
        self._leader = Leader(bucket, identity) if identity.host == 0 else None
        self._wake = threading.Event()
        self._report: Report = {}
        self._sent: Report = {}
        self._sent_at = self._changed_at = self._renewed_after = self._read_at = -float("inf")
        self._spec: Spec | None = None
        self._generation: str | None = None
        self._spec_generation: str | None = None
        self._silence = Silence()
        self._is_reliable = False
        self._complaint = ""

    def tell(self, report: Report) -> None:
        if report != self._report:
            self._report, self._changed_at = report, time.monotonic()
            self._wake.set()

    @property
    def has_told(self) -> bool:
        return self._sent == self._report

    def exchange(self) -> None:
        while True:
            began = time.monotonic()
            self._wake.clear()
            succeeded = [self._try(step) for step in (self._send, self._lead, self._read)]
            self._is_reliable = all(succeeded)
            time.sleep(pace.QUICK_POLL)
            is_changing = self.view is None or self.view.control["phase"] not in ("RUNNING", *ENDINGS)
            if not (is_changing and began - self._changed_at < pace.QUICK_FOR):
                self._wake.wait(pace.POLL - pace.QUICK_POLL)

    def _try(self, step: Callable[[], None]) -> bool:
        try:
            step()
        except CallFailed as error:
            self._is_reliable = False
            if str(error) != self._complaint:
                print(f"{self._bucket.url}: {error}", file=sys.stderr)
            self._complaint = str(error)
            return False
        return True

    def _send(self) -> None:
        report, now = self._report, time.monotonic()
        if (
            self.view is None
            or not report
            or (report == self._sent and now - self._sent_at < pace.HOST_HEARTBEAT)
        ):
            return
        text = json.dumps(report, ensure_ascii=False)
        # A write whose reply is lost may have arrived.
        self._sent = {}
        # A listing has each object's metadata, so one call gives the leader every report.
        name = f"{REPORT_PREFIX}{self._identity.host:03}.json"
        self._bucket.write(name, text.encode(), metadata={"report": text})
        self._sent, self._sent_at = report, now

    def _lead(self) -> None:
        if self._leader:
            self._leader.step(self._is_reliable)

    def _read(self) -> None:
        began = time.monotonic()
        control, generation = self._bucket.read(CONTROL)
        if generation != self._generation:
            self._generation, self._renewed_after = generation, self._read_at
        self._read_at = began
        self._silence.observe(generation, self._is_reliable)
        if control is None or control.get("holder", {}).get("tpu") != self._identity.tpu:
            self.view = None
            return
        try:
            if control["specGeneration"] not in (None, self._spec_generation):
                self._spec, self._spec_generation = self._bucket.read(SPEC)
        finally:
            spec = self._spec if self._spec and self._spec["runId"] == control["runId"] else None
            self.view = View(control, spec, self._renewed_after, self._silence.seconds >= pace.SILENT)
