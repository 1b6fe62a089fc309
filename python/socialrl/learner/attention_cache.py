"""Keys and values of attention, kept from one turn of a conversation to the next and batched for decoding."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import Cache, DynamicLayer

from .chat import Message

Pair = tuple[torch.Tensor, torch.Tensor]


def is_plain(network: Any) -> bool:
    """Whether a model keeps only keys and values, which can be cut and padded. A recurrent layer's state cannot."""
    config = network.config.get_text_config()
    kinds = getattr(config, "layer_types", None) or ["full_attention"]
    return set(kinds) <= {"full_attention", "sliding_attention"} and not getattr(network, "_is_stateful", False)


@dataclass
class Past:
    """What one sequence's tokens left in each layer."""

    ids: list[int]
    layers: list[Pair]

    def cache_for(self, prompt: list[int]) -> DynamicCache:
        """As much as the prompt shares, short of its last token, whose logits are needed."""
        shared = next((i for i, (a, b) in enumerate(zip(self.ids, prompt, strict=False)) if a != b), len(self.ids))
        shared = min(shared, len(prompt) - 1)
        return DynamicCache([(k[:, :, :shared], v[:, :, :shared]) for k, v in self.layers] if shared else None)


class Memory:
    """The pasts of the most recent conversations, so that a turn costs only its own tokens."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.pasts: OrderedDict[int, tuple[int, Past]] = OrderedDict()
        self.kept = 0

    @staticmethod
    def _key(model: str, messages: list[Message]) -> int:
        return hash((model, *(m["content"] for m in messages)))

    def keep(self, model: str, messages: list[Message], past: Past) -> None:
        self.kept += 1
        self.pasts[self.kept] = self._key(model, messages), past
        if len(self.pasts) > self.capacity:
            self.pasts.popitem(last=False)

    def take(self, model: str, messages: list[Message]) -> Past:
        key = self._key(model, messages)
        found = next((n for n, (kept, _) in self.pasts.items() if kept == key), None)
        return Past([], []) if found is None else self.pasts.pop(found)[1]


class RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Several sequences padded on the left, with room to grow. Copying them all for each token would cost more than the model."""

    def __init__(self, pairs: list[Pair], room: int) -> None:
        super().__init__()
        self.length = max(keys.shape[2] for keys, _ in pairs)
        self.stores = [t.new_zeros(len(pairs), t.shape[1], self.length + room, t.shape[3]) for t in pairs[0]]
        for row, pair in enumerate(pairs):
            for store, part in zip(self.stores, pair, strict=True):
                store[row, :, self.length - part.shape[2] : self.length] = part[0]
        self.is_initialized = True

    def get_seq_length(self) -> int:
        return self.length

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> Pair:
        start, self.length = self.length, self.length + keys.shape[2]
        for store, part in zip(self.stores, (keys, values), strict=True):
            store[:, :, start : self.length] = part
        return self.stores[0][:, :, : self.length], self.stores[1][:, :, : self.length]

    def last(self, row: int, tokens: int) -> Pair:
        keys, values = (store[row : row + 1, :, self.length - tokens : self.length].clone() for store in self.stores)
        return keys, values


def batched(pasts: list[Past], room: int) -> Cache:
    """Empties the pasts layer by layer, so that no more than one is ever held twice."""
    return Cache(layers=[RoomyLayer([past.layers.pop(0) for past in pasts], room) for _ in range(len(pasts[0].layers))])


def unbatched(cache: Cache, row: int, ids: list[int]) -> Past:
    return Past(ids, [layer.last(row, len(ids)) for layer in cache.layers])
