"""Adam and Muon over all the processes, and the learning-rate schedule."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.tensor import DTensor
from torch.nn.utils import clip_grads_with_norm_, get_total_norm

from .cluster import Cluster
from .cpu_bfloat16 import Float32Products
from .settings import Settings
from .sharding import collect, laid_out_as, whole


def lr_schedule(settings: Settings, step: int, steps: int) -> float:
    """The factor on the learning rates at a step, which counts from 1."""
    warmup = min(1, step / (settings.warmup_steps + 1))
    progress = (step - 1) / steps
    return warmup * {"constant": 1, "linear": 1 - progress, "cosine": (1 + math.cos(math.pi * progress)) / 2}[settings.schedule]


def hidden_matrices(network: Any) -> list[torch.nn.Parameter]:
    """The trained matrices between the embeddings and the output layer, which is where Muon applies."""
    outer = {network.get_input_embeddings().weight, network.get_output_embeddings().weight}
    return [weight for weight in network.parameters() if weight.requires_grad and weight.ndim == 2 and weight not in outer]


class Optimiser:
    """A sharded weight's state is sharded with it. Adapters and value heads are small, and every process has all of theirs."""

    def __init__(self, weights: list[torch.nn.Parameter], cluster: Cluster, by_muon: Sequence[torch.nn.Parameter] = ()) -> None:
        self.weights, self.cluster, matrices = weights, cluster, set(by_muon)
        self.sharded = [weight for weight in weights if isinstance(weight, DTensor)]
        self.replicated = [weight for weight in weights if not isinstance(weight, DTensor)]
        by_adam = [[weight for weight in group if weight not in matrices] for group in (self.sharded, self.replicated)]
        self.algorithms: list[torch.optim.Optimizer] = []
        if any(by_adam):
            self.algorithms.append(torch.optim.Adam([{"params": group} for group in by_adam if group], fused=True))
        if matrices:  # scaled so that one learning rate suits both
            self.algorithms.append(torch.optim.Muon(by_muon, weight_decay=0, momentum=0.9, adjust_lr_fn="match_rms_adamw"))
        self.states = {w: each.state[w] for each in self.algorithms for group in each.param_groups for w in group["params"]}

    def step(self, learning_rate: float, max_norm: float) -> float:
        """Returns the gradient norm before clipping. The step is skipped if that is not finite."""
        for weight in self.weights:
            if weight.grad is None:  # so that any number of processes takes the same step
                weight.grad = torch.zeros_like(weight)
        if self.cluster.world_size > 1:
            for weight in self.replicated:  # FSDP has summed the others
                assert weight.grad is not None
                dist.all_reduce(weight.grad)
        groups: list[list[Any]] = [group for group in (self.sharded, self.replicated) if group]
        norm = math.hypot(*(whole(get_total_norm([weight.grad for weight in group])).item() for group in groups))
        if math.isfinite(norm):
            for group in groups:
                clip_grads_with_norm_(group, max_norm, torch.tensor(norm))
            for algorithm in self.algorithms:
                for options in algorithm.param_groups:
                    options["lr"] = learning_rate
                with Float32Products() if isinstance(algorithm, torch.optim.Muon) else nullcontext():  # it multiplies in bfloat16
                    algorithm.step()
        self.zero_grad()
        return norm

    def zero_grad(self) -> None:
        for algorithm in self.algorithms:
            algorithm.zero_grad()

    def save(self, folder: Path, name: str) -> None:
        """Each process writes a file, with the whole state of some of the weights."""
        rank, processes = self.cluster.rank, self.cluster.world_size
        states = {i: collect(self.states[weight], keep=i % processes == rank) for i, weight in enumerate(self.weights)}
        torch.save({i: state for i, state in states.items() if state}, folder / f"{name}-{rank}.pt")

    def load(self, folder: Path, name: str) -> None:
        """Any number of processes may have written the files. If there are none, the optimiser starts afresh."""
        for path in folder.glob(f"{name}*.pt"):
            for i, stored in torch.load(path, map_location="cpu", weights_only=True, mmap=True).items():
                weight = self.weights[i]
                self.states[weight] |= {
                    key: value.to(weight.device, copy=True) if key == "step" else laid_out_as(weight, value)
                    for key, value in stored.items()
                }
