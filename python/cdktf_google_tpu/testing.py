"""The Cloud TPU API emulator, for tests and rehearsals."""

import json
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from typing_extensions import Self

_PROGRAM = Path(__file__).with_name("_npm") / "dist/tpu-emulator.js"


class TpuEmulator:
    """A Cloud TPU API on loopback, in a Node process that ends with the ``with`` block.

    The options are the flags of ``tpu-emulator``, such as ``step_ms=500``. The port is a free one.
    """

    def __init__(self, *, port: int = 0, **options: int | bool) -> None:
        flags = [
            f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
            for name, value in {"port": port, **options}.items()
            if value is not False
        ]
        self._process = subprocess.Popen(
            ["node", _PROGRAM, *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        first_line = self._process.stdout.readline() if self._process.stdout else ""
        address = re.search(r" at http://(\S+)$", first_line)
        if not address:
            self.stop()
            raise ValueError(f"The emulator did not start. {first_line.strip()}")
        self._address = address[1]

    @property
    def endpoint(self) -> str:
        """The origin, for ``TpuApiProvider``'s ``endpoint``."""
        return f"http://{self._address}"

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point Terraform and the command here."""
        return self.control("environment")

    @property
    def nodes(self) -> list[dict[str, Any]]:
        """The nodes that it holds, as the API gives them."""
        return list(self.control("state")["nodes"])

    @property
    def queued_resources(self) -> list[dict[str, Any]]:
        """The requests that it holds, as the API gives them."""
        return list(self.control("state")["queuedResources"])

    def control(self, command: str, **arguments: Any) -> dict[str, Any]:
        """Causes or ends a fault, as in ``control("run_out_of_capacity", capacity_type="SPOT")``."""
        body = json.dumps({_camel_case(name): value for name, value in arguments.items()})
        connection = HTTPConnection(self._address)
        try:
            connection.request("POST", f"/emulator/{_camel_case(command)}", body)
            response = connection.getresponse()
            answer: dict[str, Any] = json.load(response)
        finally:
            connection.close()
        if response.status != 200:
            raise ValueError(answer["error"]["message"])
        return answer

    def stop(self) -> None:
        """Ends the process, and with it all that it holds."""
        self._process.terminate()
        self._process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)
