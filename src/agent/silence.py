from __future__ import annotations

import time


class Silence:
    """How long an object has gone unwritten. Time in which the bucket did not answer does not count."""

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
            self.seconds += now - self._seen_at
        self._generation, self._seen_at = generation, now
