"""Run by test_sharding.py, alone and as each of two processes: every kind of update, with what came of it saved by rank 0."""

import sys
from pathlib import Path

import torch
from conftest import Gym
from test_memory import run_out_of_memory, samples_for

from socialrl.learner import forward, sharding


def moments(gym):
    """Adam's first moments, which are linear in the gradients, where its steps are not."""
    optimisers = [optimiser for _, optimiser in sorted(gym.state.optimisers.items())]
    return torch.cat([sharding.whole(o.states[w]["exp_avg"]).flatten() for o in optimisers for w in o.weights])


def main(base, teacher, resume, out):
    results = {}
    kinds = {"full": {}, "critic": {"critic": base, "gradient_checkpointing": True}, "lora": {"lora_rank": 4}}
    for kind, settings in kinds.items():
        gym = Gym(model=base, learning_rate=1e-4, batch_tokens=150, kl_weight=0.1, **settings)
        cluster = gym.service.cluster

        def update(name, method, count=5, gym=gym, kind=kind, **more):
            metrics = gym.update(method, samples_for(gym, teacher, count), start=teacher, **more)
            results[kind, name] = metrics, moments(gym)

        for method in ["sft", "ppo", "grpo", "distill"] if kind == "full" else []:
            update(method, method)
        update("warm-up", "ppo", critic_only=True)
        update("fewer episodes than processes", "ppo", count=1)
        for when in ("forward", "backward"):
            gym.state.tokens_that_fit = 9999
            with run_out_of_memory(gym, when, rows=1 if cluster.rank == 1 else 99):
                update(when, "ppo", settings={"batch_tokens": 9999})
        (out / kind).mkdir(exist_ok=True)
        gym.command("save", folder=str(out / kind))
        gym.command("load", folder=str(resume / kind))
        update("resumed", "ppo", step=2)
        held = sum(getattr(w, "_local_tensor", w).numel() for w in gym.state.policy.network.parameters())
        results[kind, "share"] = held / gym.state.policy.network.num_parameters()
    if cluster.rank == 0:
        torch.save(results, out / "results.pt")


if __name__ == "__main__":
    forward.CHUNK_LOGITS = 1000  # a few tokens' worth, where the process alone takes them whole
    main(*sys.argv[1:3], *map(Path, sys.argv[3:]))
