"""What the gym sends of a recipe's [learner] table. It has checked the values, and docs/llm.md explains them."""

from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class Settings:
    model: str
    lora_rank: int = 0
    lora_alpha: float = 0  # 0 for twice the rank
    lora_layers: int = 0  # the top ones; 0 for all
    lora_targets: list[str] = field(default_factory=list)  # empty for every linear layer
    critic: str = ""  # a model; empty for a value head
    device: str = "auto"
    gradient_checkpointing: bool = False
    sample_batch: int = 32
    resident: int = 2  # whole checkpoints in memory beside the policy

    layers: int = 2  # these three shape a model made from scratch
    width: int = 128
    vocabulary: int = 4096

    temperature: float = 1
    learning_rate: float = 1e-5
    critic_rate: float = 1e-3
    schedule: str = "constant"
    warmup_steps: int = 0
    epochs: int = 1
    minibatch: int = 32  # episodes
    batch_tokens: int = 4096  # in one forward pass
    max_grad_norm: float = 1
    clip_low: float = 0.2
    clip_high: float = 0.2
    gae_lambda: float = 1
    kl_weight: float = 0
    teacher_top_k: int = 32

    @classmethod
    def read(cls, table: dict[str, Any]) -> Self:
        """Ignores the keys that only the gym uses."""
        return cls(**{f.name: table[f.name] for f in fields(cls) if table.get(f.name) is not None})
