"""A reward of your own: a cost for each turn that an episode took. docs/rewards.md says how to use it."""

import json
import sys

for line in sys.stdin:
    episode = json.loads(line)
    print(json.dumps([-len(episode["turns"]) / episode["max_turns"] for _ in episode["seats"]]))
