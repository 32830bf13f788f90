"""The network `move_scorer_v0` in compiled code, one decision at a time, and the draw of a move."""

import itertools
import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.features import NO_ACTION, Floats, LegalFeatures
from touchline.agents.policy.move_scorer import dense
from touchline.envs.core.compiled import portable_math
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, kernel
from touchline.envs.core.compiled.memory import copy

Layers = tuple[tuple[Floats, Floats], ...]
"""The weights of each, as (inputs, outputs), and its biases."""
_CACHE_LINE = 16  # floats
_NOWHERE = -1
_LAYER = np.dtype(
    [
        *((name, "i8") for name in ("inputs", "outputs")),
        *((name, "i8") for name in ("weights", "biases")),  # where they start among the weights
        *((name, "i8") for name in ("source", "target", "context")),  # and these in a workspace
        ("rectified", "?"),
        ("each_move", "?"),
    ],
    align=True,
)


def aligned(size: int) -> Floats:
    room = np.empty(size + _CACHE_LINE, np.float32)
    return room[-room.ctypes.data // room.itemsize % _CACHE_LINE :][:size]


def _starts(sizes: list[int]) -> list[int]:
    """Of blocks that each begin a cache line, and then their end."""
    return [0, *itertools.accumulate(size + -size % _CACHE_LINE for size in sizes)]


class Workspace(NamedTuple):
    """Room for one decision. `seen` and `moves` are parts of `numbers`, and take the features."""

    numbers: Floats
    seen: Floats
    moves: Floats
    sums: NDArray[np.float64]


class MoveScorer(NamedTuple):
    """The layers over the view, those over each move, and then those of the value, if any."""

    weights: Floats
    layers: NDArray[Any]
    policy_layers: int
    most_moves: int

    @classmethod
    def of(cls, view: Layers, moves: Layers, value: Layers, most_moves: int) -> Self:
        """The value's layers branch off before the view's last, which the moves' first adds."""
        every, first_move, first_value = view + moves + value, len(view), len(view) + len(moves)
        parts = [part for layer in every for part in layer]
        places = _starts([part.size for part in parts])
        weights = aligned(places[-1])
        for place, part in zip(places, parts, strict=False):
            weights[place : place + part.size] = part.ravel()

        # A workspace has a block for the view, one for the moves, and one for each layer's outputs.
        sources = [0, *range(2, len(every) + 1)]
        sources[first_move] = 1
        if value:
            sources[first_value] = sources[first_move - 1]
        widths = [len(view[0][0]), len(moves[0][0]), *(len(biases) for _, biases in every)]
        shapes = [*zip([widths[source] for source in sources], widths[2:], strict=True)]
        joined = len(view[-1][1]) == len(moves[0][1])
        single = all(len(layers[-1][1]) == 1 for layers in (moves, value) if layers)
        if [matrix.shape for matrix, _ in every] != shapes or not joined or not single:
            raise ValueError("each layer must take the outputs of the one before")
        layers = np.zeros(len(every), _LAYER)
        layers["each_move"][first_move:first_value] = True
        rows = np.where([False, True, *layers["each_move"]], most_moves, 1)
        blocks = np.array(_starts((rows * widths).tolist()))
        layers["inputs"], layers["outputs"] = np.transpose(shapes)
        layers["weights"], layers["biases"] = places[:-1:2], places[1::2]
        layers["source"], layers["target"] = blocks[sources], blocks[2:-1]
        layers["rectified"], layers["context"] = np.array(sources) > 1, _NOWHERE
        layers["context"][first_move] = layers["target"][first_move - 1]
        return cls(weights, layers, first_value, most_moves)

    def workspace(self) -> Workspace:
        view, move = self.layers[0], self.layers[self.layers["each_move"]][0]
        numbers = aligned(int(self.layers[-1]["target"]) + self.most_moves)
        moves = numbers[move["source"] :][: self.most_moves * move["inputs"]]
        moves = moves.reshape(self.most_moves, -1)
        return Workspace(numbers, numbers[: view["inputs"]], moves, np.empty(self.most_moves))

    def evaluate(self, features: LegalFeatures, with_values: bool) -> tuple[Floats, Floats]:
        """The logits of `features.actions`, with minus infinity for the padding; and the values."""
        space, (count, most) = self.workspace(), features.actions.shape
        legal = int(np.count_nonzero(features.actions != NO_ACTION))
        shapes = (count, len(space.seen)), (legal, space.moves.shape[1])
        if (features.views.shape, features.moves.shape) != shapes or most > self.most_moves:
            raise ValueError("the features do not fit the network's first layers")
        logits = np.full((count, most), -np.inf, np.float32)
        values = np.empty(count if with_values else 0, np.float32)
        _evaluate_each(
            self, space, features.views, features.moves, features.actions, logits, values
        )
        return logits, values


@kernel
def evaluate(network: MoveScorer, space: Workspace, moves: int, with_value: bool) -> None:
    """Run the network on the workspace's view and the first of its moves."""
    weights, numbers = network.weights, space.numbers
    for index in range(len(network.layers) if with_value else network.policy_layers):
        layer = network.layers[index]
        rows = moves if layer.each_move else 1
        shape = dense.Shape(rows, layer.inputs, layer.outputs, layer.rectified)
        signal, out = numbers[layer.source :], numbers[layer.target :]
        dense.forward(shape, weights[layer.weights :], weights[layer.biases :], signal, out)
        if layer.context != _NOWHERE:
            for row in range(rows):
                dense.add_row(out, row * layer.outputs, numbers, layer.context, layer.outputs)


@kernel
def first_logit(network: MoveScorer) -> int:
    """Where `evaluate` leaves the logits among the workspace's numbers."""
    return int(network.layers[network.policy_layers - 1].target)


@kernel
def value_in(network: MoveScorer, space: Workspace) -> float:
    return float(space.numbers[network.layers[len(network.layers) - 1].target])


@entry
def _evaluate_each(
    network: MoveScorer,
    space: Workspace,
    views: Array,
    moves: Array,
    actions: Array,
    logits: Array,
    values: Array,
) -> None:
    first = 0
    for row in range(len(views)):
        count = 0
        for action in actions[row]:
            count += action != NO_ACTION
        copy(space.seen, views[row])
        copy(space.moves[:count], moves[first:])
        evaluate(network, space, count, len(values) > 0)
        copy(logits[row][:count], space.numbers[first_logit(network) :])
        if len(values):
            values[row] = value_in(network, space)
        first += count


@kernel
def pick(logits: Array, temperature: float, seed: Array, sums: Array) -> int:
    """A place drawn by the softmax of `logits / temperature`; at 0, the first of the highest."""
    highest, total, chosen = -math.inf, 0.0, 0
    for place in range(len(logits)):
        chosen = place if logits[place] > highest else chosen
        highest = logits[place] if logits[place] > highest else highest
    if temperature == 0:
        return chosen
    for place in range(len(logits)):
        total += portable_math.exp((logits[place] - highest) / temperature)
        sums[place] = total
    chosen, threshold = 0, np.int64(seed >> np.uint64(11)) * 2.0**-53 * total
    for place in range(len(logits) - 1):
        chosen += sums[place] <= threshold
    return chosen


@entry
def _draw(logits: Array, temperature: float, seeds: Array, sums: Array, picks: Array) -> None:
    for row in range(len(logits)):
        picks[row] = pick(logits[row], temperature, seeds[row], sums)


def draw(logits: Floats, temperature: float, seeds: NDArray[np.uint64]) -> NDArray[np.int64]:
    """What `pick` makes of each row and its seed."""
    if seeds.shape != (len(logits),):
        raise ValueError("each row of logits needs one seed")
    picks = np.empty(len(logits), np.int64)
    _draw(logits, float(temperature), seeds, np.empty(logits.shape[1]), picks)
    return picks
