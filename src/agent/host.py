"""Does on one host what the control object says. It makes no call that could block."""

from __future__ import annotations

import time
from functools import partial

from . import pace
from .device import Device
from .formats import DEFAULT_STOP_GRACE_SECONDS, Report
from .link import Link, View
from .machine import Machine
from .notices import Notices
from .preparation import Preparation
from .process import Process

LONGEST_MESSAGE = 500


class Host:
    def __init__(self, machine: Machine, link: Link, notices: Notices) -> None:
        self._machine = machine
        self._link = link
        self._notices = notices
        self._device = Device(machine.root)
        self._report: Report = {}
        self._attempt = 0
        self._preparation: Preparation | None = None
        self._job: Process | None = None
        # The attempt that each belongs to, which is the one before while the next is being prepared.
        self._preparation_of = self._job_of = ""
        self._job_attempt = 0
        self._grace: float = DEFAULT_STOP_GRACE_SECONDS
        self._may_have_rival = False
        self._killed_at = self._looked_at = -float("inf")
        self._busy_since: float | None = None
        self._leaving_since: float | None = None

    def step(self) -> bool:
        """Returns false when the agent is to exit."""
        view = self._link.view
        if view and view.spec:
            self._grace = view.spec.get("stopGraceSeconds", DEFAULT_STOP_GRACE_SECONDS)
            self._may_have_rival = view.spec.get("mayHaveRival", False)
        if view and view.control.get("attemptId") != self._report.get("attemptId"):
            self._begin(view)
        self._collect_job()
        may_run = self._guard(view)
        if view and view.control["phase"] == "PREPARING":
            self._prepare(view)
        elif view and view.control["phase"] in ("RUNNING", "SETTLING"):
            self._run(view, may_run)
        elif view:
            self._stop(view)
        self._link.tell({**self._report})
        return not self._may_leave()

    def _begin(self, view: View) -> None:
        """An agent that comes upon an attempt that is under way has lost its part of it."""
        phase = view.control["phase"]
        has_lost_it = phase in ("RUNNING", "SETTLING") or (phase == "STOPPING" and not self._report)
        self._attempt, self._busy_since = view.control.get("attempt", 0), None
        self._report = {
            "tpu": self._machine.identity.tpu,
            "attemptId": view.control.get("attemptId", ""),
            "state": "PREPARING" if phase == "PREPARING" else "ENDED",
            "wasInterrupted": has_lost_it,
        }

    def _guard(self, view: View | None) -> bool:
        """Stops a job that may not go on, whatever the phase, and returns whether one may run."""
        if view and view.control["phase"] != "PREPARING" and self._notices.pending:
            self._report["wasInterrupted"] = True
        if not view or (self._may_have_rival and time.monotonic() - view.renewed_after >= pace.LEASE_HELD):
            grace = 0.0
        elif view.is_leader_silent or self._notices.is_going:
            grace = self._grace
        else:
            return True
        if self._job:
            self._job.stop(grace)
            self._report["wasInterrupted"] |= self._job_of == self._report["attemptId"]
        return False

    def _prepare(self, view: View) -> None:
        preparation = self._preparation_for(view)
        if not preparation or self._report["state"] != "PREPARING":
            return
        if not preparation.is_over:
            self._report["waitsFor"] = preparation.steps.current
        elif not self._end_job(self._grace) or preparation.has_other_agent:
            return
        elif preparation.failure:
            self._fail(str(preparation.failure), preparation.failure.lines, time.time())
        elif self._notices.pending:
            self._report["waitsFor"] = self._notices.pending
        elif self._is_device_free():
            preparation.clear_the_way()
            self._report.update({"state": "READY", "waitsFor": None, "isStuck": False})

    def _preparation_for(self, view: View) -> Preparation | None:
        if self._preparation_of == self._report["attemptId"]:
            return self._preparation
        if not self._end_preparation() or not view.spec:
            return None
        self._preparation = Preparation(self._machine, view.spec, self._attempt)
        self._preparation_of = self._report["attemptId"]
        return self._preparation

    def _is_device_free(self) -> bool:
        now = time.monotonic()
        if now - self._looked_at < pace.QUICK_POLL or (
            now - self._killed_at < pace.AFTER_KILL and self._device.files
        ):
            return False
        holder = self._device.holder()
        if holder is None:
            self._device.remove_stale_lock()
            return True
        self._looked_at, self._busy_since = now, self._busy_since or now
        self._report.update(
            {"waitsFor": f"{holder} has the TPU", "isStuck": now - self._busy_since >= pace.STUCK}
        )
        return False

    def _run(self, view: View, may_run: bool) -> None:
        state = self._report["state"]
        if state == "READY" and may_run and not self._report["wasInterrupted"]:
            self._start()
        elif state in ("PREPARING", "READY"):
            # The leader went by what this host said before it rebooted, or before a notice.
            self._report.update({"state": "ENDED", "wasInterrupted": True})
        elif self._job and view.spec:
            limit = view.spec.get("silenceLimitSeconds", float("inf"))
            self._report["isSilent"] = time.monotonic() - self._job.output_at >= limit

    def _start(self) -> None:
        assert self._preparation and self._preparation.command
        command, logs = self._preparation.command, self._machine.logs
        logs.note(self._attempt, f"Attempt {self._attempt} starts.")
        try:
            self._job = Process(command, self._machine.job_mark, partial(logs.write, self._attempt))
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            self._fail(f"The command {command.words[0]!r} could not be started: {reason}.", "", time.time())
        else:
            self._job_of, self._job_attempt = self._report["attemptId"], self._attempt
            self._report["state"] = "RUNNING"

    def _collect_job(self) -> None:
        job = self._job
        if not job or job.status is None:
            return
        self._job = None
        if job.was_killed or job.status < 0:
            self._killed_at = time.monotonic()
        is_current = self._job_of == self._report["attemptId"]
        if is_current and job.status != 0 and not job.was_stopped:
            self._fail(f"The job {job.outcome}.", job.last_lines, job.ended_at or 0)
            return
        self._machine.logs.note(
            self._job_attempt, f"The job {'was told to stop, and ' * job.was_stopped}{job.outcome}."
        )
        self._machine.logs.flush()
        if is_current and self._preparation:
            self._report["state"] = "ENDED"
            self._report["hasSucceeded"] = not job.was_stopped
            self._report["hasDoneFile"] = self._preparation.done_file.exists()

    def _fail(self, message: str, lines: str, at: float) -> None:
        self._machine.logs.note(self._attempt, message)
        self._machine.logs.flush()
        host = self._machine.identity.host
        self._report["failure"] = {
            "host": host,
            "at": at,
            "message": message[:LONGEST_MESSAGE],
            "lines": lines,
        }
        self._report.update({"state": "ENDED", "waitsFor": None})

    def _stop(self, view: View) -> None:
        # After a crash the job's peers are gone, so it could save nothing.
        grace = min(self._grace, pace.SHORT_GRACE) if view.control["phase"] == "STOPPING" else self._grace
        if all([self._end_preparation(), self._end_job(grace)]) and self._machine.logs.flush():
            self._report.update({"state": "STOPPED", "waitsFor": None, "isStuck": False})

    def _end_preparation(self) -> bool:
        if self._preparation:
            self._preparation.steps.cancel()
        return not self._preparation or self._preparation.is_over

    def _end_job(self, grace: float) -> bool:
        if self._job:
            self._job.stop(grace)
            is_stuck = time.monotonic() - self._job.kill_at >= pace.STUCK
            self._report.update({"waitsFor": "waiting for the job to stop", "isStuck": is_stuck})
        return not self._job

    def _may_leave(self) -> bool:
        """The loader that follows fetches the agent, and the run's address, anew."""
        is_outdated = self._preparation is not None and self._preparation.has_other_agent
        if self._job or not (is_outdated or self._notices.run_has_left or self._notices.is_shutting_down):
            return False
        self._leaving_since = self._leaving_since or time.monotonic()
        is_tidy = all([self._end_preparation(), self._machine.logs.flush(), self._link.has_told])
        return is_tidy or time.monotonic() - self._leaving_since >= pace.SHORT_GRACE
