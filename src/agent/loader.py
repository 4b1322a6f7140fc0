"""Fetches the agent that the run's spec names, and becomes it. It is part of the TPU's startup script."""

import json
import os
import sys
import time
import urllib.parse
import urllib.request


def get(url: str, headers: dict[str, str], proxies: "dict[str, str] | None" = None) -> bytes:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
    with opener.open(urllib.request.Request(url, headers=headers), timeout=30) as response:
        return bytes(response.read())


def metadata(path: str) -> str:
    server = os.environ.get("GCE_METADATA_HOST", "metadata.google.internal")
    return get(
        f"http://{server}/computeMetadata/v1/instance/{path}", {"Metadata-Flavor": "Google"}, {}
    ).decode()


def stored(name: str) -> bytes:
    bucket, _, folder = metadata("attributes/tpu-run-url").removeprefix("gs://").partition("/")
    token = json.loads(metadata("service-accounts/default/token"))["access_token"]
    origin = os.environ.get("TPU_RUN_STORAGE_ENDPOINT", "https://storage.googleapis.com")
    path = urllib.parse.quote(f"{folder}/{name}", safe="")
    return get(f"{origin}/storage/v1/b/{bucket}/o/{path}?alt=media", {"Authorization": f"Bearer {token}"})


def main(root: str) -> None:
    target = os.path.join(root, "var/lib/tpu-run/agent.pyz")
    while True:
        try:
            agent = stored(json.loads(stored("spec.json"))["agent"])
            break
        except Exception as error:  # noqa: BLE001
            # The spec and the grant may both come after the TPU.
            print(f"Waiting for the run's bucket: {error}", flush=True)
            time.sleep(5 * float(os.environ.get("TPU_RUN_PACE", "1")))
    with open(target, "wb") as file:
        file.write(agent)
    os.execv(sys.executable, [sys.executable, "-I", target, root])


if __name__ == "__main__":
    main(sys.argv[1])
