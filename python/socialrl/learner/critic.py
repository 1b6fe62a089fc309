"""PPO's estimate of the reward to come, before each of the trainee's tokens."""

import torch

from . import Refusal
from .episodes import Batch
from .models import Model, autocast, open_to_train
from .settings import Settings

HEAD_WIDTH = 64


class Critic(torch.nn.Module):
    """A head on the policy's hidden states, through which no gradient flows back, or on a model of its own."""

    def __init__(self, policy: Model, settings: Settings) -> None:
        super().__init__()
        network, self.body = policy.network, None
        if settings.critic:
            own = open_to_train(settings.critic, settings, network.device)
            if not own.chat.agrees_with(policy.chat):
                raise Refusal(
                    f"the critic {settings.critic} has another tokenizer than the policy: choose one of the same family"
                )
            network = own.network.get_base_model() if settings.lora_rank else own.network
            self.body = network.base_model
        width = network.get_input_embeddings().weight.shape[1]
        last = torch.nn.Linear(HEAD_WIDTH, 1)
        torch.nn.init.zeros_(last.weight)
        torch.nn.init.zeros_(last.bias)
        self.head = torch.nn.Sequential(torch.nn.LayerNorm(width), torch.nn.Linear(width, HEAD_WIDTH), torch.nn.GELU(), last)
        self.head.to(network.device)

    def forward(self, batch: Batch, hidden: torch.Tensor | None) -> torch.Tensor:
        """hidden is the policy's, which only a value head needs."""
        if self.body is not None:
            with autocast(batch.device):
                return self.head(self.body(input_ids=batch.inputs, use_cache=False)[0][batch.before_own])[:, 0].float()
        assert hidden is not None
        return self.head(hidden.detach().float())[:, 0]

    def trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
