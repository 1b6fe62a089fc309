"""Lets a CPU work in bfloat16 as a GPU does: for Muon, and so that `make gpu-check` can measure a large model without a GPU."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

# How many numbers of a matrix are in float32 at once.
BLOCK = 2**22
PRODUCTS = (torch.ops.aten.mm.default, torch.ops.aten.addmm.default)


class Float32Products(TorchDispatchMode):
    """Most CPUs multiply bfloat16 matrices up to 70 times slower than float32 ones."""

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if operator not in PRODUCTS or args[0].dtype != torch.bfloat16 or not args[0].is_cpu:
            return operator(*args, **kwargs or {})
        if operator is torch.ops.aten.addmm.default:
            return operator(*(matrix.float() for matrix in args), **kwargs or {}).bfloat16()
        left, right = args
        product, columns = left.new_empty(left.shape[0], right.shape[1]), max(1, BLOCK // right.shape[0])
        left = left.float()
        for first in range(0, right.shape[1], columns):
            product[:, first : first + columns] = left @ right[:, first : first + columns].float()
        return product
