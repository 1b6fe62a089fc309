"""Live episodes for verl: `python -m socialrl.verl` writes a dataset and a launch config, and `loop` plays the episodes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..rollout import GAMES, starts

AGENT = "socialrl"


def rows(n: int, games: Sequence[str] | str = GAMES, **arguments: Any) -> Iterator[dict[str, Any]]:
    """Yields n starts for each game, as verl's RLHFDataset reads them. The real prompt comes from the gym, at the reset."""
    for index, start in enumerate(starts(n, games, **arguments)):
        yield {
            "data_source": start["game"],  # by which verl breaks down its validation
            "agent_name": AGENT,
            "prompt": [{"role": "user", "content": start["game"]}],
            "reward_model": {"style": "rule", "ground_truth": ""},
            "extra_info": {"index": index, "reset": json.dumps(start)},
        }
