"""Starts the commands, which are JavaScript. It stands outside the package, whose import starts jsii."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

# The name is also in src/contract/python-command.ts.
_PIP_SOURCE_VARIABLE = "CDKTF_GOOGLE_TPU_PIP_SOURCE"


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _pip_source() -> str:
    record = json.loads(distribution("cdktf-google-tpu").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return f"git+{record['url']}@{record['vcs_info']['commit_id']}"
    return str(record.get("url", ""))


def _run_beside_cdktf(node: str, installed: Path, script: str) -> int:
    """Runs it among the npm packages that the wheels of cdktf, constructs and the library carry."""
    with tempfile.TemporaryDirectory() as scratch:
        modules = Path(scratch, "node_modules")
        shutil.copytree(installed, modules / "cdktf-google-tpu")
        for package in ("cdktf", "constructs", "cdktf_google_tpu"):
            (tarball,) = _folder_of(package).glob("_jsii/*.jsii.tgz")
            with tarfile.open(tarball) as archive:
                archive.extraction_filter = lambda member, _: member
                archive.extractall(Path(scratch, package))
            shutil.copytree(
                Path(scratch, package, "package"), modules / package.replace("_", "-"), dirs_exist_ok=True
            )
        child = subprocess.Popen([node, modules / "cdktf-google-tpu" / script, *sys.argv[1:]])
        # The command destroys its TPU before it ends, and needs these files until then.
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(each, lambda number, _: child.send_signal(number))
        return child.wait()


def _start(name: str, needs_cdktf: bool) -> None:
    node = shutil.which("node")
    if node is None:
        sys.exit(f"{name}: It needs Node 20.9 or later on the PATH, as cdktf does.")
    os.environ[_PIP_SOURCE_VARIABLE] = _pip_source()
    installed, script = _folder_of("cdktf_google_tpu") / "_npm", f"dist/{name}.js"
    if needs_cdktf:
        sys.exit(_run_beside_cdktf(node, installed, script))
    os.execv(node, [node, str(installed / script), *sys.argv[1:]])


def cdktf_google_tpu() -> None:
    _start("cdktf-google-tpu", sys.argv[1:2] == ["smoke-test"])


def tpu_emulator() -> None:
    _start("tpu-emulator", False)


def tpu_smoke_test() -> None:
    _start("tpu-smoke-test", True)
