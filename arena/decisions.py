"""Every decision of finished games, found by playing their logged moves again.

Looking afterwards leaves the games, and the calls to the agents, as they are in any match.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Runner
from touchline.envs.core.compiled.record import SharedEnding
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import as_bytes
from touchline.envs.core.support.files import MEGABYTE

NO_ACTION = -1
"""For a reply in words that was misread and forfeited; a vector is NaN then."""
_BYTES_AT_ONCE = 64 * MEGABYTE


class Decisions(NamedTuple):
    """Some whole games. The first four have a row a game, and the rest a row a decision."""

    numbers: NDArray[np.int64]  # in the match
    seating: NDArray[np.int64]
    ends: NDArray[Any]
    lengths: NDArray[np.int64]
    games: NDArray[np.int64]  # each decision's row in the first four
    states: NDArray[Any]  # before the decision
    actions: NDArray[Any]
    rewards: NDArray[np.float64]  # for each seat, up to the next decision

    @property
    def starts(self) -> NDArray[np.int64]:
        """The row of each game's first decision."""
        return np.cumsum(self.lengths) - self.lengths


def decisions_of(played: Runner, first: int, game: AnyGame) -> Iterator[Decisions]:
    """The games of a runner that kept its moves, numbered from `first`, in parts of bounded size.

    `game` is the runner's, but for its `reward`.
    """
    ends = played.arrays.states
    # A move that forfeits is a decision, though the game does not count it as a step.
    lengths = ends["steps"].astype(np.int64) + (ends["ending"] == SharedEnding.FORFEIT)
    parts = (np.cumsum(lengths) - lengths) * ends.itemsize // _BYTES_AT_ONCE
    bounds = [0, *(np.flatnonzero(np.diff(parts)) + 1), len(ends)]
    for start, stop in itertools.pairwise(bounds):
        rows, own = np.arange(start, stop), lengths[start:stop]
        log = played.moves.vectors if game.vector else played.moves.actions
        gave_up = played.gave_up[rows]
        actions = log[start:stop][np.arange(log.shape[1]) < (own - gave_up)[:, None]]
        actions = np.insert(
            actions if game.vector else actions.astype(np.int64),
            np.cumsum(own - gave_up)[gave_up],
            np.nan if game.vector else NO_ACTION,
            axis=0,
        )
        states, rewards = _played_again(game, played, rows, own, actions)
        games, seating = np.arange(len(rows)).repeat(own), played.arrays.seating[rows]
        yield Decisions(
            first + rows, seating, ends[start:stop], own, games, states, actions, rewards
        )


def _played_again(
    game: AnyGame,
    played: Runner,
    rows: NDArray[np.int64],
    lengths: NDArray[np.int64],
    actions: NDArray[Any],
) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The state before each of the `actions`, and what it paid."""
    order = np.argsort(-lengths)  # so that the games that go on are always the first rows
    rows, starts, lengths = rows[order], (np.cumsum(lengths) - lengths)[order], lengths[order]
    runner, gave_up = Runner(game, [None], len(rows)), played.gave_up[rows]
    arrays = runner.arrays
    arrays.states["rng"] = played.moves.deal_streams[rows]
    runner.deal(slice(None), arrays.seating)
    runner.run()
    now, paid = as_bytes(arrays.states), arrays.states["rewards"][:, : game.seats]
    states, rewards = (
        np.empty(len(actions), game.rules.record),
        np.empty((len(actions), game.seats)),
    )
    before, paid_by_deal = as_bytes(states), paid[lengths > 0]
    for step, live in enumerate(np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()):
        places = starts[:live] + step
        before[places] = now[:live]
        if game.vector:
            arrays.vectors[:live], arrays.actions[:live] = actions[places], Command.VECTOR
        else:
            arrays.actions[:live] = actions[places]
        if gave_up.any():
            runner.forfeit(np.flatnonzero(gave_up & (lengths == step + 1)))
        runner.run()
        rewards[places] = paid[:live]
    rewards[starts[lengths > 0]] += paid_by_deal
    for field in ("steps", "status", "winners", "ending"):
        if (arrays.states[field] != played.arrays.states[field][rows]).any():
            raise OptionError(
                f"{game.versioned_name()} ends otherwise when its moves are played again; "
                "a game may depend on nothing but its record, and its rules not on `reward`"
            )
    return states, rewards
