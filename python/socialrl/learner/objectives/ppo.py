"""Multi-turn PPO with a critic. Only the trainee's tokens are steps, so the reward passes over the opponent's."""

import torch

from ..episodes import Batch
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


class PPO(PolicyGradient):
    def measure(self, batch: Batch) -> Figures:
        assert self.critic is not None
        logprobs = hidden = None
        if not self.critic_only or self.critic.body is None:
            with torch.set_grad_enabled(not self.critic_only):
                logprobs, hidden = predict(self.policy.network, batch, self.settings.temperature)
        values = self.critic(batch, hidden)
        # The values of an episode's first pass are its baseline. The critic has not yet learnt from that episode,
        # and a pass over the whole batch beforehand would cost a third of the update.
        for episode, own in batch.split(values.detach()):
            if "return" not in episode.notes:
                episode.notes["return"] = own.new_tensor(returns(own.tolist(), episode.reward, self.settings.gae_lambda))
                episode.notes["advantage"] = episode.notes["return"] - own
        value_loss = (values - batch.noted("return")).square() / 2
        if logprobs is None or self.critic_only:
            return {"loss": value_loss, "value_loss": value_loss}
        figures = self.reinforce(batch, logprobs, batch.noted("advantage"))
        return figures | {"loss": figures["loss"] + value_loss, "value_loss": value_loss}
