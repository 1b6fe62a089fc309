"""Prints one peer's rate for a second of CPU: peers.py NAME SECONDS. Imports and set-up are not counted."""

import random
import sys
import time
from collections.abc import Callable

# Plays episode n, and returns the work that it counts for.
Workload = Callable[[int], int]


def openspiel() -> Workload:
    import pyspiel

    game = pyspiel.load_game("bargaining")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]

    def play(n: int) -> int:
        state = game.new_initial_state()
        state.apply_action(n % 1000)  # the scenario, which is faster dealt here than sampled by evaluate_bots
        pyspiel.evaluate_bots(state, bots, n)
        return int(state.move_number()) - 1

    return play


def textarena() -> Workload:
    import textarena

    env = textarena.make("SimpleNegotiation-v0")

    def play(n: int) -> int:
        env.full_observations.clear()  # or its wrapper would keep earlier episodes' messages
        env.reset(num_players=2, seed=n)
        moves, done = 0, False
        while not done:
            env.get_observation()
            done, _ = env.step("I can do this much. [Offer: 1 Wheat, 1 Wood -> 1 Ore]")
            moves += 1
        return moves

    return play


def negmas() -> Workload:
    from negmas import SAOMechanism, make_issue
    from negmas.preferences import LinearAdditiveUtilityFunction
    from negmas.preferences.value_fun import TableFun
    from negmas.sao import BoulwareTBNegotiator

    issues = [make_issue(10) for _ in range(4)]

    def preferences() -> object:
        """As opposed as job's, so that an episode takes about 17 moves in both. NegMAS's random ones agree at once."""
        weights = [random.random() for _ in issues]
        values = [TableFun(dict(enumerate(random.sample([level / 9 for level in range(10)], 10)))) for _ in issues]
        return LinearAdditiveUtilityFunction(values, [w / sum(weights) for w in weights], issues=issues, reserved_value=0.0)

    def play(n: int) -> int:
        random.seed(n)
        session = SAOMechanism(issues=issues, n_steps=10)  # a step is a move of each side
        for _ in range(2):
            session.add(BoulwareTBNegotiator(), ufun=preferences())
        session.run()
        return 1

    return play


def rate(play: Workload, seconds: float) -> float:
    play(0)
    done, work, batch, start = 0, 0, 1, time.process_time()
    while time.process_time() - start < seconds:  # in growing batches, since reading this clock is a system call
        work += sum(map(play, range(done, done + batch)))
        done, batch = done + batch, 1 + done // 4
    return work / (time.process_time() - start)


if __name__ == "__main__":
    print(rate({"openspiel": openspiel, "textarena": textarena, "negmas": negmas}[sys.argv[1]](), float(sys.argv[2])))
