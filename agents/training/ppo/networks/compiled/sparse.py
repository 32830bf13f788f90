"""A round's features, of which only those that are not zero are kept: about one in eight."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy import feature_sets
from touchline.agents.policy.features import Reader, num_outputs
from touchline.agents.policy.move_scorer import lanes
from touchline.agents.policy.move_scorer.seated import list_legal
from touchline.agents.training.ppo.networks.actor_critic import Decisions, Numbers
from touchline.agents.training.self_play import SelfPlay
from touchline.envs.core.compiled import bits, rules
from touchline.envs.core.compiled.cache import bound_once, entry
from touchline.envs.core.compiled.jit import Array, inline_kernel
from touchline.envs.core.compiled.memory import clear, prefetch
from touchline.envs.core.thread_pool import Threads

MOST_FEATURES = 2**16


class Sparse(NamedTuple):
    """Compressed sparse rows (CSR). A decision has one for its view, and then one for each move."""

    first_rows: Array
    """Of each decision, and of the next to come."""
    first_entries: Array
    """Of each row, and of the next to come."""
    columns: Array
    values: Array

    def first_moves(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where each of these decisions' moves begin if they lie end to end, and then their end."""
        _count_moves(self.first_rows, numbers, firsts := np.empty(len(numbers) + 1, np.int64))
        return firsts


@entry
def _count_moves(first_rows: Array, numbers: Array, firsts: Array) -> None:
    firsts[0] = 0
    for index in range(len(numbers)):
        moves = first_rows[numbers[index] + 1] - first_rows[numbers[index]] - 1
        firsts[index + 1] = firsts[index] + moves


class SparseBatch(NamedTuple):
    features: Sparse
    numbers: NDArray[np.int64]
    threads: Threads


class _Room(NamedTuple):
    """For one decision."""

    blank: Array
    observation: Array
    seen: Array
    moves: Array


@inline_kernel
def _compress(features: Array, out: Sparse, row: int) -> None:
    item = out.first_entries[row]
    for first in range(0, len(features), 64):
        word = lanes.nonzero_from(features, 0, len(features), first)
        while word:
            column, word = first + bits.lowest(word), bits.without_lowest(word)
            out.columns[item], out.values[item] = column, features[column]
            item += 1
    out.first_entries[row + 1] = item


def _append(states: Array, legal: Array, fixed: bool, room: _Room, out: Sparse, first: int) -> int:
    """Write the decisions from number `first` on, for as long as they fit. Returns how many."""
    for index in range(len(states)):
        prefetch(states[min(index + 1, len(states) - 1)])
        state, row = states[index], out.first_rows[first + index]
        count = legal.shape[1] if fixed else list_legal(state, legal[index])
        view, moves = room.seen, room.moves[:count]
        if row + count + 1 >= len(out.first_entries):
            return index
        if out.first_entries[row] + view.size + moves.size > len(out.values):
            return index
        rules.observe(state, state.seat, room.observation)
        clear(view)
        clear(moves)
        feature_sets.write(room.blank[0], room.observation, legal[index][:count], view, moves)
        _compress(view, out, row)
        for move in range(count):
            _compress(moves[move], out, row + 1 + move)
        out.first_rows[first + index + 1] = row + 1 + count
    return len(states)


@entry
def _move_to_front(features: Sparse, numbers: Array) -> None:
    first_rows, first_entries, columns, values = features
    rows = items = 0
    for index in range(len(numbers)):
        for row in range(first_rows[numbers[index]], first_rows[numbers[index] + 1]):
            for item in range(first_entries[row], first_entries[row + 1]):
                columns[items], values[items] = columns[item], values[item]
                items += 1
            rows += 1
            first_entries[rows] = items
        first_rows[index + 1] = rows


def _lengthened(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    """Pages that are never written to take no memory, so it can be generous."""
    if used + needed <= len(array):
        return array
    longer = np.empty(4 * (used + needed), array.dtype)
    longer[:used] = array[:used]
    return longer


class SparseDecisions(Decisions[SparseBatch]):
    """It goes from a game's record to its features in one kernel, and reuses its memory."""

    def __init__(self, reader: Reader, games: SelfPlay, size: int) -> None:
        game, self.games, self._reader = reader.game, games, reader
        self._legal = np.tile(np.arange(num_outputs(game)), (games.size, 1))
        self._room = _Room(
            reader.blank(),
            np.empty(game.layout.size(game.seats), game.layout.dtype),
            np.empty(reader.view_size, np.float32),
            np.empty((num_outputs(game), reader.move_size), np.float32),
        )
        firsts = np.zeros(size + 1, np.int64), np.zeros(1, np.int64)
        self._features = Sparse(*firsts, np.empty(0, np.uint16), np.empty(0, np.float32))

    def read(self, part: slice, first: int) -> NDArray[np.int64]:
        states, legal, done = self.games.runner.states[part], self._legal[part], 0
        while done < len(states):
            self._make_room(first + done)
            given = states[done:], legal[done:], bool(self.games.game.vector), self._room
            arguments = *given, self._features, first + done
            done += bound_once(self._reader.compiled(_append), *arguments)(*arguments)
        return legal

    def _make_room(self, number: int) -> None:
        (first_rows, first_entries, *entries), room = self._features, self._room
        row = first_rows[number]
        used, needed = first_entries[row], room.seen.size + room.moves.size
        self._features = Sparse(
            first_rows,
            _lengthened(first_entries, row + 1, len(room.moves) + 1),
            *(_lengthened(array, used, needed) for array in entries),
        )

    def carry(self, numbers: Numbers) -> None:
        _move_to_front(self._features, numbers.host)

    def take(self, numbers: Numbers) -> SparseBatch:
        return SparseBatch(self._features, numbers.host, self.games.threads)
