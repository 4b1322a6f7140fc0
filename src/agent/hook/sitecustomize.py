"""Runs in the job's own Python, and ends a JAX process at once when an exception is not caught.

Such a process would otherwise wait five minutes for its peers to exit too, and then abort without its status.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from types import TracebackType

_HERE = os.path.dirname(__file__)
_hidden = importlib.machinery.PathFinder.find_spec(
    "sitecustomize", [each for each in sys.path if each != _HERE]
)
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))

_show = sys.excepthook


def _show_and_exit(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    _show(kind, error, trace)
    is_initialized = getattr(sys.modules.get("jax.distributed"), "is_initialized", None)
    if is_initialized and is_initialized():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(1)


sys.excepthook = _show_and_exit
