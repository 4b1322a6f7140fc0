"""The TPU's chips, which only one process can have."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path


class Device:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock_file = root / "tmp/libtpu_lockfile"

    @property
    def files(self) -> list[Path]:
        return [*self._root.glob("dev/accel*"), *self._root.glob("dev/vfio/[0-9]*")]

    def holder(self) -> str | None:
        """The process that has the chips or libtpu's lock. It is not the run's own, so it is left alone."""
        wanted = {str(each) for each in (*self.files, self._lock_file) if each.exists()}
        for process in Path("/proc").glob("[0-9]*") if wanted else ():
            with suppress(OSError):
                if any(_target_of(link) in wanted for link in (process / "fd").iterdir()):
                    return f"process {process.name} ({(process / 'comm').read_text().strip()})"
        return None

    def remove_stale_lock(self) -> None:
        self._lock_file.unlink(missing_ok=True)


def _target_of(link: Path) -> str | None:
    try:
        return os.readlink(link)
    except OSError:
        return None
