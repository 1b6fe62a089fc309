"""Adam over the cluster, with its schedule."""

import math
from pathlib import Path

import torch
from torch.distributed.optim import ZeroRedundancyOptimizer

from .cluster import Cluster
from .settings import Settings


def pace(settings: Settings, step: int, steps: int) -> float:
    """The share of the full rates at a step, from 1."""
    rising = min(1, step / (settings.warmup_steps + 1))
    done = (step - 1) / steps
    return rising * {"constant": 1, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}[settings.schedule]


class Optimiser:
    """Several processes share out Adam's state, which for full weights is twice their size."""

    def __init__(self, weights: list[torch.nn.Parameter], cluster: Cluster) -> None:
        self.weights, self.cluster = weights, cluster
        self.adam: torch.optim.Optimizer = (
            ZeroRedundancyOptimizer(weights, torch.optim.Adam) if cluster.size > 1 else torch.optim.Adam(weights, fused=True)
        )

    def step(self, rate: float, max_norm: float) -> float:
        """Returns the gradient's length, and changes nothing unless it is finite."""
        self.cluster.sum_gradients(self.weights)
        norm = torch.nn.utils.clip_grad_norm_(self.weights, max_norm).item()
        if math.isfinite(norm):
            self.adam.param_groups[0]["lr"] = rate
            self.adam.step()
        self.adam.zero_grad()
        return norm

    def save(self, path: Path) -> None:
        if isinstance(self.adam, ZeroRedundancyOptimizer):
            self.adam.consolidate_state_dict()
        if self.cluster.rank == 0:
            torch.save(self.adam.state_dict()["state"], path)

    def load(self, path: Path) -> None:
        """The file is the same for any number of processes."""
        groups = [{**self.adam.param_groups[0], "params": list(range(len(self.weights)))}]
        self.adam.load_state_dict({"state": torch.load(path, map_location="cpu", weights_only=True), "param_groups": groups})
