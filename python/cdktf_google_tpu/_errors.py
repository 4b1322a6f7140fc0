"""The error that the library raises, whether Python or its JavaScript found the problems."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import jsii

from ._contract import LAST_ERROR


class Problem(NamedTuple):
    """One thing that a check found."""

    code: str
    """The stable code of the rule, such as ``INVALID_CIDR``."""
    path: str
    """The path of the construct."""
    prop: str
    """The prop, such as ``node_specs[0].node.labels``. Empty for the whole construct."""
    message: str
    """The value received, the rule and the remedy."""


class TpuValidationError(RuntimeError):
    """Raised once, with every problem that was found."""

    __module__ = "cdktf_google_tpu"

    def __init__(self, *args: object, problems: Sequence[Problem] = ()) -> None:
        super().__init__(*args)
        self.problems = list(problems)
        """Every problem in the order found, even those for which the message has no room."""


class UnknownKeywordError(TpuValidationError, TypeError):
    """Python's own error for a misspelt keyword is a TypeError, so this is one too."""


def error_of(problems: Sequence[Problem], kind: type[TpuValidationError]) -> TpuValidationError:
    heading = f"{len(problems)} problem{'' if len(problems) == 1 else 's'}:"
    lines = [f"  [{each.code}] {each.path}: {each.message}" for each in problems]
    return kind("\n".join([heading, *lines]), problems=problems)


def error_behind(error: RuntimeError, checks: Any) -> RuntimeError:
    """The library's own error, if jsii has turned it into this one, and otherwise this one without its cause.

    ``checks`` is TpuChecks.
    """
    last = json.loads(jsii.sget(checks, LAST_ERROR) or "null")
    if last is None or str(error).removeprefix("TpuValidationError: ") != last["message"]:
        return RuntimeError(*error.args)
    return TpuValidationError(last["message"], problems=[Problem(**each) for each in last["problems"]])
