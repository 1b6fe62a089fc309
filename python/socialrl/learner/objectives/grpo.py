"""GRPO: every token of an episode gets the advantage that the gym worked out within its group."""

import torch

from ..episodes import Batch
from ..forward import predict
from . import Figures
from .policy_gradient import PolicyGradient


class GRPO(PolicyGradient):
    def measure(self, batch: Batch) -> Figures:
        logprobs, _ = predict(self.policy.network, batch, self.settings.temperature)
        advantages = [episode.advantage for episode in batch.episodes for _ in range(episode.own_tokens)]
        return self.reinforce(batch, logprobs, torch.tensor(advantages, device=batch.device))
