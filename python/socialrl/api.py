"""The gym's commands as functions. Each keyword is the flag of that name, with "_" for "-"."""

import json
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from . import binary
from .address import GymError
from .functions import Functions

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | os.PathLike[str]
# A spec, or a function from a turn to its move or to the text of a reply (docs/own-agent.md).
Agent = str | Callable[[dict[str, Any]], Mapping[str, Any] | str]
# A name from gym.toml, or a function from an episode to a number for each seat (docs/rewards.md).
Reward = str | Callable[[dict[str, Any]], Sequence[float]]


class Common(TypedDict, total=False):
    out: File  # by default a new one under runs/
    resume: bool
    config: File
    concurrency: int
    max_cost: float
    quiet: bool  # passes on only the gym's warnings


class Scoring(Common, total=False):
    judge: str
    penalty: Mapping[str, float]
    bonus: Mapping[str, float]
    reward: Reward | Sequence[Reward] | Mapping[Reward, float]  # with weights, or each of weight 1
    no_reasoning: bool


class Playing(Scoring, total=False):
    opponents: Agent | Sequence[Agent]
    games: str | Sequence[File]
    rules: Literal[1, 2]
    n: int
    split: Literal["train", "val", "test"]
    seed: int
    scenarios: File
    columns: Mapping[str, str]
    role: str
    group: int
    max_turns: int
    tom: Literal["off", "probe", "scaffold"]
    mute: bool
    deaf: bool
    each_opponent: bool
    rematch: File
    shard: str
    schema: Literal["on", "off"]
    brief: File
    agent_brief: File


class Branching(Scoring, total=False):
    agent: Agent
    opponents: Agent
    move: Mapping[str, Any]
    message: str
    n: int


class Evaluating(Common, total=False):
    games: str | Sequence[str]
    attacks: str | Sequence[str]
    n: int
    agent_brief: File


@dataclass(frozen=True)
class Episodes:
    """Files of episodes."""

    paths: tuple[Path, ...]

    def seats(self) -> "DataFrame":
        """A row for each seat of each episode. The column trainee marks those under test."""
        return self._table("seats")

    def turns(self, *, reasoning: bool = False) -> "DataFrame":
        return self._table("turns", *["--reasoning"] * reasoning)

    def standings(self) -> "DataFrame":
        """A row for each agent and game, and for the game "all", with 95% intervals in low and high."""
        import pandas

        return pandas.DataFrame(self.report()["standings"])

    def report(self) -> dict[str, Any]:
        """All that `gym report --json` gives."""
        return json.loads(binary.call(["report", "--json", "--", *map(str, self.paths)]))

    def show(self, episode: str | int) -> str:
        """The transcript of the episode with an id or an index, in the first file."""
        return binary.call(["show", "--", str(self.paths[0]), str(episode)])

    def _table(self, kind: str, *flags: str) -> "DataFrame":
        import pandas

        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.parquet")
            binary.call(["export", f"--format={kind}", f"--out={table}", *flags, "--", *map(str, self.paths)])
            return pandas.read_parquet(table, dtype_backend="numpy_nullable")


def load(*paths: File) -> Episodes:
    return Episodes(tuple(Path(path).absolute() for path in paths))


def run(agent: Agent | None = None, **options: Unpack[Playing]) -> Episodes:
    """Plays an agent against opponents. If any episode ends in an error it raises GymError, and the rest stay in out."""
    return _write("run", {"agent": agent, **options})


def tournament(agents: Sequence[Agent], **options: Unpack[Playing]) -> Episodes:
    """Plays several agents on the same games: each other, or else the opponents."""
    return _write("tournament", {"agents": agents, **options})


def score(episodes: Episodes | File, **options: Unpack[Scoring]) -> Episodes:
    """Scores stored episodes again, into a new file."""
    return _write("score", options, *_paths(episodes))


def branch(episodes: Episodes | File, episode: str | int, at: int, **options: Unpack[Branching]) -> Episodes:
    """Keeps an episode's first turns, and plays on."""
    return _write("branch", {"at": at, **options}, _paths(episodes)[0], str(episode))


def evaluate(agent: Agent, **options: Unpack[Evaluating]) -> dict[str, Any]:
    """Plays the benchmark into the folder out, and returns its scorecard."""
    return json.loads(_call("eval", {"agent": agent, "json": True, **options}))


def _paths(episodes: Episodes | File) -> list[str]:
    return [str(path) for path in (episodes if isinstance(episodes, Episodes) else load(episodes)).paths]


def _write(command: str, options: Mapping[str, Any], *arguments: str) -> Episodes:
    out = options.get("out") or Path("runs", f"{command}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.jsonl")
    printed = _call(command, {**options, "out": out}, *arguments)
    if not options.get("quiet"):
        print(printed, end="")
    return load(out)


def _call(command: str, options: Mapping[str, Any], *arguments: str) -> str:
    functions = Functions(options.get("concurrency") or 1)
    flags = [flag for key, value in options.items() if key != "quiet" for flag in _flags(key, value, functions)]
    return functions.call_gym(command, [*flags, "--", *arguments], quiet=options.get("quiet", False))


def _flags(key: str, value: Any, functions: Functions) -> Iterator[str]:
    flag = "--episodes" if key == "n" else "--" + key.replace("_", "-")

    def word(item: Any) -> str:
        return functions.name("rewards" if key == "reward" else "agents", item) if callable(item) else str(item)

    match value:
        case None:
            pass
        case bool():
            yield f"{flag}={str(value).lower()}"
        case Mapping() | list() | tuple() if not value:
            if key not in ("penalty", "bonus", "reward"):
                raise GymError(f"{key} is empty: fill it, or leave it out")
            yield f"{flag}=off"
        case Mapping() if key == "move":
            yield f"{flag}={json.dumps(value)}"
        case Mapping():
            yield from (f"{flag}={word(name)}={size}" for name, size in value.items())
        case list() | tuple():
            yield from (f"{flag}={word(item)}" for item in value)
        case _:
            yield f"{flag}={word(value)}"
