"""A reward of your own: -1 for a seat that took the first offer, or left when a deal good for both existed."""

import json
import sys

for line in sys.stdin:
    found = [seat.get("diligence", {}) for seat in json.loads(line)["seats"]]
    print(json.dumps([-1 if seat.get("took_first_offer") or seat.get("left_wrongly") else 0 for seat in found]))
