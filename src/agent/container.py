"""The Docker commands of a job that has an image."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from .formats import Job

NAME = "tpu-run"
REMOVE = ["docker", "rm", "--force", NAME]
# libtpu needs the devices, the host's addresses, much shared memory and the right to pin it.
FOR_TPU = [
    *("--privileged", "--net=host", "--init", "--shm-size=32g", "--cap-add=SYS_RESOURCE"),
    *("--ulimit=memlock=-1", "--ulimit=nofile=100000"),
]


def google_registry(image: str) -> str | None:
    host = image.partition("/")[0]
    return host if re.fullmatch(r"[a-z0-9-]+-docker\.pkg\.dev|([a-z]+\.)?gcr\.io", host) else None


def run_words(job: Job, variables: Iterable[str], code: Path, shared: Path) -> list[str]:
    """A variable is NAME=VALUE. A secret is only its name, so that it shows in no list of processes."""
    command = job.get("command", [])
    return [
        *("docker", "run", "--rm", f"--name={NAME}", "--log-driver=none", *FOR_TPU),
        *(f"--env={each}" for each in variables),
        *("--volume=/mnt:/mnt", f"--volume={shared}:{shared}"),
        *((f"--volume={code}:/code", "--workdir=/code") if "code" in job else ()),
        *(f"--entrypoint={program}" for program in command[:1]),
        job["image"],
        *command[1:],
    ]
