from __future__ import annotations

import time

from . import pace


class Silence:
    """How long an object has gone unwritten. Time in which the bucket failed or stalled does not count."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.was_broken = False
        self._generation: str | None = None
        self._seen_at: float | None = None

    def observe(self, generation: str | None, is_reliable: bool) -> None:
        now = time.monotonic()
        if generation != self._generation:
            self.seconds = 0
            self.was_broken |= self._seen_at is not None
        elif is_reliable and self._seen_at is not None:
            self.seconds += min(now - self._seen_at, 2 * pace.POLL)
        self._generation, self._seen_at = generation, now
