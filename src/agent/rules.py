"""The leader's decisions: pure functions from what the bucket holds to the next control object.

An attempt goes from PREPARING to RUNNING, and always ends in STOPPING, which every host must answer. Only
then is it judged. So an exit that a lost host caused is never taken for a crash, or for the end of the job.
"""

from __future__ import annotations

import uuid
from dataclasses import dataclass

from . import pace
from .formats import (
    DEFAULT_MAX_RESTARTS,
    ENDINGS,
    Cause,
    Control,
    Failure,
    Holder,
    Order,
    Phase,
    Report,
    Spec,
)


@dataclass(frozen=True)
class Seen:
    """One host, as the leader sees it. The report is empty unless it is about this attempt."""

    report: Report
    silent_for: float
    has_booted: bool


@dataclass(frozen=True)
class Situation:
    spec: Spec
    hosts: list[Seen]
    now: float
    in_phase_for: float
    # How long the attempt ran, if it has.
    ran_for: float


def take_over(control: Control, holder: Holder, now: float) -> Control:
    """Another TPU carries on. Its hosts have no part in the attempt that was under way."""
    taken: Control = {**control, "holder": holder}
    if "phase" not in control or control["phase"] in ENDINGS:
        return taken
    return {**_next_attempt(taken, now), "preemptions": control["preemptions"] + 1}


def obey(control: Control, spec: Spec | None, order: Order | None, now: float) -> Control:
    """Applies what Terraform and the command have written."""
    if spec is None:
        return control if control["phase"] in ENDINGS else {**_enter(control, "STOPPED", now), "runId": ""}
    if control.get("deployment") != spec["deployment"]:
        control = {**control, "deployment": spec["deployment"], "preemptions": 0, "sliceSeconds": {}}
    action = None
    if order and order["id"] != control.get("orderId"):
        control = {**control, "orderId": order["id"]}
        action = order["action"] if order["runId"] == spec["runId"] else None
    if action == "restart" or control.get("runId") != spec["runId"]:
        control = {**_next_attempt(control, now), "runId": spec["runId"], "restarts": 0, "failure": None}
    return _enter(control, "STOPPED", now) if action == "stop" else control


def advance(control: Control, situation: Situation) -> Control:
    phase, now = control["phase"], situation.now
    if phase in ENDINGS:
        return control
    reports = [host.report for host in situation.hosts]
    is_host_lost = any(host.silent_for >= pace.SILENT for host in situation.hosts)
    if phase == "STOPPING":
        if is_host_lost:
            control = {**control, "cause": "interruption"}
        return (
            _judge(control, situation)
            if _all_are("STOPPED", reports)
            else _wait("STOPPED", control, situation)
        )
    if any("failure" in report for report in reports):
        return _stop(control, "crash", now)
    if phase == "PREPARING":
        is_due = situation.in_phase_for >= _backoff(control["restarts"]) and not is_host_lost
        is_ready = _all_are("READY", reports) and is_due
        return _enter(control, "RUNNING", now) if is_ready else _wait("READY", control, situation)
    if is_host_lost or any(each.get("state") == "ENDED" and each.get("wasInterrupted") for each in reports):
        return _stop(control, "interruption", now)
    if phase == "SETTLING":
        return (
            _stop(control, "finish", now) if situation.in_phase_for >= _settling(situation.spec) else control
        )
    if all(report.get("hasSucceeded") for report in reports):
        return _enter(control, "SETTLING", now)
    is_silent = all(report.get("isSilent") or report.get("hasSucceeded") for report in reports)
    return _stop(control, "silence", now) if is_silent else control


def _judge(control: Control, situation: Situation) -> Control:
    spec, now = situation.spec, situation.now
    reports = [host.report for host in situation.hosts]
    if control["cause"] == "interruption" or any(report.get("wasInterrupted") for report in reports):
        return _next_attempt(control, now)
    failure = _first_failure(control, spec, reports)
    if failure is None:
        return {**_enter(control, "SUCCEEDED", now), "failure": None}
    was_healthy = control["cause"] == "crash" and situation.ran_for >= pace.HEALTHY_ATTEMPT
    restarts = 0 if was_healthy else control["restarts"]
    control = {**control, "failure": {**failure, "attempt": control["attempt"]}}
    if restarts >= spec.get("maxRestarts", DEFAULT_MAX_RESTARTS):
        return _enter(control, "FAILED", now)
    return {**_next_attempt(control, now), "restarts": restarts + 1}


def _first_failure(control: Control, spec: Spec, reports: list[Report]) -> Failure | None:
    failures = [report["failure"] for report in reports if "failure" in report]
    if failures:
        return min(failures, key=lambda failure: failure["at"])
    if control["cause"] == "silence":
        return {"message": "No host printed anything for as long as silenceLimit."}
    if not all(report.get("hasSucceeded") for report in reports):
        return {"message": "The job was stopped before it had finished."}
    if spec.get("requireDoneFile") and not any(report.get("hasDoneFile") for report in reports):
        return {"message": "The job exited with status 0, but no host created TPU_RUN_DONE_FILE."}
    return None


def _wait(state: str, control: Control, situation: Situation) -> Control:
    """Names the host that holds the others up, and says whether only another TPU would help."""
    waits: list[tuple[bool, bool, str]] = []
    for number, host in enumerate(situation.hosts):
        if host.silent_for >= pace.SILENT and host.has_booted:
            waits.append((host.silent_for >= pace.STUCK, True, f"Host {number} has gone silent."))
        elif not host.has_booted:
            waits.append((host.silent_for >= pace.BOOT, False, f"Host {number} has not reported yet."))
        elif host.report.get("state") != state and (reason := host.report.get("waitsFor")):
            waits.append((host.report.get("isStuck", False), False, f"Host {number}: {reason}."))
    is_stuck, _, message = max(waits, key=lambda wait: wait[:2], default=(False, False, None))
    return {**control, "waitsFor": message, "isStuck": is_stuck}


def _all_are(state: str, reports: list[Report]) -> bool:
    return all(report.get("state") == state for report in reports)


def _backoff(restarts: int) -> float:
    return min(pace.BACKOFF * (restarts - 1) ** 2, pace.LONGEST_BACKOFF) if restarts else 0


def _settling(spec: Spec) -> float:
    if spec.get("requireDoneFile"):
        return 0
    return pace.SETTLING_WITH_AUTOCHECKPOINT if spec.get("autocheckpoint") else pace.SETTLING


def _enter(control: Control, phase: Phase, now: float) -> Control:
    return {**control, "phase": phase, "since": round(now), "cause": None, "waitsFor": None, "isStuck": False}


def _stop(control: Control, cause: Cause, now: float) -> Control:
    return {**_enter(control, "STOPPING", now), "cause": cause}


def _next_attempt(control: Control, now: float) -> Control:
    attempt = control.get("attempt", 0) + 1
    return {**_enter(control, "PREPARING", now), "attempt": attempt, "attemptId": uuid.uuid4().hex}
