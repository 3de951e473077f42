#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}/source"

if ! python3 -c "import ensurepip" 2>/dev/null; then
    apt-get update
    apt-get install -y python3 python3-venv
fi
python3 -m venv ../venv
../venv/bin/python -m pip install --no-cache-dir -r requirements.txt
