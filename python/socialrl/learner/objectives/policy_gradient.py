"""What PPO and GRPO share: the clipped surrogate, and an optional KL term toward the stage's start."""

import torch

from ..episodes import Batch, Episode
from ..forward import of_targets, predict
from . import Figures, Objective


def clipped_surrogate(log_ratio: torch.Tensor, advantages: torch.Tensor, low: float, high: float) -> Figures:
    """-min(r A, clip(r, 1 - low, 1 + high) A), for the ratio r of a token's probability to what it was."""
    ratio = log_ratio.exp()
    free, held = ratio * advantages, ratio.clamp(1 - low, 1 + high) * advantages
    return {"loss": -torch.minimum(free, held), "clip_share": held < free, "step_kl": ratio - 1 - log_ratio}


class PolicyGradient(Objective):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        if not self.settings.kl_weight or self.critic_only:
            return
        with self.shelf.using(self.start) as reference:
            self.check_tokenizer(reference, self.start)
            for batch in self.batches(episodes):
                batch.note("reference", of_targets(predict(reference.network, batch, self.settings.temperature)[0], batch))

    def reinforce(self, batch: Batch, logprobs: torch.Tensor, advantages: torch.Tensor) -> Figures:
        """logprobs must be at the temperature of sampling, or the first ratio would not be 1."""
        chosen = of_targets(logprobs, batch)
        figures = clipped_surrogate(
            chosen - batch.sampled_logprobs(), advantages, self.settings.clip_low, self.settings.clip_high
        )
        figures["entropy"] = -chosen
        if self.settings.kl_weight:
            gap = batch.noted("reference") - chosen
            figures["start_kl"] = gap.exp() - 1 - gap  # Schulman's estimate, which is never negative
            figures["loss"] = figures["loss"] + self.settings.kl_weight * figures["start_kl"]
        return figures
