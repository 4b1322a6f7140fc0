"""What the metadata server says of this host."""

from __future__ import annotations

import json
import os
import time
from dataclasses import dataclass

from .web import call

URL_KEY = "tpu-run-url"


@dataclass(frozen=True)
class Identity:
    project: str
    # The same on every host of a TPU, and on a successor in the same zone, which cannot exist beside it.
    tpu: str
    # Another on a successor.
    machine: str
    # The same as JAX's process id.
    host: int
    hosts: int
    slices: int
    hardware: str


class Metadata:
    def __init__(self) -> None:
        server = os.environ.get("GCE_METADATA_HOST", "metadata.google.internal")
        self._base = f"http://{server}/computeMetadata/v1/instance/"
        self._token = ("", 0.0)

    def get(self, path: str) -> str:
        with call(self._base + path, {"Metadata-Flavor": "Google"}, direct=True) as response:
            return response.read().decode().strip()

    def run_url(self) -> str:
        return self.get(f"attributes/{URL_KEY}")

    def token(self) -> str:
        if time.monotonic() >= self._token[1]:
            answer = json.loads(self.get("service-accounts/default/token"))
            self._token = (answer["access_token"], time.monotonic() + min(answer["expires_in"] / 2, 240))
        return self._token[0]

    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token()}"}

    def identity(self) -> Identity:
        lines = (line.partition(":") for line in self.get("attributes/tpu-env").splitlines())
        tpu_env = {key.strip(): value.strip().strip("'") for key, _, value in lines}
        slices = int(tpu_env.get("MEGASCALE_NUM_SLICES") or 1)
        slice_id = int(tpu_env.get("MEGASCALE_SLICE_ID") or 0)
        workers = len(self.get("attributes/worker-network-endpoints").split(","))
        project, zone, node = (tpu_env[key] for key in ("CONSUMER_PROJECT_ID", "ZONE", "NODE_ID"))
        return Identity(
            project=project,
            tpu=f"{project}/{zone}/{node.rpartition('-')[0] if slices > 1 else node}",
            machine=self.get("id"),
            host=slice_id * workers + int(self.get("attributes/agent-worker-number")),
            hosts=slices * workers,
            slices=slices,
            hardware=f"{zone} {tpu_env['ACCELERATOR_TYPE']}",
        )
