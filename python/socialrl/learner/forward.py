"""Running a model for the few positions that matter."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from .episodes import Batch
from .models import autocast


@contextmanager
def only_at(network: Any, positions: Any) -> Iterator[list[torch.Tensor]]:
    """Has the model's logits be one row of just these positions, and yields a list that gets their hidden states.

    Logits over a whole prompt would take more memory than the model. Selecting at the output layer's input works
    for any architecture, and keeps whatever it does to its logits afterwards.
    """
    seen: list[torch.Tensor] = []

    def select(_: torch.nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
        seen.append(inputs[0][positions])
        return seen[-1][None]

    hook = network.get_output_embeddings().register_forward_pre_hook(select)
    try:
        yield seen
    finally:
        hook.remove()


def predict(network: Any, batch: Batch, temperature: float = 1) -> tuple[torch.Tensor, torch.Tensor]:
    """By token: log-probs over the vocabulary, and the hidden state that they came from."""
    with only_at(network, batch.before_own) as hidden, autocast(batch.device):
        logits = network(input_ids=batch.inputs, use_cache=False).logits[0]
    return torch.log_softmax(logits.float() / temperature, -1), hidden[0]


def of_targets(logprobs: torch.Tensor, batch: Batch) -> torch.Tensor:
    return logprobs.gather(1, batch.targets[:, None])[:, 0]
