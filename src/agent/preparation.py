"""Gets a host ready for an attempt: the code, the secrets and the environment. The old job runs meanwhile."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import pkgutil
import shutil
import sys
import threading
import zipfile
from functools import partial
from pathlib import Path

from . import container, pace
from .formats import DEFAULT_PYTHON, Spec
from .machine import Machine
from .process import Command
from .secrets import fetch_secret
from .steps import StepFailed, Steps

UV = "uv==0.13.15"


class Preparation:
    def __init__(self, machine: Machine, spec: Spec, attempt: int) -> None:
        self.steps = Steps(machine, attempt)
        self.command: Command | None = None
        self.failure: StepFailed | None = None
        self.has_other_agent = False
        self._machine = machine
        self._spec = spec
        self._job = spec["job"]
        self._attempt = attempt
        self._revision = machine.folder / "revisions" / spec["runId"]
        self._code = self._revision / "code"
        built_from = json.dumps([self._job.get("python"), self._job.get("requirementsHash")])
        self._environment = (
            machine.folder / "environments" / hashlib.sha256(built_from.encode()).hexdigest()[:16]
        )
        self._secrets: dict[str, str] = {}
        self._variables: dict[str, str] = {}
        self.done_file = machine.folder / "shared/done"
        self._thread = threading.Thread(target=self._prepare, daemon=True)
        self._thread.start()

    @property
    def is_over(self) -> bool:
        return not self._thread.is_alive()

    def clear_the_way(self) -> None:
        """Removes what earlier attempts left, once their job has ended."""
        self.done_file.unlink(missing_ok=True)
        for own in (self._revision, self._environment):
            for other in own.parent.glob("*"):
                if other != own:
                    shutil.rmtree(other, ignore_errors=True)

    def _prepare(self) -> None:
        try:
            self._await_startup_script()
            self._fetch_agent()
            if not self.has_other_agent:
                self.command = self._build()
        except StepFailed as failure:
            self.failure = failure
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            self.failure = StepFailed(f"It failed while {self.steps.current}: {error}")

    def _build(self) -> Command:
        self._read_secrets()
        own = self._own_variables()
        self._variables = {**self._host_variables(), **own}
        self.done_file.parent.mkdir(exist_ok=True)
        # A container's user may be any.
        self.done_file.parent.chmod(0o1777)
        is_prepared = self._revision / "prepared"
        if not is_prepared.exists():
            self._fetch_code()
            self._install()
            is_prepared.touch()
        if "image" not in self._job:
            return self._command(self._job["command"])
        variables = [name if name in self._secrets else f"{name}={value}" for name, value in own.items()]
        words = container.run_words(self._job, variables, self._code, self.done_file.parent)
        return Command(
            words, self._code, {**os.environ, **self._secrets}, self._secrets.values(), container.REMOVE
        )

    def _await_startup_script(self) -> None:
        self.steps.current = "waiting for the startup script to end"
        status = self._machine.root / "run/tpu-run/startup-status"
        while not status.exists():
            self.steps.pause(pace.TICK)
        if (text := status.read_text().strip()) != "0":
            advice = "See `sudo journalctl -u google-startup-scripts` on the host."
            raise StepFailed(f"The TPU's startup script exited with status {text}. {advice}")

    def _fetch_agent(self) -> None:
        """Each run id has the agent of the release that deployed it."""
        wanted = self._revision / "agent.pyz"
        if not wanted.exists():
            self._revision.mkdir(parents=True, exist_ok=True)
            self.steps.download(self._spec["agent"], wanted)
        self.has_other_agent = wanted.read_bytes() != (self._machine.folder / "agent.pyz").read_bytes()
        if self.has_other_agent:
            wanted.unlink()

    def _read_secrets(self) -> None:
        metadata, project = self._machine.metadata, self._machine.identity.project
        for variable, name in self._job.get("secrets", {}).items():
            fetch = partial(fetch_secret, name, project, metadata)
            self._secrets[variable] = self.steps.persist(
                f"reading the secret {name}", fetch, final=(400, 404)
            )

    def _own_variables(self) -> dict[str, str]:
        identity = self._machine.identity
        return {
            "PYTHONUNBUFFERED": "1",
            **self._job.get("env", {}),
            **self._secrets,
            "TPU_RUN_ID": self._spec["runId"],
            "TPU_RUN_ATTEMPT": str(self._attempt),
            "TPU_RUN_HOST": str(identity.host),
            "TPU_RUN_HOSTS": str(identity.hosts),
            "TPU_RUN_CHECKPOINTS": self._spec["checkpoints"],
            "TPU_RUN_DONE_FILE": str(self.done_file),
        }

    def _host_variables(self) -> dict[str, str]:
        return {**os.environ, "UV_PYTHON_INSTALL_DIR": str(self._machine.folder / "python")}

    def _command(self, words: list[str]) -> Command:
        variables = dict(self._variables)

        def put_first(name: str, folder: Path) -> None:
            variables[name] = os.pathsep.join(filter(None, [str(folder), variables.get(name)]))

        put_first("PYTHONPATH", self._revision / "hook")
        if self._has_python:
            put_first("PATH", self._machine.folder / "uv/bin")
            put_first("PATH", self._environment / "bin")
            variables["VIRTUAL_ENV"] = str(self._environment)
        return Command(words, self._code, variables, list(self._secrets.values()))

    @property
    def _has_python(self) -> bool:
        return "python" in self._job or "requirements" in self._job

    def _fetch_code(self) -> None:
        shutil.rmtree(self._code, ignore_errors=True)
        self._code.mkdir()
        (self._revision / "hook").mkdir(exist_ok=True)
        hook = pkgutil.get_data("agent", "hook/sitecustomize.py") or b""
        (self._revision / "hook/sitecustomize.py").write_bytes(hook)
        if "code" not in self._job:
            return
        path = self._revision / "code.zip"
        self.steps.download(self._job["code"], path)
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                os.chmod(archive.extract(member, self._code), member.external_attr >> 16 & 0o755)
        path.unlink()

    def _install(self) -> None:
        if "image" in self._job:
            self._pull(self._job["image"])
        if self._has_python:
            self._install_python()
        if "setup" in self._job:
            self._run("running setup", ["bash", "-eo", "pipefail", "-c", self._job["setup"]])

    def _install_python(self) -> None:
        tools = self._machine.folder / "uv"
        uv = str(tools / "bin/uv")
        if not (tools / UV).exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
            self._run("installing uv", [*pip, "--target", str(tools), UV])
            (tools / UV).touch()
        if not (self._environment / "made").exists():
            python = self._job.get("python", DEFAULT_PYTHON)
            venv = [
                uv,
                "venv",
                "--no-project",
                "--seed",
                "--clear",
                "--python",
                python,
                str(self._environment),
            ]
            self._run(f"installing Python {python}", venv)
            (self._environment / "made").touch()
        # It is repeated for new code, since the file may name others, or the code itself.
        if "requirements" in self._job:
            self._run(
                "installing the requirements", [uv, "pip", "install", "-r", f"./{self._job['requirements']}"]
            )

    def _pull(self, image: str) -> None:
        settings = self._revision / "docker"
        settings.mkdir(mode=0o700, exist_ok=True)
        registry = container.google_registry(image)
        if registry:
            token = self.steps.persist("logging in to the registry", self._machine.metadata.token)
            login = {"auth": base64.b64encode(f"oauth2accesstoken:{token}".encode()).decode()}
            (settings / "config.json").write_text(json.dumps({"auths": {registry: login}}))
        pull = ["docker", *(["--config", str(settings)] if registry else []), "pull", "--quiet", image]
        try:
            self.steps.run(f"pulling {image}", Command(pull, self._code, self._host_variables(), []))
        finally:
            shutil.rmtree(settings)

    def _run(self, what: str, words: list[str]) -> None:
        self.steps.run(what, self._command(words))
