"""The slow parts of a preparation. Each says what it waits for, can be cancelled, and has one deadline."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import pace
from .machine import Machine
from .process import Command, Process
from .web import CallFailed

T = TypeVar("T")


class StepFailed(Exception):
    def __init__(self, message: str, lines: str = "") -> None:
        super().__init__(message)
        self.lines = lines


class Steps:
    def __init__(self, machine: Machine, attempt: int) -> None:
        self.current = "preparing"
        self._machine = machine
        self._attempt = attempt
        self._cancelled = threading.Event()
        self._deadline = time.monotonic() + pace.PREPARATION

    def cancel(self) -> None:
        self._cancelled.set()

    def run(self, what: str, command: Command) -> None:
        logs = self._machine.logs
        self.current = what
        logs.note(self._attempt, f"{what[0].upper()}{what[1:]}.")
        process = Process(command, self._machine.step_mark, partial(logs.write, self._attempt))
        try:
            while process.status is None:
                self.pause(pace.TICK)
        finally:
            while process.status is None:
                process.stop(0)
                time.sleep(pace.TICK)
        if process.status != 0:
            program = Path(command.words[0]).name
            raise StepFailed(f"It failed while {what}: {program} {process.outcome}.", process.last_lines)

    def download(self, name: str, target: Path) -> None:
        unfinished = target.with_suffix(".partial")
        self.persist(f"downloading {name}", partial(self._machine.bucket.download, name, unfinished))
        unfinished.rename(target)

    def persist(self, what: str, work: Callable[[], T], final: tuple[int, ...] = ()) -> T:
        """Repeats a call until it succeeds. A refusal is believed once a new grant would have been seen."""
        self.current, began = what, time.monotonic()
        while True:
            try:
                return work()
            except CallFailed as error:
                is_refusal = 400 <= error.status < 500 and error.status != 429
                if error.status in final or (is_refusal and time.monotonic() - began >= pace.NEW_GRANT):
                    raise StepFailed(f"It failed while {what}: {error}") from None
                self.current = f"{what}, which failed with {error}"
                self.pause(pace.POLL)

    def pause(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise StepFailed("It was cancelled.")
        if time.monotonic() >= self._deadline:
            raise StepFailed(f"After an hour it was still {self.current}.")
