"""Reads secrets, and keeps them out of the logs."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Iterable

from .metadata import Metadata
from .web import call

SHORTEST_HIDDEN_LINE = 8


def fetch_secret(name: str, project: str, metadata: Metadata) -> str:
    path = name if name.startswith("projects/") else f"projects/{project}/secrets/{name}"
    version = "" if "/versions/" in path else "/versions/latest"
    origin = os.environ.get("TPU_RUN_SECRETS_ENDPOINT", "https://secretmanager.googleapis.com")
    with call(f"{origin}/v1/{path}{version}:access", metadata.authorization()) as response:
        value = base64.b64decode(json.load(response)["payload"].get("data", ""))
    # `echo` leaves a line end in many a secret.
    return os.fsdecode(value.rstrip(b"\r\n"))


class Redactor:
    """Replaces secrets in a stream, wherever its reads happen to divide it."""

    def __init__(self, secrets: Iterable[str]) -> None:
        whole = {os.fsencode(secret) for secret in secrets if secret}
        lines = {
            line for secret in whole for line in secret.splitlines() if len(line) >= SHORTEST_HIDDEN_LINE
        }
        self._secrets = sorted(whole | lines, key=len, reverse=True)
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        """Holds back what may be the start of a secret. Empty data ends the stream."""
        text = self._held + data
        end = min((_start_of_unfinished(text, each) for each in self._secrets), default=len(text))
        end = self._before_any_secret(text, end) if data else len(text)
        text, self._held = text[:end], text[end:]
        for secret in self._secrets:
            text = text.replace(secret, b"[secret]")
        return text

    def _before_any_secret(self, text: bytes, end: int) -> int:
        while True:
            starts = (
                text.find(each, max(end - len(each) + 1, 0), end + len(each) - 1) for each in self._secrets
            )
            start = min((each for each in starts if 0 <= each < end), default=end)
            if start == end:
                return end
            end = start


def _start_of_unfinished(text: bytes, secret: bytes) -> int:
    at = text.find(secret[:1], max(len(text) - len(secret) + 1, 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(secret[:1], at + 1)
    return len(text) if at < 0 else at
