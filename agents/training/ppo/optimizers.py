"""The optimizers, by the names that the setting `optimizer` takes; and their gradients."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from touchline.agents.training.ppo import soap
from touchline.agents.training.workers.protocol import Workers


class OptimizerKind(NamedTuple):
    build: Callable[[Iterable[Tensor], float], torch.optim.Optimizer]
    """From the parameters and a learning rate."""
    blank_state: Callable[[Tensor], dict[str, Tensor]]
    """What it keeps for a parameter, which a checkpoint must fit."""


def _blank_adam(parameter: Tensor) -> dict[str, Tensor]:
    moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
    return moments | {"step": torch.zeros(())}


OPTIMIZERS = {
    "soap": OptimizerKind(soap.Soap, soap.blank_state),
    "adam": OptimizerKind(partial(torch.optim.Adam, eps=1e-5), _blank_adam),  # SB3's epsilon
}


@torch.no_grad()
def average_and_clip(parameters: Iterable[Tensor], workers: Workers, most: float) -> Tensor:
    """Give each worker the mean gradient, clipped to the norm `most`. Returns its norm before.

    A gradient that is not finite becomes 0, so that the optimizer lasts until the norm is read.
    """
    weights = [one for one in parameters if one.requires_grad]
    parts = [torch.zeros_like(one) if one.grad is None else one.grad for one in weights]
    flat = torch.cat([part.flatten() for part in parts])
    # A weight may have had no part in one worker's games, and still in another's.
    used = torch.tensor([float(one.grad is not None) for one in weights], dtype=flat.dtype)
    workers.average([flat, used])
    norm: Tensor = torch.linalg.vector_norm(flat)
    flat.mul_((most / (norm + 1e-6)).clamp(max=1)).nan_to_num_(0, 0, 0)
    parts = list(torch.split(flat, [one.numel() for one in weights]))
    for one, part, share in zip(weights, parts, used.tolist(), strict=True):
        one.grad = part.view(one.shape).to(one.dtype) if share else None
    return norm
