from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .bucket import Bucket
from .logs import Logs
from .metadata import Identity, Metadata


@dataclass(frozen=True)
class Machine:
    """What every part of the agent works with."""

    # It is / but in a rehearsal, where several hosts share one machine.
    root: Path
    folder: Path
    metadata: Metadata
    identity: Identity
    bucket: Bucket
    logs: Logs

    @property
    def job_mark(self) -> str:
        return f"{self.folder}:job"

    @property
    def step_mark(self) -> str:
        return f"{self.folder}:step"
