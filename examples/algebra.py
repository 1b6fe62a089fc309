"""A reward of your own: grades `questions` with math-verify, which takes (x+1)^2 for x^2+2x+1.

Its term lifts to 1 the reward of an answer that equals the key. It needs `pip install math-verify`.
"""

import json
import re
import sys
from typing import Any

from math_verify import parse, verify


def formula(text: str) -> list[Any]:
    return parse(f"${text.strip('$*. ')}$")  # it reads nothing outside delimiters


def equals_key(episode: dict[str, Any]) -> bool:
    key = episode["scenario"]["answer"]
    if episode["end"] != "answer" or not re.search(r"[\d\\^+*/=]", key):  # as formulas, Paris and Pairs are equal
        return False
    if not formula(key):  # which is no fault of the model's, so the episode is to be an error
        raise ValueError(f"math-verify cannot read the key {key!r}")
    reply = episode["turns"][-1].get("message", "")
    marked = re.findall(r"(?i)answer\**:(.+)", reply)
    return verify(formula(key), formula(marked[-1]) if marked else parse(reply))


for line in sys.stdin:
    episode = json.loads(line)
    print(json.dumps([1 - episode["seats"][0]["game_reward"] if equals_key(episode) else 0]))
