"""The methods of training. Each gives figures by token for a batch; the mean of "loss" over tokens is what falls."""

from dataclasses import dataclass

import torch

from .. import Refusal
from ..critic import Critic
from ..episodes import Batch, Episode, batches
from ..models import Model
from ..settings import Settings
from ..shelf import Shelf

Figures = dict[str, torch.Tensor]


@dataclass
class Objective:
    policy: Model
    shelf: Shelf
    settings: Settings
    start: str = ""  # the checkpoint that the stage began from
    critic: Critic | None = None
    critic_only: bool = False

    def prepare(self, episodes: list[Episode]) -> None:
        """Notes what frozen models say of the episodes, before any gradient."""

    def measure(self, batch: Batch) -> Figures:
        raise NotImplementedError

    def batches(self, episodes: list[Episode]) -> list[Batch]:
        return list(batches(episodes, self.settings.batch_tokens, self.policy.network.device))

    def check_tokenizer(self, frozen: Model, checkpoint: str) -> None:
        if not frozen.chat.agrees_with(self.policy.chat):
            raise Refusal(f"{checkpoint} has another tokenizer than the policy, so their tokens cannot be compared")
