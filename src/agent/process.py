"""One command with everything that it starts."""

from __future__ import annotations

import codecs
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from . import pace
from .secrets import Redactor

# A descendant that leaves the process group still has this variable.
MARK = "TPU_RUN_PROCESS"
TAIL_BYTES = 2000
TAIL_LINES = 20


@dataclass(frozen=True)
class Command:
    words: list[str]
    folder: Path
    variables: dict[str, str] = field(repr=False)
    secrets: Iterable[str] = field(repr=False)
    # Ends what is no descendant: a container.
    clean_up: list[str] | None = None


class Process:
    def __init__(self, command: Command, mark: str, on_output: Callable[[bytes], None]) -> None:
        """Raises OSError or ValueError if it cannot be started."""
        # Set once nothing of it is left.
        self.status: int | None = None
        self.ended_at: float | None = None
        self.was_stopped = self.was_killed = False
        self.output_at = time.monotonic()
        self.kill_at = float("inf")
        self._tail = b""
        self._command = command
        self._mark = mark
        self._child = subprocess.Popen(
            command.words,
            cwd=command.folder,
            env={**command.variables, MARK: mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, args=(on_output,), daemon=True)
        self._reader.start()
        threading.Thread(target=self._wait, daemon=True).start()

    @property
    def last_lines(self) -> str:
        lines = self._tail.decode(errors="ignore").splitlines()[-TAIL_LINES:]
        return "\n".join("".join(each if each.isprintable() else " " for each in line) for line in lines)

    @property
    def outcome(self) -> str:
        status = self.status or 0
        if status >= 0:
            return f"exited with status {status}"
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"

    def stop(self, grace_seconds: float) -> None:
        """SIGTERM at the first call, and SIGKILL at a call after the grace, or with none."""
        if self.status is not None:
            return
        if not self.was_stopped and self.ended_at is None:
            self.was_stopped, self.kill_at = True, time.monotonic() + grace_seconds
            self._signal(signal.SIGTERM)
        if self.was_stopped and (grace_seconds == 0 or time.monotonic() >= self.kill_at):
            self.was_killed = True
            self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, number)

    def _read(self, on_output: Callable[[bytes], None]) -> None:
        assert self._child.stdout
        redactor, data = Redactor(self._command.secrets), b"-"
        # A chunk of the logs must not end inside a character.
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        with self._child.stdout as output:
            while data:
                data = os.read(output.fileno(), 1 << 16)
                self.output_at = time.monotonic()
                if shown := decoder.decode(redactor.feed(data), final=not data).encode():
                    self._tail = (self._tail + shown)[-TAIL_BYTES:]
                    on_output(shown)

    def _wait(self) -> None:
        status = self._child.wait()
        self.ended_at = time.time()
        # A shell ends at SIGTERM at once, while the program that it started saves its work.
        while self.was_stopped and not self.was_killed and time.monotonic() < self.kill_at:
            if not self._reader.is_alive() and not marked(self._mark):
                break
            time.sleep(pace.TICK)
        self._signal(signal.SIGKILL)
        self.was_killed |= kill_marked(self._mark)
        if self._command.clean_up:
            subprocess.run(self._command.clean_up, capture_output=True, check=False)
        self._reader.join(timeout=5)
        self.status = status


def marked(mark: str) -> list[int]:
    wanted, found = f"{MARK}={mark}".encode(), []
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if wanted in (path / "environ").read_bytes().split(b"\0"):
                found.append(int(path.name))
    return found


def kill_marked(mark: str) -> bool:
    """Returns once they are gone, and says whether there were any."""
    had_any = False
    while found := marked(mark):
        had_any = True
        for pid in found:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(pace.TICK)
    return had_any
