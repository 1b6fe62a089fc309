"""A recipe's [learner] table, as the gym sends it: checked, and with its defaults filled in. docs/llm.md explains the keys."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Settings:
    model: str
    lora_rank: int
    lora_alpha: float  # 0 for twice the rank
    lora_layers: int  # how many of the top layers; 0 for all
    lora_targets: list[str] | None  # None or empty for every linear layer
    critic: str  # a model; empty for a value head
    optimizer: str
    device: str
    gradient_checkpointing: bool
    sample_batch: int
    resident: int  # how many full models the model cache holds
    layers: int  # these three shape a model made from scratch
    width: int
    vocabulary: int

    temperature: float
    learning_rate: float
    critic_rate: float
    schedule: str
    warmup_steps: int
    epochs: int
    minibatch: int  # episodes
    batch_tokens: int  # in one micro-batch
    max_grad_norm: float
    clip_low: float
    clip_high: float
    importance_cap: float
    gae_lambda: float
    kl_weight: float
    teacher_top_k: int

    @classmethod
    def read(cls, table: dict[str, Any]) -> Self:
        """Ignores the keys that only the gym uses. For inference it sends just model and sample_batch, and the rest are None."""
        values: dict[str, Any] = {field.name: table.get(field.name) for field in fields(cls)}
        return cls(**values)
