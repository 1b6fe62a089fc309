"""Frozen checkpoints beside the policy: opponents, teachers, and the reference of a KL term."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from peft import PeftModel

from . import Refusal
from .models import Model, base_of, open_model, playing_dtype

# Adapters are small, but each one slows every switch between them.
MAX_ADAPTERS = 16
TRAINED = "default"

Key = tuple[str, int]


class Shelf:
    """An adapter for the policy's own base shares that base. Anything else is opened whole."""

    def __init__(self, policy: Model, device: torch.device, resident: int) -> None:
        self.policy, self.device, self.resident = policy, device, resident
        self.adapters: OrderedDict[Key, str] = OrderedDict()
        self.wholes: OrderedDict[Key, Model] = OrderedDict()
        self.loaded = 0

    @contextmanager
    def using(self, checkpoint: str) -> Iterator[Model]:
        """The policy itself must not be used meanwhile."""
        if not Path(checkpoint).is_dir():
            raise Refusal(f"the learner finds no folder {checkpoint}: it must see the run's folder at the same path as the gym")
        key, network = (checkpoint, Path(checkpoint).stat().st_mtime_ns), self.policy.network
        if not isinstance(network, PeftModel) or base_of(checkpoint) != network.peft_config[TRAINED].base_model_name_or_path:
            yield self._whole(key)
            return
        try:
            network.set_adapter(self._adapter(key), inference_mode=True)
            yield self.policy
        finally:
            network.set_adapter(TRAINED)

    def _adapter(self, key: Key) -> str:
        if key not in self.adapters:
            if len(self.adapters) == MAX_ADAPTERS:
                self.policy.network.delete_adapter(self.adapters.popitem(last=False)[1])
            self.loaded += 1
            self.policy.network.load_adapter(key[0], f"frozen{self.loaded}", torch_device=str(self.device))
            self.adapters[key] = f"frozen{self.loaded}"
        self.adapters.move_to_end(key)
        return self.adapters[key]

    def _whole(self, key: Key) -> Model:
        if key not in self.wholes:
            if len(self.wholes) == self.resident:
                self.wholes.popitem(last=False)
            self.wholes[key] = open_model(key[0], self.device, playing_dtype(self.device))
        self.wholes.move_to_end(key)
        return self.wholes[key]
