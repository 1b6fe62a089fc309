"""Adam over the cluster, with its schedule."""

import math
from pathlib import Path

import torch

from .cluster import Cluster
from .settings import Settings


def pace(settings: Settings, step: int, steps: int) -> float:
    """The share of the full rates at a step, from 1."""
    rising = min(1, step / (settings.warmup_steps + 1))
    done = (step - 1) / steps
    return rising * {"constant": 1, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}[settings.schedule]


class Optimiser:
    """Each weight has one process that keeps its Adam state, which for full weights is twice their size.

    PyTorch's ZeroRedundancyOptimizer does the same, but saves by pickling all state through one process, which
    for a large model takes an hour.
    """

    def __init__(self, weights: list[torch.nn.Parameter], cluster: Cluster) -> None:
        self.weights, self.cluster = weights, cluster
        self.owners, loads = [0] * len(weights), [0] * cluster.size
        for i in sorted(range(len(weights)), key=lambda i: -weights[i].numel()):
            self.owners[i] = loads.index(min(loads))
            loads[self.owners[i]] += weights[i].numel()
        self.own = [i for i, owner in enumerate(self.owners) if owner == cluster.rank]
        self.adam = torch.optim.Adam([{"params": [weights[i] for i in self.own]}], fused=True)

    def step(self, rate: float, max_norm: float) -> float:
        """Returns the gradient's length, and changes nothing unless it is finite."""
        self.cluster.sum_gradients(self.weights)
        norm = torch.nn.utils.clip_grad_norm_(self.weights, max_norm).item()
        if math.isfinite(norm):
            self.adam.param_groups[0]["lr"] = rate
            self.adam.step()
            for weight, owner in zip(self.weights, self.owners, strict=True):
                self.cluster.share(weight, owner)
        self.forget_gradients()
        return norm

    def forget_gradients(self) -> None:
        for weight in self.weights:
            weight.grad = None

    def save(self, folder: Path, name: str) -> None:
        """Each process writes a file of its own."""
        state = {self.own[place]: moments for place, moments in self.adam.state_dict()["state"].items()}
        torch.save(state, folder / f"{name}-{self.cluster.rank}.pt")

    def load(self, folder: Path, name: str) -> None:
        """Any number of processes may have written the files. With none, the start is fresh."""
        stored: dict[int, dict[str, torch.Tensor]] = {}
        for path in folder.glob(f"{name}*.pt"):
            stored |= torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        state = {place: {k: v.clone() for k, v in stored[i].items()} for place, i in enumerate(self.own) if i in stored}
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state})
