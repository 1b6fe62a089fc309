#!/usr/bin/env bash
# Installs a wheel as a user would, in a new environment outside the checkout and with no Go on the path, and runs the notebook.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/../.." && pwd)" wheel="$(realpath "$1")" work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
"${PYTHON:-python3}" -m venv env
env/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint "$checkout/python/requirements.txt" "$wheel[notebook]"
cp "$checkout/examples/tour.ipynb" .

as_user() { env -i HOME="$work" PATH="$work/env/bin" "$@"; }
as_user socialrl run --rules 2 --agent diplomat -n 2 --out first.jsonl
as_user python - <<'PYTHON'
import shutil

import nbclient
import nbformat

assert not shutil.which("go") and not shutil.which("gym")
notebook = nbformat.read("tour.ipynb", as_version=4)
nbclient.execute(notebook)
shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
assert any("image/png" in data for data in shown), "the plot"
assert any("term_short" in data.get("text/html", "") and "patient" in data["text/html"] for data in shown), "the DataFrame"
print("The notebook ran.")
PYTHON

# The guide that needs no model, word for word: each file is saved under the name on its first line.
mkdir guide && cd guide
as_user python - "$checkout/docs/guides/study.md" > guide.sh <<'PYTHON'
import re
import sys

print('gym() { socialrl "$@"; }')
for language, text in re.findall(r"```(\w+)\n(.*?)```", open(sys.argv[1]).read(), re.DOTALL):
    print(text if language == "sh" else f"cat >> {text.splitlines()[0].split()[-1]} <<'END'\n{text}END")
PYTHON
env -i HOME="$work" PATH="$work/env/bin:/usr/bin:/bin" bash -eu guide.sh > guide.log
test -s van.html -a -s runs.html -a -s mended.jsonl
echo "The guide ran."
