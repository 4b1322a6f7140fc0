"""The cdktf CLI prints all that a failed app says twice, so a mistake gets a line and no traceback."""

import os
import sys
import traceback
from types import TracebackType

from ._errors import TpuValidationError


def be_brief_under_a_synth() -> None:
    if os.environ.get("CDKTF_OUTDIR") and sys.excepthook is sys.__excepthook__:
        sys.excepthook = _print_briefly


def _print_briefly(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if not isinstance(error, TpuValidationError):
        return sys.__excepthook__(kind, error, trace)
    own = [frame for frame in traceback.extract_tb(trace) if "site-packages" not in frame.filename]
    place = f"{os.path.relpath(own[-1].filename)}:{own[-1].lineno}: " if own else ""
    sys.stderr.write("\n".join(place + line.strip() for line in str(error).split("\n")[1:]))
