"""The policy's log-probs of tokens that were sampled elsewhere, which show whether the sampler has the same policy."""

from collections.abc import Iterable
from typing import Any

import torch

from . import Refusal
from .episodes import Batch, Episode, Sequence
from .forward import label_logprobs
from .models import Model
from .objectives.policy_gradient import k3

# The most KL, in nats a token, between the sampler and the policy.
# Rounding in bfloat16 gives about a fiftieth of this; another model or temperature gives more.
MAX_SAMPLER_KL = 0.05
CHECKED_EPISODES = 4  # by check_sampler, which takes a pass of its own


@torch.no_grad()
def policy_logprobs(policy: Model, batch: Batch, temperature: float) -> list[float]:
    return label_logprobs(policy.network, batch, temperature)[0].tolist()


def score(policy: Model, request: dict[str, Any]) -> dict[str, Any]:
    """Returns the ids of some messages, and the log-probs of each reply to them."""
    prompt, logprobs = policy.chat.prompt(request["messages"]), []
    for reply in request["replies"]:
        if max(reply) >= policy.network.config.get_text_config().vocab_size:
            raise Refusal("vLLM's replies hold tokens that the learner's model lacks. Fix: have it serve the learner's model")
        episode = Episode([Sequence(prompt + reply, [False] * len(prompt) + [True] * len(reply))])
        logprobs.append(policy_logprobs(policy, Batch([episode], policy.network.device), request["temperature"]))
    return {"prompt_ids": prompt, "logprobs": logprobs}


def check_sampler(policy: Model, batches: Iterable[Batch], temperature: float) -> None:
    """For an objective whose loss does not compare log-probs with those sampled."""
    now, sampled = [], []
    for batch in batches:
        now += policy_logprobs(policy, batch, temperature)
        sampled += [logprob for episode in batch.episodes for logprob in episode.old_logprobs]
    if (kl := k3(torch.tensor(now) - torch.tensor(sampled)).mean().item()) > MAX_SAMPLER_KL:
        raise other_policy(kl)


def other_policy(kl: float) -> Refusal:
    return Refusal(
        f"the episodes' log-probs are not this policy's (KL {kl:.3f} before any step). "
        "Fix: have vLLM serve the learner's model, with --logprobs-mode processed_logprobs"
    )
