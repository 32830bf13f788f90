"""Dense layers as a policy file holds them."""

import numpy as np

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import Floats
from touchline.agents.policy.move_scorer.inference import Layers
from touchline.agents.policy.policy_file import Stored
from touchline.envs.core.errors import OptionError

MAX_WIDTH, MAX_LAYERS = 8192, 32


def as_arrays(**sides: Layers) -> Arrays:
    arrays: Arrays = {}
    for side, layers in sides.items():
        for number, (weights, biases) in enumerate(layers):
            arrays |= {f"{side}_weights_{number}": weights, f"{side}_biases_{number}": biases}
    return arrays


def scorer_layers(stored: Stored, view_size: int, move_size: int) -> tuple[Layers, Layers, Layers]:
    """Those over the view, those over each move, and the value's if there are any."""
    views, moves, subject = (
        stored_layers(stored, "view"),
        stored_layers(stored, "move"),
        stored.subject,
    )
    if len(views[-1][1]) != len(moves[0][1]) or len(moves[-1][1]) != 1:
        raise OptionError(f"{subject} is damaged: its layers do not lead to one logit")
    if (len(views[0][0]), len(moves[0][0])) != (view_size, move_size):
        raise OptionError(f"{subject} does not fit this table's observation and actions")
    has_value = any(name.startswith("value_") for name in stored.arrays)
    value = stored_layers(stored, "value") if has_value else ()
    if value and (len(value[0][0]) != len(views[-1][0]) or len(value[-1][1]) != 1):
        raise OptionError(f"{subject} is damaged: its layers do not lead to one value")
    return views, moves, value


def stored_layers(stored: Stored, side: str) -> Layers:
    arrays, subject = stored.arrays, stored.subject

    def part(name: str, *shape: int | None) -> Floats:
        if name not in arrays:
            raise OptionError(f"{subject} is damaged: it has no {name}")
        array = arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        )
        if not fits or not array.size or array.dtype != np.float32:
            raise OptionError(f"{subject} is damaged: {name} has the wrong shape or type")
        return array

    width, layers = None, list[tuple[Floats, Floats]]()
    while not layers or f"{side}_weights_{len(layers)}" in arrays:
        weights = part(f"{side}_weights_{len(layers)}", width, None)
        width = weights.shape[1]
        if width > MAX_WIDTH or len(layers) == MAX_LAYERS:
            limit = f"{MAX_LAYERS} layers of {MAX_WIDTH:,}"
            raise OptionError(f"{subject} has {side} layers over the limit of {limit}")
        layers.append((weights, part(f"{side}_biases_{len(layers)}", width)))
    return tuple(layers)
