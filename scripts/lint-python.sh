#!/usr/bin/env bash
# ruff on all Python, and mypy on the code that goes into the wheel and onto a run's hosts.
set -euo pipefail
cd "$(dirname "$0")/.."

tools="${TPU_TOOLS_DIR:-$HOME/.cache/cdktf-google-tpu}/python-lint"
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --requirement python/requirements-lint.txt
"$tools/bin/ruff" check --no-cache
"$tools/bin/ruff" format --no-cache --check --exclude '*.md'
MYPYPATH=python "$tools/bin/mypy" --strict --cache-dir "$tools/mypy-cache" --explicit-package-bases \
  python/cdktf_google_tpu python/*.py
MYPYPATH=src "$tools/bin/mypy" --strict --cache-dir "$tools/mypy-cache" --explicit-package-bases src/agent
