"""One update: minibatches of whole episodes, split among the processes."""

import math
import random
from collections import Counter
from functools import partial
from typing import Any

import torch

from . import Refusal
from .episodes import Episode, episode_from_ids, episode_from_text
from .objectives import Objective
from .objectives.distill import Distill
from .objectives.grpo import GRPO
from .objectives.ppo import PPO, centre_advantages
from .objectives.sft import SFT
from .optimiser import lr_schedule
from .passes import Passes
from .sampler_check import CHECKED_EPISODES, MAX_SAMPLER_KL, check_sampler, other_policy
from .settings import Settings
from .train_state import TrainState

OBJECTIVES: dict[str, type[Objective]] = {"sft": SFT, "ppo": PPO, "grpo": GRPO, "distill": Distill}


def read_episodes(state: TrainState, request: dict[str, Any]) -> list[Episode]:
    if request["method"] == "sft":
        episodes = [episode_from_text(sample.get("segments", []), state.policy.chat) for sample in request["samples"]]
    else:
        episodes = [episode_from_ids(sample, state.version, request.get("staleness", 0)) for sample in request["samples"]]
    episodes = [episode for episode in episodes if episode.sequences]  # the opponent may have ended one before the first reply
    context_length = state.policy.context_length
    if context_length and (longest := max((episode.max_length for episode in episodes), default=0)) > context_length:
        raise Refusal(f"an episode takes {longest} tokens, and the model's context is {context_length}: lower max_turns")
    return episodes


def update(state: TrainState, request: dict[str, Any]) -> dict[str, float]:
    """Returns each metric's mean over the tokens, and some counts. Every token of a minibatch weighs the same."""
    settings, cluster, episodes = Settings.read(request["settings"]), state.cluster, read_episodes(state, request)
    if request["step"] == 1:
        state.reset_optimisers()
    if not episodes:
        return {}
    objective = OBJECTIVES[request["method"]](state.policy, state.model_cache, settings, request.get("start", ""))
    objective.stale = request.get("staleness", 0) > 0
    objective.passes = passes = Passes(state, settings.batch_tokens, episodes)
    lrs = {"policy": settings.learning_rate}
    if isinstance(objective, PPO):
        cluster.run_on_all(state.ensure_critic)
        objective.critic, objective.critic_only = state.critic, request.get("critic_only", False)
        lrs = {"critic": settings.critic_rate} | ({} if objective.critic_only else lrs)

    random.Random(request["seed"]).shuffle(episodes)
    if (isinstance(objective, Distill) or objective.critic_only) and not objective.stale:
        passes.run(lambda: check_sampler(state.policy, passes.batches(episodes[:CHECKED_EPISODES]), settings.temperature))
    count = math.ceil(len(episodes) / settings.minibatch)
    minibatches = [episodes[i::count] for i in range(count)]
    local = [episode for minibatch in minibatches for episode in minibatch[cluster.rank :: cluster.world_size]]
    passes.run(lambda: objective.prepare(local + passes.fillers))
    if isinstance(objective, PPO) and not objective.critic_only:
        centre_advantages(local, cluster)

    sums: Counter[str] = Counter()
    grad_norms: list[float] = []
    warmup = request.get("critic_warmup", 0)  # the learning-rate schedule starts after the critic's warm-up
    lr_scale = 1 if objective.critic_only else lr_schedule(settings, request["step"] - warmup, request["steps"] - warmup)
    for minibatch in minibatches * settings.epochs:
        trained_tokens = sum(episode.trained_tokens for episode in minibatch)
        share = minibatch[cluster.rank :: cluster.world_size]
        sums.update(passes.run(partial(accumulate_gradients, objective, share, trained_tokens)))
        if not grad_norms and (kl := sum(cluster.all_gather(sums["step_kl"])) / trained_tokens) > MAX_SAMPLER_KL:
            for part in lrs:
                state.optimiser(part).zero_grad()
            raise other_policy(kl)
        step_norms = [state.optimiser(part).step(lr_scale * lr, settings.max_grad_norm) for part, lr in lrs.items()]
        grad_norms.append(step_norms[-1] if all(map(math.isfinite, step_norms)) else math.nan)
    state.version += "policy" in lrs

    total: Counter[str] = Counter()
    for part in cluster.all_gather(sums):
        total.update(part)
    tokens = sum(episode.trained_tokens for episode in episodes)
    retries = {"out_of_memory": passes.retries} if passes.retries else {}
    return {name: value / (tokens * settings.epochs) for name, value in total.items()} | {
        "grad_norm": sum(grad_norms) / len(grad_norms),
        "processes": cluster.world_size,
        "trained_tokens": tokens,
        "all_tokens": sum(len(sequence.ids) for episode in episodes for sequence in episode.sequences),
        "split_sequences": sum(len(episode.sequences) - 1 for episode in episodes),
        **retries,
    }


def accumulate_gradients(objective: Objective, episodes: list[Episode], tokens: int) -> Counter[str]:
    """Backpropagates these episodes' summed loss, divided by the minibatch's tokens. Returns each metric's sum."""
    sums: Counter[str] = Counter()
    # Gradient checkpointing works only in training mode, and sampling only outside it.
    modules = torch.nn.ModuleList([objective.policy.network, objective.critic or torch.nn.Identity()]).train()
    try:
        for batch in objective.passes.batches(objective.passes.cut(episodes)):
            metrics, counts = objective.compute_loss(batch), batch.episodes is not objective.passes.fillers
            (counts * metrics["loss"].sum() / tokens).backward()
            sums.update({name: per_token.sum().item() for name, per_token in metrics.items() if counts})
    finally:
        modules.eval()
    return sums
