"""Builds the wheel for pip with `npm run package`, since its code is compiled from TypeScript."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    npm = shutil.which("npm")
    if npm is None:
        sys.exit(
            "Building cdktf-google-tpu needs Node 20.9 or later with npm on the PATH. Or install its wheel."
        )
    # The build calls `python3 -m pip`, which the installer has provided for this Python alone.
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    if not Path("node_modules").exists():
        subprocess.run([npm, "ci", "--include=dev", "--no-audit"], check=True, env=env)
    subprocess.run([npm, "run", "package", "--", "python"], check=True, env=env)
    (wheel,) = Path("packages/python").glob("*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name
