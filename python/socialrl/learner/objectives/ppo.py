"""Multi-turn PPO with a critic. Only the trainee's tokens are steps, so the reward passes over the opponent's."""

import torch

from ..cluster import Cluster
from ..episodes import Batch, Episode
from ..forward import predict
from . import Figures
from .policy_gradient import PolicyGradient


def returns(values: list[float], reward: float, gae_lambda: float) -> list[float]:
    """GAE's targets, with no discount and the reward after the last token:

    return(t) = (1 - lambda) x value(t+1) + lambda x return(t+1)
    """
    backward = [reward]
    for following in reversed(values[1:]):
        backward.append((1 - gae_lambda) * following + gae_lambda * backward[-1])
    return backward[::-1]


def centre(episodes: list[Episode], cluster: Cluster) -> None:
    """Gives the step's advantages a mean of 0. A critic that lags would otherwise push all that was played down, or up."""
    own = sum(episode.notes["advantage"].sum().item() for episode in episodes), sum(episode.own_tokens for episode in episodes)
    total, tokens = map(sum, zip(*cluster.gather(own), strict=True))
    for episode in episodes:
        episode.notes["advantage"] -= total / tokens


class PPO(PolicyGradient):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        super().prepare(episodes)
        if not self.critic_only:  # a warm-up needs no advantages, and finds its returns as it goes
            for batch in self.batches(episodes):
                self.appraise(batch, None)

    def appraise(self, batch: Batch, hidden: torch.Tensor | None) -> torch.Tensor:
        """Returns the values. An episode's first ones fix its returns and advantages."""
        assert self.critic is not None
        if hidden is None and self.critic.body is None:
            with torch.no_grad():
                _, hidden = predict(self.policy.network, batch)
        values = self.critic(batch, hidden)
        for episode, own in batch.split(values.detach()):
            if "return" not in episode.notes:
                episode.notes["return"] = own.new_tensor(returns(own.tolist(), episode.reward, self.settings.gae_lambda))
                episode.notes["advantage"] = episode.notes["return"] - own
        return values

    def measure(self, batch: Batch) -> Figures:
        logprobs, hidden = (None, None) if self.critic_only else predict(self.policy.network, batch, self.settings.temperature)
        value_loss = (self.appraise(batch, hidden) - batch.noted("return")).square() / 2
        if logprobs is None:
            return {"loss": value_loss, "value_loss": value_loss}
        figures = self.reinforce(batch, logprobs, batch.noted("advantage"))
        return figures | {"loss": figures["loss"] + value_loss, "value_loss": value_loss}
