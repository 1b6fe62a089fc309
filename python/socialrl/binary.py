"""The gym's own binary: finding it, and calling it."""

import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from .address import GymError

# How much of its standard error a failure quotes.
QUOTED_LINES = 40


def find() -> str:
    """GYM_BINARY, or the wheel's, or in a clone the one that `make build` leaves."""
    package, suffix = Path(__file__).parent, ".exe" if os.name == "nt" else ""
    named = os.environ.get("GYM_BINARY")
    for path in [Path(named)] if named else [package / "bin" / f"socialrl{suffix}", package.parents[1] / "bin" / f"gym{suffix}"]:
        if path.is_file():
            return str(path)
    raise GymError(
        f"GYM_BINARY is {named}, and there is no such file: correct it, or unset it"
        if named
        else "this socialrl was installed without Go, so it has no gym. Fix: install a wheel, or install Go and then this again"
    )


def environment() -> dict[str, str]:
    """The learner is to run in this Python, unless the user names another."""
    return {"GYM_PYTHON": sys.executable} | os.environ


def main() -> None:
    """The command socialrl."""
    try:
        binary = find()
    except GymError as error:
        sys.exit(f"socialrl: {error}")
    arguments = ["socialrl", *sys.argv[1:]]
    if os.name != "nt":
        os.execve(binary, arguments, environment())
    signal.signal(signal.SIGINT, lambda *_: None)  # the gym gets Ctrl-C too, and stops in good order
    sys.exit(subprocess.call(arguments, executable=binary, env=environment()))


def call(arguments: Sequence[str], more_environment: Mapping[str, str] | None = None, *, quiet: bool = True) -> str:
    """Returns what the gym printed. Its messages are passed on as they come; if quiet, only its warnings."""
    messages: deque[str] = deque(maxlen=QUOTED_LINES)
    with (
        tempfile.TemporaryFile() as printed,
        subprocess.Popen(
            ["socialrl", *arguments],
            executable=find(),
            env=environment() | dict(more_environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as gym,
    ):
        assert gym.stderr is not None
        failing = False
        try:
            for line in gym.stderr:
                if not failing and (line.startswith("gym: ") or " unscored: " in line):  # what came before is no cause
                    failing = True
                    messages.clear()
                messages.append(line.removeprefix("gym: "))
                if not quiet or line.startswith("warning: "):
                    sys.stderr.write(line)
        except KeyboardInterrupt:
            gym.terminate()  # which keeps the finished episodes
            gym.communicate()
            raise
        if gym.wait() != 0:
            cause, resumable, _ = "".join(messages).partition("\nTo play the rest:")
            raise GymError(cause.strip() + ("\nTo play the rest, call this again with resume=True." if resumable else ""))
        printed.seek(0)
        return printed.read().decode()
