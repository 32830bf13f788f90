"""The optimizer SOAP: Adam, along the principal axes of each matrix's gradients.

It needs fewer decisions than Adam to learn as much, which pays for its matrix products. It is from
Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam", 2024, arXiv:2409.11321.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_A_SAMPLE, _STEPS_A_TURN = 2, 40
_SIDES = ("left", "right")
_LONGEST_SIDE = 2048
"""A matrix with a longer side gets plain Adam, as its axes would cost more than they save."""


def blank_state(parameter: Tensor) -> dict[str, Tensor]:
    """What is kept for a parameter. Biases have no axes, and get plain Adam."""
    state = {"mean": torch.zeros_like(parameter), "square": torch.zeros_like(parameter)}
    if parameter.ndim == 2 and max(parameter.shape) <= _LONGEST_SIDE:
        for side, size in zip(_SIDES, parameter.shape, strict=True):
            axes = torch.eye(size, dtype=parameter.dtype, device=parameter.device)
            state |= {f"{side}_spread": torch.zeros_like(axes), f"{side}_axes": axes}
    return state | {"step": torch.zeros((), dtype=torch.int64)}


def _off_axes(state: dict[str, Tensor], tensor: Tensor) -> Tensor:
    return state["left_axes"] @ tensor @ state["right_axes"].T if "left_axes" in state else tensor


def _principal_axes(spread: Tensor) -> Tensor:
    try:
        axes: Tensor = torch.linalg.eigh(spread).eigenvectors
    except NotImplementedError:  # as on `mps`; turns are rare, so the copies cost little
        axes = torch.linalg.eigh(spread.cpu()).eigenvectors.to(spread.device)
    return axes.contiguous()


def _turn_axes(state: dict[str, Tensor]) -> None:
    """Find the axes afresh, and carry Adam's moments over to them."""
    turns = []
    for side in _SIDES:
        spread = state[f"{side}_spread"]
        # Inputs that are always 0 leave a singular matrix, on which the solver can fail.
        spread = spread / (spread.diagonal().mean() + 1e-30)
        spread.diagonal().add_(1e-4)
        axes = _principal_axes(spread)
        turns.append(axes.T @ state[f"{side}_axes"])
        state[f"{side}_axes"] = axes
    left, right = turns
    state["mean"] = left @ state["mean"] @ right.T
    state["square"] = left.square() @ state["square"] @ right.square().T


def _turned(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """The gradient along the axes, which it first helps to find."""
    if "left_axes" not in state:
        return gradient
    if step % _STEPS_A_SAMPLE == 0:
        state["left_spread"].addmm_(gradient, gradient.T, beta=_MEMORY)
        state["right_spread"].addmm_(gradient.T, gradient, beta=_MEMORY)
        if step % _STEPS_A_TURN == 0 or step in (4, 16):
            _turn_axes(state)
    return state["left_axes"].T @ gradient @ state["right_axes"]


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Each operation takes all the parameters, as a call costs more than a small layer."""
        for group in self.param_groups:
            if not (weights := [one for one in group["params"] if one.grad is not None]):
                continue
            for one in weights:
                self.state[one] = self.state[one] or blank_state(one)
            states = [self.state[one] for one in weights]
            torch._foreach_add_(counters := [state["step"] for state in states], 1)
            steps = torch.stack(counters).tolist()
            turned = list(map(_turned, states, (one.grad for one in weights), steps))
            means, squares = ([state[name] for state in states] for name in ("mean", "square"))
            torch._foreach_lerp_(means, turned, 1 - _MOMENTUM)
            torch._foreach_lerp_(squares, torch._foreach_mul(turned, turned), 1 - _MEMORY)
            sizes = torch._foreach_sqrt(squares)
            unbiased = [math.sqrt(1 - _MEMORY**step) for step in steps]
            torch._foreach_add_(sizes, [1e-7 * factor for factor in unbiased])
            directions = map(_off_axes, states, torch._foreach_div(means, sizes))
            for one, direction, step, factor in zip(
                weights, directions, steps, unbiased, strict=True
            ):
                one.sub_(direction, alpha=group["lr"] * factor / (1 - _MOMENTUM**step))
