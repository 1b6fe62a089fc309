"""The training objectives. Each gives per-token metrics for a batch, and the mean of "loss" over tokens is minimised."""

from dataclasses import dataclass, field

import torch

from .. import Refusal
from ..critic import Critic
from ..episodes import Batch, Episode
from ..model_cache import ModelCache
from ..models import Model
from ..passes import Passes
from ..settings import Settings

Metrics = dict[str, torch.Tensor]


@dataclass
class Objective:
    policy: Model
    model_cache: ModelCache
    settings: Settings
    reference: str = ""  # of the KL penalty: the checkpoint that the stage began from
    critic: Critic | None = None
    critic_only: bool = False
    stale: bool = False  # an earlier version of the policy sampled the episodes
    passes: Passes = field(init=False)

    def prepare(self, episodes: list[Episode]) -> None:
        """Stores in the episodes what needs no gradient, such as a frozen model's log-probs, before the first step."""

    def compute_loss(self, batch: Batch) -> Metrics:
        raise NotImplementedError

    def check_tokenizer(self, frozen: Model, checkpoint: str) -> None:
        if not frozen.chat.same_vocabulary(self.policy.chat):
            raise Refusal(f"{checkpoint} has another tokenizer than the policy, so their tokens cannot be compared")
