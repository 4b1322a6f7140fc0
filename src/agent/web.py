"""HTTP calls, with one exception for every way in which they fail."""

from __future__ import annotations

import json
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse

TIMEOUT_SECONDS = 20
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_THROUGH_PROXY = urllib.request.build_opener()


class CallFailed(Exception):
    """The status is 0 when there was no answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@contextmanager
def call(
    url: str, headers: dict[str, str], body: bytes | None = None, direct: bool = False
) -> Iterator[HTTPResponse]:
    opener = _DIRECT if direct else _THROUGH_PROXY
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=TIMEOUT_SECONDS) as response:
            yield response
    except urllib.error.HTTPError as error:
        raise CallFailed(error.code, f"{error.code} {_message_in(error)}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise CallFailed(0, str(error)) from None


def _message_in(error: urllib.error.HTTPError) -> str:
    try:
        return str(json.load(error)["error"]["message"])[:300]
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return str(error.reason)
