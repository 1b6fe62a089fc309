"""Python functions as agents and rewards. They run in the caller's process, so they can use anything that it has loaded."""

import hashlib
import inspect
import json
import re
import secrets
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any

from . import binary, relay
from .address import GymError

Function = Callable[[dict[str, Any]], Any]


def source_digest(function: Function) -> str:
    """It lets a resume notice that a function was edited."""
    if isinstance(function, partial):
        bound = json.dumps([function.args, function.keywords], default=lambda other: type(other).__name__, skipkeys=True)
        source = source_digest(function.func) + bound
    else:
        try:
            source = inspect.getsource(function if inspect.isroutine(function) else type(function))
        except (OSError, TypeError):
            source = ""
    return hashlib.sha256(source.encode()).hexdigest()[:16]


class Functions:
    """Those of one call of the gym. Each is called by one thread at a time, unless concurrency is above 1."""

    def __init__(self, concurrency: int) -> None:
        self.concurrency = concurrency
        self.by_table: dict[str, Function] = {}
        self.first_error: BaseException | None = None

    def name(self, table: str, given: str | Function) -> str:
        """Returns what the gym is to call an agent or a reward. table is "agents" or "rewards"."""
        if isinstance(given, str):
            return given
        named = given.func if isinstance(given, partial) and not hasattr(given, "__name__") else given
        name = re.sub(r"[^\w-]", "", getattr(named, "__name__", type(named).__name__), flags=re.ASCII).strip("_-") or "function"
        if self.by_table.setdefault(f"{table}.{name}", given) != given:
            raise GymError(f"two functions are called {name}: define each with def, or set its __name__")
        return name

    def config(self) -> str:
        tables = []
        for table, function in self.by_table.items():
            command = json.dumps([sys.executable, "-I", relay.__file__, table, source_digest(function)], ensure_ascii=False)
            provider = 'provider = "command"\n' if table.startswith("agents.") else ""
            tables.append(f"[{table}]\n{provider}command = {command}\nconcurrency = {self.concurrency}\n")
        return "\n".join(tables)

    def call_gym(self, command: str, arguments: Sequence[str], *, quiet: bool) -> str:
        if not self.by_table:
            return binary.call([command, *arguments], quiet=quiet)
        key, done = secrets.token_bytes(32), threading.Event()
        with tempfile.TemporaryDirectory() as folder, Listener(authkey=key, backlog=128) as listener:
            config = Path(folder, "python-functions.toml")
            config.write_text(self.config(), encoding="utf-8")
            threading.Thread(target=self.accept, args=(listener, done), daemon=True).start()
            environment = {relay.ADDRESS: str(listener.address), relay.KEY: key.hex()}
            try:
                return binary.call([command, f"--more-config={config}", *arguments], environment, quiet=quiet)
            except GymError as error:
                raise error from self.first_error
            finally:
                done.set()
                Client(listener.address, authkey=key).close()  # which ends the wait for a connection

    def accept(self, listener: Listener, done: threading.Event) -> None:
        while True:
            with suppress(EOFError, ConnectionError):  # a relay that the gym stopped as it began
                connection = listener.accept()
                if done.is_set():
                    return
                threading.Thread(target=self.answer, args=(connection,), daemon=True).start()

    def answer(self, connection: Any) -> None:
        with connection, suppress(EOFError, ConnectionError):  # the gym has stopped the relay
            function = self.by_table[connection.recv()]
            while True:
                asked = json.loads(connection.recv_bytes())
                try:
                    result = json.dumps(function(asked), default=lambda array: array.tolist()), ""  # NumPy's or PyTorch's
                except BaseException as error:  # it becomes the episode's error, and the cause of the caller's
                    self.first_error, result = self.first_error or error, ("", traceback.format_exc())
                connection.send(result)
