"""The network `move_scorer_v0` in compiled code, and the draw of a move."""

import itertools
import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.features import NO_ACTION, Floats, LegalFeatures
from touchline.agents.policy.move_scorer import dense
from touchline.envs.core.compiled import portable_math
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy

Layers = tuple[tuple[Floats, Floats], ...]
"""The weights of each, as (inputs, outputs), and its biases."""
_CACHE_LINE = 16  # floats
MOST_VIEWS, _MOVES = 32, 192
"""A pass takes decisions until it has so many of either. Each layer then runs for all of them
while its weights are in the nearest cache."""
_HOPELESS = 40.0
"""A move that is this far below the best has less chance than a seed's lowest bit."""
_DRAW = np.dtype([("place", "i8"), ("total", "f8")], align=True)
_LAYER = np.dtype(
    [
        *((name, "i8") for name in ("inputs", "outputs")),
        *((name, "i8") for name in ("weights", "biases")),  # where they start among the weights
        *((name, "i8") for name in ("source", "target")),  # and these in a workspace
        ("floor", "f4"),  # of its outputs, which is 0 for a ReLU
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
    """Room for one pass. `views` and `moves` are parts of `numbers`, and take the features."""

    numbers: Floats
    views: Floats
    moves: Floats
    owners: NDArray[np.int64]
    """The view that each move belongs to."""
    logits: Floats
    values: Floats
    draws: NDArray[Any]


class MoveScorer(NamedTuple):
    """The layers over the view, those over each move, and then those of the value, if any."""

    weights: Floats
    layers: NDArray[Any]
    first_move: int
    first_value: int
    most_moves: int

    @classmethod
    def of(cls, view: Layers, moves: Layers, value: Layers, most_moves: int) -> Self:
        """The value's layers branch off before the view's last, which the moves' first adds."""
        every, first_move, first_value = view + moves + value, len(view), len(view) + len(moves)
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

        parts = [part for layer in every for part in layer]
        parts[2 * first_move - 1] = view[-1][1] + moves[0][1]  # a move starts from these outputs
        places = _starts([part.size for part in parts])
        weights = aligned(places[-1])
        for place, part in zip(places, parts, strict=False):
            weights[place : place + part.size] = part.ravel()

        rows = np.full(len(widths), MOST_VIEWS)
        rows[1] = rows[2:][first_move:first_value] = _MOVES + most_moves
        blocks = np.array(_starts((rows * widths).tolist()))
        layers = np.zeros(len(every), _LAYER)
        layers["inputs"], layers["outputs"] = np.transpose(shapes)
        layers["weights"], layers["biases"] = places[:-1:2], places[1::2]
        layers["source"], layers["target"] = blocks[sources], blocks[2:-1]
        layers["floor"][[first_move - 1, first_value - 1, -1]] = -np.inf
        return cls(weights, layers, first_move, first_value, most_moves)

    def workspace(self) -> Workspace:
        view, move, logit, last = self.layers[[0, self.first_move, self.first_value - 1, -1]]
        most = _MOVES + self.most_moves
        numbers = aligned(int(last["target"]) + most)
        return Workspace(
            numbers,
            numbers[: MOST_VIEWS * view["inputs"]].reshape(MOST_VIEWS, -1),
            numbers[move["source"] :][: most * move["inputs"]].reshape(most, -1),
            np.zeros(most, np.int64),
            numbers[logit["target"] :][:most],
            numbers[last["target"] :][:MOST_VIEWS],
            np.empty(self.most_moves, _DRAW),
        )

    def evaluate(self, features: LegalFeatures, with_values: bool) -> tuple[Floats, Floats]:
        """The logits of `features.actions`, with minus infinity for the padding; and the values."""
        space, (count, most) = self.workspace(), features.actions.shape
        legal = int(np.count_nonzero(features.actions != NO_ACTION))
        shapes = (count, space.views.shape[1]), (legal, space.moves.shape[1])
        if (features.views.shape, features.moves.shape) != shapes or most > self.most_moves:
            raise ValueError("the features do not fit the network's first layers")
        logits = np.full((count, most), -np.inf, np.float32)
        values = np.empty(count if with_values else 0, np.float32)
        _evaluate_each(
            self, space, features.views, features.moves, features.actions, logits, values
        )
        return logits, values


@inline_kernel
def has_room(views: int, moves: int) -> bool:
    """Whether a pass with so many can take another decision."""
    return views < MOST_VIEWS and moves <= _MOVES


@inline_kernel
def _run(network: MoveScorer, space: Workspace, index: int, rows: int) -> None:
    layer, weights, numbers = network.layers[index], network.weights, space.numbers
    starts, owners = weights[layer.biases :], space.owners[:0]
    if index == network.first_move:
        starts, owners = numbers[network.layers[index - 1].target :], space.owners
    matrix, signal, out = weights[layer.weights :], numbers[layer.source :], numbers[layer.target :]
    shape = rows, layer.inputs, layer.outputs
    dense.multiply(dense.Product(*shape, matrix, starts, owners, signal, out, layer.floor))


@kernel
def evaluate(
    network: MoveScorer, space: Workspace, views: int, moves: int, with_values: bool
) -> None:
    """Run the network on the first of the workspace's views and moves."""
    for index in range(len(network.layers) if with_values else network.first_value):
        if not network.first_move - 1 <= index < network.first_value:
            _run(network, space, index, views)
        elif moves:
            _run(network, space, index, views if index < network.first_move else moves)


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
    first_view = first_move = 0
    while first_view < len(views):
        seen = count = 0
        while first_view + seen < len(views) and has_room(seen, count):
            for action in actions[first_view + seen]:
                if action != NO_ACTION:
                    space.owners[count] = seen
                    count += 1
            seen += 1
        copy(space.views[:seen], views[first_view:])
        copy(space.moves[:count], moves[first_move:])
        evaluate(network, space, seen, count, len(values) > 0)
        column = 0
        for move in range(count):
            owner = space.owners[move]
            column = column + 1 if move and owner == space.owners[move - 1] else 0
            logits[first_view + owner, column] = space.logits[move]
        copy(values[first_view : first_view + seen], space.values)
        first_view, first_move = first_view + seen, first_move + count


@kernel
def pick(logits: Array, temperature: float, seed: Array, draws: Array) -> int:
    """A place drawn by the softmax of `logits / temperature`; at 0, the first of the highest."""
    highest, second, chosen = np.float32(-math.inf), np.float32(-math.inf), 0
    for place in range(len(logits)):
        second = max(second, min(logits[place], highest))
        chosen = place if logits[place] > highest else chosen
        highest = max(highest, logits[place])
    if temperature == 0:
        return chosen
    # Most decisions leave so little to the others that the draw is clear without their sum.
    share = np.int64(seed >> np.uint64(11)) * 2.0**-53
    others = len(logits) * portable_math.exp((np.float64(second) - highest) / temperature)
    if others < share < 1 - others:
        return chosen
    count, total, below = 0, 0.0, 0
    for place in range(len(logits)):
        draws[count].place = place
        count += logits[place] - highest > -_HOPELESS * temperature
    for one in draws[:count]:
        total += portable_math.exp((np.float64(logits[one.place]) - highest) / temperature)
        one.total = total
    for index in range(count - 1):
        below += draws[index].total <= share * total
    return draws[below].place if count else chosen


@entry
def _draw(logits: Array, temperature: float, seeds: Array, draws: Array, picks: Array) -> None:
    for row in range(len(logits)):
        picks[row] = pick(logits[row], temperature, seeds[row], draws)


def draw(logits: Floats, temperature: float, seeds: NDArray[np.uint64]) -> NDArray[np.int64]:
    """What `pick` makes of each row and its seed."""
    if seeds.shape != (len(logits),):
        raise ValueError("each row of logits needs one seed")
    picks = np.empty(len(logits), np.int64)
    _draw(logits, float(temperature), seeds, np.empty(logits.shape[1], _DRAW), picks)
    return picks
