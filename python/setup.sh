#!/usr/bin/env bash
# Makes .venv for this checkout. The argument "verl" or "peers" makes .venv-verl or .venv-peers, which pin other versions.
# The packages take several GB, so they live in the user's cache under a hash of their versions, and every checkout
# with those versions shares them.
set -euo pipefail
cd "$(dirname "$0")/.."
python="${PYTHON:-python3}" venv=".venv${1:+-$1}" requirements="python/requirements${1:+-$1}.txt"
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { echo "$python must be Python 3.11 or later: set PYTHON to one" >&2; exit 1; }

versions=$({ "$python" -c 'import sys; print(sys.version, sys.base_prefix)'; cat "$requirements"; } | cksum | cut -d' ' -f1)
shared="${XDG_CACHE_HOME:-$HOME/.cache}/socialrl/python-$versions"
if [ ! -e "$shared/.complete" ]; then
  rm -rf "$shared"
  "$python" -m venv "$shared"
  "$shared/bin/python" -m pip install --quiet --disable-pip-version-check uv
  "$shared/bin/uv" pip install --quiet --python "$shared/bin/python" --requirement "$requirements"
  touch "$shared/.complete"
fi

packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
"$python" -m venv --without-pip "$venv"
printf '%s\n' "$PWD/python" "$(packages "$shared")" > "$(packages "$venv")/socialrl.pth"
[ $# = 0 ] || exit 0
ln -sf "$shared/bin/ruff" .venv/bin/ruff
# This script must run in .venv's Python, which alone sees the checkout.
printf '#!/bin/sh\nexec "$(dirname "$0")/python" -m accelerate.commands.accelerate_cli "$@"\n' > .venv/bin/accelerate
chmod +x .venv/bin/accelerate
