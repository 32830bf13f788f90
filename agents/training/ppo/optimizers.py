"""The optimizers, by the names that the setting `optimizer` takes."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from touchline.agents.training.ppo import soap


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
