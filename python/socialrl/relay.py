"""The program that the gym runs for a Python function. It passes each line to the process that has the function.

It is run by its path and imports nothing of the package, so that it starts at once.
"""

import os
import sys
from multiprocessing.connection import Client

ADDRESS, KEY = "SOCIALRL_RELAY", "SOCIALRL_RELAY_KEY"

if __name__ == "__main__":
    with Client(os.environ[ADDRESS], authkey=bytes.fromhex(os.environ[KEY])) as caller:
        caller.send(sys.argv[1])
        for line in sys.stdin.buffer:
            caller.send_bytes(line)
            reply, failure = caller.recv()
            if failure:
                sys.exit(failure)
            print(reply, flush=True)
