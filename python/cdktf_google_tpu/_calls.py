"""Wraps the calls of the generated classes, to convert their arguments and their errors."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import cdktf
from jsii.errors import JavaScriptError

import jsii

from ._arguments import Refusal, convert, hints_of, unknown_prop
from ._errors import Problem, TpuValidationError, UnknownKeywordError, error_behind, error_of


def wrap_classes(generated: Iterable[Any], checks: Any) -> None:
    wrapped = functools.partial(_wrapped, checks)
    for kind in generated:
        if not isinstance(kind, jsii.JSIIMeta):
            continue
        for name, member in list(vars(kind).items()):
            if isinstance(member, classmethod):
                setattr(kind, name, classmethod(wrapped(member.__func__)))
            elif isinstance(member, property) and member.fget:
                setter = wrapped(member.fset) if member.fset else None
                setattr(kind, name, property(wrapped(member.fget), setter))
            elif name == "__init__" or hasattr(member, "__jsii_name__"):
                setattr(kind, name, wrapped(member))


def wrap_synth(checks: Any) -> None:
    """The checks that span constructs run inside these calls of cdktf."""
    cdktf.App.synth = _with_python_errors(checks, cdktf.App.synth)  # type: ignore[method-assign]
    for name in ("synth", "full_synth"):
        function = getattr(cdktf.Testing, name).__func__
        setattr(cdktf.Testing, name, classmethod(_with_python_errors(checks, function)))


def _with_python_errors(checks: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except RuntimeError as error:
            if not isinstance(error.__cause__, JavaScriptError):
                raise
            plain = error_behind(error, checks)
        # Raised out here, it comes without the JavaScript stack.
        raise plain

    return call


def _wrapped(checks: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    inner = _with_python_errors(checks, function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        spec, hints = _spec_of(function), hints_of(function)
        positional = dict(zip(spec.args, args, strict=False))
        names = spec.kwonlyargs + spec.args
        refusals: list[Refusal] = [
            unknown_prop("", name, each, spec.kwonlyargs or names)
            for name, each in kwargs.items()
            if name not in names
        ]
        kind = UnknownKeywordError if refusals else TpuValidationError
        converted = [convert(each, hints.get(name), name, refusals) for name, each in positional.items()]
        named = {name: convert(each, hints.get(name), name, refusals) for name, each in kwargs.items()}
        if refusals:
            path = _path_of(function, positional | kwargs)
            raise error_of([Problem(code, path, prop, message) for code, prop, message in refusals], kind)
        return inner(*converted, *args[len(converted) :], **named)

    return call


@functools.cache
def _spec_of(function: Callable[..., Any]) -> inspect.FullArgSpec:
    return inspect.getfullargspec(function)


def _path_of(function: Callable[..., Any], arguments: dict[str, Any]) -> str:
    """The path of the construct that the call would make, or else the name of the method."""
    scope: Any = arguments.get("scope", arguments.get("self"))
    if "id" in arguments and hasattr(scope, "node"):
        return f"{scope.node.path}/{arguments['id']}".lstrip("/")
    return function.__qualname__
