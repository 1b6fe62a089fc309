"""What PPO and GRPO share: the clipped surrogate, its correction for stale episodes, and an optional KL penalty."""

import torch

from ..episodes import Batch, Episode
from ..forward import label_logprobs
from . import Metrics, Objective


def k3(log_ratio: torch.Tensor) -> torch.Tensor:
    """Schulman's estimate of KL(p, q), from log(q / p) of tokens that p sampled. It is never negative."""
    return log_ratio.exp() - 1 - log_ratio


def clipped_surrogate(log_ratio: torch.Tensor, advantages: torch.Tensor, low: float, high: float) -> Metrics:
    """-min(r A, clip(r, 1 - low, 1 + high) A), where r is a token's probability now over that before the update."""
    ratio = log_ratio.exp()
    unclipped, clipped = ratio * advantages, ratio.clamp(1 - low, 1 + high) * advantages
    return {"loss": -torch.minimum(unclipped, clipped), "clip_share": clipped < unclipped, "step_kl": k3(log_ratio)}


def truncated_importance(log_ratio: torch.Tensor, cap: float) -> Metrics:
    """min(w, cap), where w is a token's probability before the update over its probability when sampled."""
    ratio = log_ratio.exp()
    return {"importance_weight": ratio.clamp(max=cap), "truncated_share": ratio > cap, "stale_kl": k3(log_ratio)}


class PolicyGradient(Objective):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        if self.critic_only:
            return
        if self.stale:
            for batch in self.passes.batches(episodes):
                chosen, _ = label_logprobs(self.policy.network, batch, self.settings.temperature)
                for episode, part in batch.split(chosen):
                    episode.proximal_logprobs = part
        if not self.settings.kl_weight:
            return
        with self.model_cache.using(self.reference) as reference:
            self.check_tokenizer(reference, self.reference)
            for batch in self.passes.batches(episodes, frozen=True):
                chosen, _ = label_logprobs(reference.network, batch, self.settings.temperature)
                for episode, part in batch.split(chosen):
                    episode.ref_logprobs = part

    def policy_loss(self, batch: Batch, chosen: torch.Tensor, advantages: torch.Tensor) -> Metrics:
        """chosen has the labels' log-probs, which must be at the sampling temperature, or the first ratio would not be 1."""
        old = torch.tensor([logprob for episode in batch.episodes for logprob in episode.old_logprobs], device=batch.device)
        metrics: Metrics = {}
        if self.stale:  # the clip is then for this update's own change, and the weight for those before it
            proximal = torch.cat([episode.proximal_logprobs for episode in batch.episodes])
            metrics = truncated_importance(proximal - old, self.settings.importance_cap)
            old, advantages = proximal, advantages * metrics["importance_weight"]
        metrics |= clipped_surrogate(chosen - old, advantages, self.settings.clip_low, self.settings.clip_high)
        metrics["entropy"] = -chosen
        if self.settings.kl_weight:
            metrics["start_kl"] = k3(torch.cat([episode.ref_logprobs for episode in batch.episodes]) - chosen)
            metrics["loss"] = metrics["loss"] + self.settings.kl_weight * metrics["start_kl"]
        return metrics
