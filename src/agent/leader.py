"""Host 0 holds the lease, and alone writes the control object. Each write is a compare-and-swap."""

from __future__ import annotations

import json
import time
from typing import Any

from . import pace, rules
from .bucket import Bucket, Listed
from .formats import CONTROL, ORDER, REPORT_PREFIX, SPEC, VERSION, Control, Holder, Report
from .metadata import Identity
from .silence import Silence

# The server gives its times in whole seconds.
CLOCK_ERROR = 1


class Leader:
    def __init__(self, bucket: Bucket, identity: Identity) -> None:
        self._bucket = bucket
        self._identity = identity
        self._holder: Holder = {"tpu": identity.tpu, "machine": identity.machine, "hosts": identity.hosts}
        self._known: dict[str, tuple[Any, str | None]] = {}
        self._silences = [Silence() for _ in range(identity.hosts)]
        self._phase: tuple[str, str] | None = None
        self._phase_began = self._written_at = time.monotonic()
        self._ran_for = 0.0

    def step(self, is_reliable: bool) -> None:
        """`is_reliable` is false just after a call has failed, when a host's silence proves nothing."""
        listing = self._bucket.list()
        (spec, spec_generation), (order, _), (found, generation) = (
            self._read(name, listing) for name in (SPEC, ORDER, CONTROL)
        )
        control: Control = found or Control(version=VERSION)
        if (spec is None and found is None) or self._is_leased_to_rival(control, generation, listing):
            return
        now = self._bucket.now()
        if control.get("holder") != self._holder:
            control = rules.take_over(control, self._holder, now)
        control = {**rules.obey(control, spec, order, now), "specGeneration": spec_generation}
        hosts = [self._see(host, control, listing, is_reliable) for host in range(self._identity.hosts)]
        if spec is not None:
            in_phase_for = self._time_in_phase(control)
            control = rules.advance(control, rules.Situation(spec, hosts, now, in_phase_for, self._ran_for))
        if control != found or time.monotonic() - self._written_at >= pace.LEADER_HEARTBEAT:
            self._write(control, generation)

    def _read(self, name: str, listing: dict[str, Listed]) -> tuple[Any, str | None]:
        if name not in listing:
            return None, None
        if self._known.get(name, (None, None))[1] != listing[name].generation:
            self._known[name] = self._bucket.read(name)
        return self._known[name]

    def _is_leased_to_rival(
        self, control: Control, generation: str | None, listing: dict[str, Listed]
    ) -> bool:
        if control.get("holder", self._holder)["tpu"] == self._identity.tpu:
            return False
        age = self._bucket.now() - listing[CONTROL].written_at - CLOCK_ERROR
        return generation != listing[CONTROL].generation or age < pace.SILENT

    def _see(self, host: int, control: Control, listing: dict[str, Listed], is_reliable: bool) -> rules.Seen:
        listed = listing.get(f"{REPORT_PREFIX}{host:03}.json")
        report: Report = json.loads(listed.metadata.get("report", "{}")) if listed else {}
        silence = self._silences[host]
        silence.observe(listed.generation if listed else None, is_reliable)
        is_current = (report.get("tpu"), report.get("attemptId")) == (
            self._identity.tpu,
            control.get("attemptId"),
        )
        return rules.Seen(report if is_current else {}, silence.seconds, is_current or silence.was_broken)

    def _time_in_phase(self, control: Control) -> float:
        now, phase = time.monotonic(), (control.get("attemptId", ""), control["phase"])
        if phase != self._phase:
            had_run = self._phase == (phase[0], "RUNNING")
            self._ran_for = now - self._phase_began if had_run else 0
            self._phase, self._phase_began = phase, now
        return now - self._phase_began

    def _write(self, control: Control, generation: str | None) -> None:
        now, hardware = time.monotonic(), self._identity.hardware
        used = dict(control.get("sliceSeconds", {}))
        used[hardware] = round(used.get(hardware, 0) + (now - self._written_at) * self._identity.slices, 1)
        control = {**control, "sliceSeconds": used, "heartbeatSeconds": pace.LEADER_HEARTBEAT}
        # If the reply is lost, the next step reads what arrived.
        written = self._bucket.write(CONTROL, json.dumps(control, indent=1).encode(), generation or "0")
        self._known[CONTROL], self._written_at = (control, written), now
