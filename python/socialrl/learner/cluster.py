"""The processes that `accelerate launch` started, each with a whole copy of the model."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from accelerate import PartialState
from accelerate.utils import parse_flag_from_env

from . import Refusal

# The other processes wait for the first one's next command, which may be for ever.
PATIENCE = timedelta(days=365)


class Cluster:
    def __init__(self) -> None:
        state = PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"))  # which it would not read by itself
        # Sampling needs float64, which Apple's GPUs lack.
        self.device: torch.device = torch.device("cpu") if state.device.type == "mps" else state.device
        self.rank: int = state.process_index
        self.size: int = state.num_processes
        # Commands go over CPUs, so that a waiting GPU is idle and NCCL's own time limit stays short.
        self.commands: Any = dist.new_group(backend="gloo", timeout=PATIENCE) if self.size > 1 else None

    def broadcast(self, value: Any) -> Any:
        """Returns the first process's value."""
        box = [value]
        if self.size > 1:
            dist.broadcast_object_list(box, src=0, group=self.commands)
        return box[0]

    def gather(self, value: Any) -> list[Any]:
        """Returns every process's value."""
        values = [value] * self.size
        if self.size > 1:
            dist.all_gather_object(values, value, group=self.commands)
        return values

    def sum_gradients(self, weights: list[torch.nn.Parameter]) -> None:
        """A weight that had no part in this process's episodes has a gradient of 0, on one process as on several."""
        for weight in weights:
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
            if self.size > 1:
                dist.all_reduce(weight.grad)

    def share(self, weight: torch.nn.Parameter, owner: int) -> None:
        """Gives every process the owner's value of a weight."""
        if self.size > 1:
            dist.broadcast(weight.detach(), src=owner)

    def together(self, work: Callable[[], object]) -> None:
        """If any process refuses its work they all do, or the others would wait for it for ever."""
        refusal = None
        try:
            work()
        except Refusal as error:
            refusal = str(error), error.status
        if refusal := next(filter(None, self.gather(refusal)), None):
            raise Refusal(*refusal)
