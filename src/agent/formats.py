"""The objects in a run's folder. docs/run-format.md describes them, and contract/run.ts has the same."""

from __future__ import annotations

from typing import Literal, TypedDict

VERSION = 1
SPEC = "spec.json"
ORDER = "order.json"
CONTROL = "control.json"
REPORT_PREFIX = "host-"

DEFAULT_MAX_RESTARTS = 3
DEFAULT_STOP_GRACE_SECONDS = 120
DEFAULT_PYTHON = "3.12"

Phase = Literal["PREPARING", "RUNNING", "SETTLING", "STOPPING", "SUCCEEDED", "FAILED", "STOPPED"]
ENDINGS = ("SUCCEEDED", "FAILED", "STOPPED")
Cause = Literal["finish", "crash", "silence", "interruption"]


class Job(TypedDict, total=False):
    code: str
    python: str
    requirements: str
    requirementsHash: str
    setup: str
    image: str
    command: list[str]
    env: dict[str, str]
    secrets: dict[str, str]


class Spec(TypedDict, total=False):
    version: int
    deployment: str
    runId: str
    agent: str
    checkpoints: str
    job: Job
    maxRestarts: int
    stopGraceSeconds: float
    silenceLimitSeconds: float
    requireDoneFile: bool
    autocheckpoint: bool
    mayHaveRival: bool


class Order(TypedDict):
    id: str
    runId: str
    action: Literal["restart", "stop"]


class Holder(TypedDict):
    tpu: str
    machine: str
    hosts: int


class Failure(TypedDict, total=False):
    host: int
    attempt: int
    at: float
    message: str
    lines: str


class Control(TypedDict, total=False):
    version: int
    deployment: str
    runId: str
    orderId: str
    specGeneration: str | None
    holder: Holder
    attempt: int
    attemptId: str
    phase: Phase
    since: float
    cause: Cause | None
    restarts: int
    preemptions: int
    failure: Failure | None
    waitsFor: str | None
    isStuck: bool
    heartbeatSeconds: float
    sliceSeconds: dict[str, float]


class Report(TypedDict, total=False):
    tpu: str
    attemptId: str
    state: Literal["PREPARING", "READY", "RUNNING", "ENDED", "STOPPED"]
    waitsFor: str | None
    isStuck: bool
    isSilent: bool
    wasInterrupted: bool
    hasSucceeded: bool
    hasDoneFile: bool
    failure: Failure
