"""A reward of your own: a cost for all by which a seat fell short of a fair deal, in a game that has one."""

import json
import sys

for line in sys.stdin:
    seats = json.loads(line)["seats"]
    print(json.dumps([min(0, seat["utility"] - seat.get("reference", 0)) for seat in seats]))
