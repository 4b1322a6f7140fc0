"""Turns dicts into the structs that they stand for.

Left to itself, jsii drops every key of a dict in a list that is not spelt as in TypeScript.
"""

import difflib
import functools
import inspect
import re
import reprlib
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from cdktf import Token

from ._contract import SECRET_KEY

_MOST_LISTED = 16


class Refusal(NamedTuple):
    code: str
    prop: str
    message: str


@functools.cache
def hints_of(function: Callable[..., Any]) -> dict[str, Any]:
    return typing.get_type_hints(function)


def convert(value: Any, hint: Any, prop: str, refusals: list[Refusal]) -> Any:
    """The value as jsii needs it. One of the wrong type is left for jsii's own check."""
    choices = typing.get_args(hint) if typing.get_origin(hint) is typing.Union else (hint,)
    structs = [choice for choice in choices if _is_struct(choice)]
    if structs and (isinstance(value, Mapping) or _is_struct(type(value))):
        return _to_struct(_fields_of(value), structs, prop, refusals)

    for choice in choices:
        kind, inner = typing.get_origin(choice), typing.get_args(choice)
        if kind in (Sequence, list) and isinstance(value, list | tuple):
            return [convert(item, inner[0], f"{prop}[{index}]", refusals) for index, item in enumerate(value)]
        if kind is Mapping and isinstance(value, Mapping):
            if inner[1] is Any:
                return _with_null_tokens(value)
            return {
                key: convert(item, inner[1], f"{prop}.{key}", refusals)
                for key, item in value.items()
                if item is not None
            }
    return value


def _with_null_tokens(value: Any) -> Any:
    """In a patch None removes a field, and jsii would leave it out."""
    if isinstance(value, Mapping):
        return {key: _with_null_tokens(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_null_tokens(item) for item in value]
    return Token.null_value() if value is None else value


def _is_struct(kind: Any) -> bool:
    return hasattr(kind, "__jsii_name_mapping__")


def _fields_of(value: Any) -> dict[Any, Any]:
    """A struct is taken apart too: it may hold dicts, or be a subtype with further fields."""
    if isinstance(value, Mapping):
        return {key: item for key, item in value.items() if item is not None}
    return _fields_of({name: getattr(value, name) for name in value.__jsii_name_mapping__})


@functools.cache
def _required(struct: Any) -> list[str]:
    parameters = inspect.signature(struct).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]


def _misfits(fields: dict[Any, Any], struct: Any) -> tuple[list[Any], list[str]]:
    unknown = [key for key in fields if key not in struct.__jsii_name_mapping__]
    return unknown, [name for name in _required(struct) if name not in fields]


def _to_struct(fields: dict[Any, Any], structs: list[Any], prop: str, refusals: list[Refusal]) -> Any:
    struct = min(structs, key=lambda each: sum(map(len, _misfits(fields, each))))
    before = len(refusals)
    unknown, missing = _misfits(fields, struct)
    for key in unknown:
        refusals.append(unknown_prop(f"{prop}.", key, fields[key], list(struct.__jsii_name_mapping__)))
    for name in missing:
        message = f"{prop}.{name} is not set. It is required."
        refusals.append(Refusal("MISSING_PROP", f"{prop}.{name}", message))

    hints = hints_of(struct.__init__)
    converted = {
        key: convert(item, hints[key], f"{prop}.{key}", refusals)
        for key, item in fields.items()
        if key not in unknown
    }
    if len(refusals) > before:
        return None
    try:
        return struct(**converted)
    except TypeError as error:
        refusals.append(Refusal("WRONG_TYPE", prop, f"{prop} is refused: the {error}."))
        return None


def unknown_prop(prefix: str, key: Any, value: Any, names: list[str]) -> Refusal:
    message = (
        f"{prefix}{key} is {_shown(key, value)}. There is no such prop. {_did_you_mean(str(key), names)}"
    )
    return Refusal("UNKNOWN_PROP", f"{prefix}{key}", message)


def _shown(key: Any, value: Any) -> str:
    is_secret = re.search(SECRET_KEY, str(key), re.IGNORECASE)
    return "(hidden)" if is_secret else reprlib.repr(value)


def _did_you_mean(key: str, names: list[str]) -> str:
    guesses = difflib.get_close_matches(key.lower(), names, n=1)
    if guesses:
        return f"Did you mean {guesses[0]}?"
    if len(names) <= _MOST_LISTED:
        return f"Use one of: {', '.join(names)}."
    nearest = difflib.get_close_matches(key.lower(), names, n=4, cutoff=0)
    return f"The nearest of {len(names)} are {', '.join(nearest)}."
