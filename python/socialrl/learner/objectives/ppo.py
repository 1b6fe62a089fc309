"""Multi-turn PPO with a critic. Only tokens in the loss mask are time steps, so GAE skips the opponent's."""

import torch

from ..cluster import Cluster
from ..episodes import UNSET, Batch, Episode
from ..forward import hidden_states, label_logprobs
from . import Metrics
from .policy_gradient import PolicyGradient


def gae_returns(values: list[float], reward: float, gae_lambda: float) -> list[float]:
    """GAE's value targets, with no discount and the reward after the last token:

    return(t) = (1 - lambda) x value(t+1) + lambda x return(t+1)
    """
    backward = [reward]
    for next_value in reversed(values[1:]):
        backward.append((1 - gae_lambda) * next_value + gae_lambda * backward[-1])
    return backward[::-1]


def centre_advantages(episodes: list[Episode], cluster: Cluster) -> None:
    """Subtracts the mean over all processes. A biased critic would otherwise make every sampled token less likely, or more."""
    local = sum(episode.advantages.sum().item() for episode in episodes), sum(episode.trained_tokens for episode in episodes)
    total, tokens = map(sum, zip(*cluster.all_gather(local), strict=True))
    for episode in episodes:
        episode.advantages -= total / tokens


class PPO(PolicyGradient):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        super().prepare(episodes)
        # A critic warm-up needs no advantages. It gets its returns in compute_loss, but for episodes that may be cut up by then.
        for batch in self.passes.batches([e for e in episodes if not self.critic_only or len(e.sequences) > 1]):
            self.compute_values(batch, None)

    def compute_values(self, batch: Batch, hidden: torch.Tensor | None) -> torch.Tensor:
        """The first call for an episode also sets its returns and advantages, which later epochs keep."""
        assert self.critic is not None
        if hidden is None and self.critic.body is None:
            with torch.no_grad():
                hidden = hidden_states(self.policy.network, batch)
        all_values = self.critic(batch, hidden)
        for episode, values in batch.split(all_values.detach()):
            if episode.returns is UNSET:
                episode.returns = values.new_tensor(gae_returns(values.tolist(), episode.reward, self.settings.gae_lambda))
                episode.advantages = episode.returns - values
        return all_values

    def compute_loss(self, batch: Batch) -> Metrics:
        logprobs, hidden = None, None
        if not self.critic_only:
            logprobs, hidden = label_logprobs(self.policy.network, batch, self.settings.temperature)
        values = self.compute_values(batch, hidden)
        value_loss = (values - torch.cat([episode.returns for episode in batch.episodes])).square() / 2
        if logprobs is None:
            return {"loss": value_loss, "value_loss": value_loss}
        metrics = self.policy_loss(batch, logprobs, torch.cat([episode.advantages for episode in batch.episodes]))
        return metrics | {"loss": metrics["loss"] + value_loss, "value_loss": value_loss}
