"""One update: minibatches of whole episodes, shared among the processes."""

import math
import random
from collections import Counter
from typing import Any

import torch

from . import Refusal
from .episodes import Episode, played, taught
from .objectives import Objective
from .objectives.distill import Distill
from .objectives.grpo import GRPO
from .objectives.ppo import PPO, centre
from .objectives.sft import SFT
from .optimiser import pace
from .settings import Settings
from .trainee import Trainee

OBJECTIVES: dict[str, type[Objective]] = {"sft": SFT, "ppo": PPO, "grpo": GRPO, "distill": Distill}
# In nats a token. Rounding in bfloat16 gives about a fiftieth of this; another model or temperature gives more.
MAX_SAMPLER_GAP = 0.05


def read_episodes(trainee: Trainee, request: dict[str, Any]) -> list[Episode]:
    if request["method"] == "sft":
        episodes = [taught(sample["segments"], trainee.policy.chat) for sample in request["samples"]]
    else:
        episodes = [played(sample, trainee.version) for sample in request["samples"]]
    episodes = [episode for episode in episodes if episode.sequences]  # the other seat may have ended it at once
    context = trainee.policy.context
    if context and (longest := max((episode.longest for episode in episodes), default=0)) > context:
        raise Refusal(f"an episode takes {longest} tokens, and the model's context is {context}: lower max_turns")
    return episodes


def update(trainee: Trainee, request: dict[str, Any]) -> dict[str, float]:
    """Returns each figure's mean over the tokens, and some counts. Every token of a minibatch weighs the same."""
    settings, cluster, episodes = Settings.read(request["settings"]), trainee.cluster, read_episodes(trainee, request)
    if request["step"] == 1:
        trainee.start_afresh()
    if not episodes:
        return {}
    objective = OBJECTIVES[request["method"]](trainee.policy, trainee.shelf, settings, request.get("start", ""))
    rates = {"policy": settings.learning_rate}
    if isinstance(objective, PPO):
        cluster.together(trainee.need_critic)
        objective.critic, objective.critic_only = trainee.critic, request.get("critic_only", False)
        rates = {"critic": settings.critic_rate} | ({} if objective.critic_only else rates)

    random.Random(request["seed"]).shuffle(episodes)
    count = math.ceil(len(episodes) / settings.minibatch)
    minibatches = [episodes[i::count] for i in range(count)]
    mine = [episode for minibatch in minibatches for episode in minibatch[cluster.rank :: cluster.size]]
    cluster.together(lambda: objective.prepare(mine))
    if isinstance(objective, PPO) and not objective.critic_only:
        centre(mine, cluster)

    sums: Counter[str] = Counter()
    norms: list[float] = []
    warmup = request.get("critic_warmup", 0)  # the schedule is the policy's, and starts when it does
    share = 1 if objective.critic_only else pace(settings, request["step"] - warmup, request["steps"] - warmup)
    for minibatch in minibatches * settings.epochs:
        own_tokens = sum(episode.own_tokens for episode in minibatch)
        sums.update(accumulate(objective, minibatch[cluster.rank :: cluster.size], own_tokens))
        if not norms and (gap := sum(cluster.gather(sums["step_kl"])) / own_tokens) > MAX_SAMPLER_GAP:
            for part in rates:
                trainee.optimiser(part).forget_gradients()
            raise Refusal(
                f"the episodes' log-probs are not this policy's (KL {gap:.3f} before any step). "
                "Fix: have vLLM serve the adapter's own base model, with --logprobs-mode processed_logprobs"
            )
        lengths = [trainee.optimiser(part).step(share * rate, settings.max_grad_norm) for part, rate in rates.items()]
        norms.append(lengths[-1] if all(map(math.isfinite, lengths)) else math.nan)
    trainee.version += "policy" in rates

    total: Counter[str] = Counter()
    for part in cluster.gather(sums):
        total.update(part)
    tokens = sum(episode.own_tokens for episode in episodes)
    return {name: value / (tokens * settings.epochs) for name, value in total.items()} | {
        "grad_norm": sum(norms) / len(norms),
        "processes": cluster.size,
        "trained_tokens": tokens,
        "all_tokens": sum(len(sequence.ids) for episode in episodes for sequence in episode.sequences),
        "split_sequences": sum(len(episode.sequences) - 1 for episode in episodes),
    }


def accumulate(objective: Objective, episodes: list[Episode], tokens: int) -> Counter[str]:
    """Adds these episodes' part of the gradient of a mean over that many tokens."""
    sums: Counter[str] = Counter()
    # Gradient checkpointing works only in training mode, and sampling only outside it.
    modules = [objective.policy.network, objective.critic or torch.nn.Identity()]
    for module in modules:
        module.train()
    for batch in objective.batches(episodes):
        figures = objective.measure(batch)
        (figures["loss"].sum() / tokens).backward()
        sums.update({name: by_token.sum().item() for name, by_token in figures.items()})
    for module in modules:
        module.eval()
    return sums
