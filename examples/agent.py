"""An agent for any bargaining game. It asks for a little less each turn, and takes an offer that is as good.

[agents.mine]
provider = "command"
command = ["python3", "agent.py"]
"""

import json
import sys
from typing import Any


def move(turn: dict[str, Any]) -> dict[str, Any]:
    view, legal = turn["view"], {action["name"] for action in turn["actions"]}
    # A worth runs from 0, as good as no deal, to 1, this seat's best.
    wanted = 0.3 + 0.7 * (view["turns_left"] - 1) / view["max_turns"]
    if "accept" in legal and view["standing_offer"]["worth"] >= (wanted if view["turns_left"] > 1 else 0):
        return {"action": "accept", "message": "Agreed."}
    if "offer" not in legal:
        return {"action": "walk_away"}
    enough = [deal for deal in turn["deals"] if deal["worth"] >= wanted] or turn["deals"][:1]
    return {"action": "offer", "terms": enough[-1]["terms"], "message": "How about this?"}


# One line in, one line out. Print anything else to standard error.
for line in sys.stdin:
    print(json.dumps(move(json.loads(line))), flush=True)
