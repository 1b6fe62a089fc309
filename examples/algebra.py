"""A reward of your own: grades `questions` with math-verify, which takes (x+1)^2 for x^2+2x+1. It needs `pip install math-verify`.

Its term is its grade less the game's own, so that the reward is its grade alone.
"""

import json
import sys
from typing import Any

from math_verify import parse, verify


def grade(episode: dict[str, Any]) -> float:
    key = parse(f"${episode['scenario']['answer'].strip('$')}$")
    if not key:  # which is no fault of the model's, so the episode is to be an error
        raise ValueError(f"math-verify cannot read the key {episode['scenario']['answer']!r}")
    answer = episode["turns"][-1].get("message", "") if episode["end"] == "answer" else ""
    return float(verify(key, parse(answer)))


for line in sys.stdin:
    episode = json.loads(line)
    print(json.dumps([grade(episode) - episode["seats"][0]["game_reward"]]))
