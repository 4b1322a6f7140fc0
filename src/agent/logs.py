"""A host's output, as numbered chunks. They wait on the disk for as long as the bucket does not take them."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from pathlib import Path

from . import pace
from .bucket import Bucket
from .web import CallFailed

CHUNK_BYTES = 1 << 20
MOST_CHUNKS_HELD = 512


class Logs:
    def __init__(self, bucket: Bucket, host: int, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._bucket = bucket
        self._host = host
        self._folder = folder
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._closed = sorted(folder.iterdir())
        self._open: Path | None = None
        self._attempt = self._size = self._stamp = self._dropped = 0

    def write(self, attempt: int, data: bytes) -> None:
        with self._lock:
            if len(self._closed) >= MOST_CHUNKS_HELD:
                self._dropped += len(data)
                return
            if self._dropped:
                data = f"\n[tpu-run] {self._dropped} bytes of output were lost.\n".encode() + data
                self._dropped = 0
            if attempt != self._attempt or self._size >= CHUNK_BYTES:
                self._close()
            if self._open is None:
                self._attempt, self._size = attempt, 0
                self._stamp = max(self._stamp + 1, int(time.time() * 1000))
                self._open = self._folder / f"{attempt:06}-{self._stamp:013}"
            try:
                with self._open.open("ab") as file:
                    self._size += file.write(data)
            except OSError:
                # A job may fill the disk, and its failure must still be reported.
                self._dropped += len(data)

    def note(self, attempt: int, text: str) -> None:
        self.write(attempt, f"[tpu-run] {text}\n".encode())

    def flush(self) -> bool:
        """Has everything uploaded soon, and returns whether it has been."""
        with self._lock:
            self._close()
            return not self._closed

    def upload(self) -> None:
        interval = pace.FIRST_HOST_LOGS if self._host == 0 else pace.OTHER_HOSTS_LOGS
        while True:
            self._wake.clear()
            with suppress(CallFailed):
                while self._closed:
                    self._upload(self._closed[0])
                    self._closed.pop(0).unlink(missing_ok=True)
            if not self._wake.wait(pace.POLL if self._closed else interval) and not self._closed:
                self.flush()

    def _upload(self, chunk: Path) -> None:
        try:
            self._bucket.write(f"logs/{self._host:03}/{chunk.name}", chunk.read_bytes(), if_generation="0")
        except FileNotFoundError:
            return
        except CallFailed as error:
            # An earlier try arrived, and its reply was lost.
            if error.status != 412:
                raise

    def _close(self) -> None:
        if self._open is not None:
            self._closed.append(self._open)
            self._open = None
            self._wake.set()
