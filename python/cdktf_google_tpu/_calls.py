"""Wraps the calls of the generated classes, to convert their arguments and their errors."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import jsii

from ._arguments import Refusal, convert, hints_of
from ._errors import Problem, error_behind, error_of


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


def _wrapped(checks: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        positional = dict(zip(_positional_names(function), args, strict=False))
        hints = hints_of(function)
        refusals: list[Refusal] = []
        converted = [convert(each, hints.get(name), name, refusals) for name, each in positional.items()]
        named = {name: convert(each, hints.get(name), name, refusals) for name, each in kwargs.items()}
        if refusals:
            path = _path_of(function, positional | kwargs)
            raise error_of([Problem(code, path, prop, message) for code, prop, message in refusals])
        try:
            return function(*converted, *args[len(converted) :], **named)
        except RuntimeError as error:
            ours = error_behind(error, checks)
            if ours is None:
                raise
        # Raised out here, it comes without the JavaScript stack.
        raise ours

    return call


@functools.cache
def _positional_names(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).args


def _path_of(function: Callable[..., Any], arguments: dict[str, Any]) -> str:
    """The path of the construct that the call would make, or else the name of the method."""
    scope: Any = arguments.get("scope", arguments.get("self"))
    if "id" in arguments and hasattr(scope, "node"):
        return f"{scope.node.path}/{arguments['id']}".lstrip("/")
    return function.__qualname__
