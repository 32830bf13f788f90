"""Sending arrays to the device that learns, where each transfer has a fixed cost."""

from itertools import accumulate
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_ALIGNMENT = 16


def upload(device: torch.device, *arrays: NDArray[Any]) -> list[Tensor]:
    """All in one transfer, which CUDA does not wait for. On the CPU, nothing is copied."""
    tensors = [torch.from_numpy(np.ascontiguousarray(array)) for array in arrays]
    if device.type == "cpu":
        return tensors
    *starts, size = accumulate(
        (one.nbytes + -one.nbytes % _ALIGNMENT for one in tensors), initial=0
    )

    def parts(packed: Tensor) -> list[Tensor]:
        pairs = zip(starts, tensors, strict=True)
        return [packed[at : at + one.nbytes].view(one.dtype).view(one.shape) for at, one in pairs]

    is_cuda = device.type == "cuda"
    packed = torch.empty(size, dtype=torch.uint8, pin_memory=is_cuda)
    for part, tensor in zip(parts(packed), tensors, strict=True):
        part.copy_(tensor)
    return parts(packed.to(device, non_blocking=is_cuda))
