"""A continuous decision as a choice among *picks*, each a rough move that can then be steered.

A pick's features end with its *anchor*, which is a vector, and with a *scale* for each component.
The action is `anchor + scale * steering`, so a scale of 0 fixes a component, such as the disk.
Both have all the game's `components`, even where a drill offers fewer.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import Picks, agents_of, policy_game
from touchline.agents.policy.features import (
    ENTITIES,
    NO_ACTION,
    OBSERVATION,
    Floats,
    LegalFeatures,
    Reader,
)
from touchline.envs.core.compiled.jit import Array, Record, SetOnce, stub
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import ONE_THREAD, Threads


@stub
def write(blank: Record, row: Array, view: Array, picks: Array) -> int:
    """Fill the zeroed `view`, and a whole row of `picks` for each. Returns how many there are."""
    raise NotImplementedError


def _write_each(blank: Array, observation: Array, views: Array, picks: Array, sizes: Array) -> int:
    clear(views)
    total = 0
    for row in range(len(observation)):
        sizes[row] = write(blank[0], observation[row], views[row], picks[total:])
        total += sizes[row]
    return total


def pick_set_names(game: AnyGame) -> list[str]:
    """The default comes first. Those of the discrete form describe a pick by its first action."""
    agents = agents_of(game)
    if not game.vector or agents.picks is None:
        return []
    return [*agents.picks.features, ENTITIES, *agents.features]


class PickReader(SetOnce):
    """As `Reader`, with a view's picks for its legal moves. Their `actions` only number them."""

    def __init__(self, game: AnyGame, name: str | None) -> None:
        picks, known = agents_of(game).picks, pick_set_names(game)
        if picks is None or name not in known:
            offered = " or ".join([*known, OBSERVATION])
            raise OptionError(f"features must be {offered}, not {quoted(name)}")
        self.game, self.name, self.width = game, name, len(game.components)
        self.offered = [game.components.index(component) for component in game.vector]
        self._picks: Picks = picks
        self._own = own = picks.features.get(name)
        if own is None:
            self._discrete = read = Reader(policy_game(game), name)
            sizes = read.view_size, read.move_size + 2 * self.width, game.actions.total
        else:
            sizes = own.VIEW_FEATURES.itemsize // 4, own.PICK_FEATURES.itemsize // 4, own.MOST_PICKS
        self.view_size, self.move_size, self.most_picks = sizes

    def ranges(self, picks: Any) -> tuple[Any, Any]:
        """The anchors and the scales in some rows of features, of NumPy or torch."""
        return picks[:, -2 * self.width : -self.width], picks[:, -self.width :]

    def __call__(
        self, observation: NDArray[Any], mask: object = None, threads: Threads = ONE_THREAD
    ) -> LegalFeatures:
        layout, seats = self.game.layout, self.game.seats
        if observation.shape != (shape := (len(observation), layout.size(seats))):
            raise OptionError(f"observations must have the shape {shape}")
        seen = np.require(observation, layout.dtype, ["C", "W"])
        if self._own is None:
            found = self._discrete(seen, self._picks.mask(layout.decode(seen, seats)), threads)
            ranges = self._picks.ranges[found.actions.ravel()[found.places]]
            return found._replace(moves=np.hstack([found.moves, ranges.reshape(len(ranges), -1)]))
        views, sizes = np.empty((len(seen), self.view_size), np.float32), np.empty(len(seen), int)
        parts = threads.map(
            lambda i, j: self._written(seen[i:j], views[i:j], sizes[i:j]), len(seen)
        )
        columns = np.arange(sizes.max(initial=1))
        actions = np.where(used := columns < sizes[:, None], columns, NO_ACTION)
        picks = parts[0] if len(parts) == 1 else np.concatenate(parts)
        rows = np.arange(len(seen)).repeat(sizes)
        return LegalFeatures(views, picks, rows, np.flatnonzero(used), actions)

    def _written(self, seen: NDArray[Any], views: Floats, sizes: NDArray[Any]) -> Floats:
        assert self._own is not None
        room = np.empty((len(seen) * self.most_picks, self.move_size), np.float32)
        write_each = self.game.rules.compiled(_write_each, {write: self._own.write})
        return room[: write_each(self.game.new_records(1), seen, views, room, sizes)]
