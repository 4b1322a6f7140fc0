"""The run's folder in Cloud Storage."""

from __future__ import annotations

import json
import os
import shutil
import time
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPResponse
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from .metadata import Metadata
from .web import CallFailed, call


@dataclass(frozen=True)
class Listed:
    generation: str
    written_at: float
    metadata: dict[str, str]


class Bucket:
    def __init__(self, url: str, metadata: Metadata) -> None:
        self.url = url
        self._name, _, folder = url.removeprefix("gs://").partition("/")
        self._folder = f"{folder}/"
        self._metadata = metadata
        self._origin = os.environ.get("TPU_RUN_STORAGE_ENDPOINT", "https://storage.googleapis.com")
        self._objects = f"/storage/v1/b/{self._name}/o"
        self._answered = (time.time(), time.monotonic())

    def now(self) -> float:
        """The server's time, which every host and the command share. It is up to a second behind."""
        then, at = self._answered
        return then + time.monotonic() - at

    def read(self, name: str) -> tuple[Any, str | None]:
        """A JSON object with its generation, or None twice."""
        try:
            with self._get(name) as response:
                return json.load(response), response.headers["x-goog-generation"]
        except CallFailed as error:
            if error.status != 404:
                raise
            return None, None

    def download(self, name: str, target: Path) -> None:
        with self._get(name) as response, target.open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:
                raise CallFailed(0, "the download was cut short")

    def list(self) -> dict[str, Listed]:
        """The objects at the top of the folder."""
        found: dict[str, Listed] = {}
        fields = "nextPageToken,items(name,generation,updated,metadata)"
        query = {"prefix": self._folder, "delimiter": "/", "fields": fields}
        while True:
            with call(f"{self._origin}{self._objects}?{urlencode(query)}", self._headers()) as response:
                self._answered = (
                    parsedate_to_datetime(response.headers["date"]).timestamp(),
                    time.monotonic(),
                )
                page = json.load(response)
            for item in page.get("items", []):
                written_at = datetime.fromisoformat(f"{item['updated'][:19]}+00:00").timestamp()
                listed = Listed(item["generation"], written_at, item.get("metadata", {}))
                found[item["name"].removeprefix(self._folder)] = listed
            if not page.get("nextPageToken"):
                return found
            query["pageToken"] = page["nextPageToken"]

    def write(
        self,
        name: str,
        content: bytes,
        if_generation: str | None = None,
        metadata: dict[str, str] | None = None,
    ) -> str:
        """Returns the new generation. With `if_generation` it fails with 412 if another has written since."""
        content_type = "application/json" if name.endswith(".json") else "text/plain; charset=utf-8"
        head = json.dumps(
            {"name": self._folder + name, "contentType": content_type, "metadata": metadata or {}}
        )
        boundary = uuid.uuid4().hex
        parts = f"--{boundary}\r\nContent-Type: application/json\r\n\r\n{head}\r\n"
        parts += f"--{boundary}\r\nContent-Type: {content_type}\r\n\r\n"
        body = parts.encode() + content + f"\r\n--{boundary}--\r\n".encode()
        condition = "" if if_generation is None else f"&ifGenerationMatch={if_generation}"
        url = f"{self._origin}/upload{self._objects}?uploadType=multipart{condition}"
        headers = {**self._headers(), "Content-Type": f"multipart/related; boundary={boundary}"}
        with call(url, headers, body) as response:
            return str(json.load(response)["generation"])

    def _get(self, name: str) -> AbstractContextManager[HTTPResponse]:
        path = quote(self._folder + name, safe="")
        return call(f"{self._origin}{self._objects}/{path}?alt=media", self._headers())

    def _headers(self) -> dict[str, str]:
        return self._metadata.authorization()
