"""Every decision of finished games, found by playing their logged moves again.

Looking afterwards leaves the games, and the calls to the agents, as they are in any match.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.runner import Runner
from touchline.arena.script import Script
from touchline.envs.core.compiled.record import SharedEnding
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.files import MEGABYTE

NO_ACTION = -1
"""For a reply in words that was misread and forfeited; a vector is NaN then."""
_BYTES_AT_ONCE = 64 * MEGABYTE
_RESULT = ("steps", "status", "winners", "ending")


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
    ends = played.states
    # A move that forfeits is a decision, though the game does not count it as a step.
    lengths = ends["steps"].astype(np.int64) + (ends["ending"] == SharedEnding.FORFEIT)
    parts = (np.cumsum(lengths) - lengths) * ends.itemsize // _BYTES_AT_ONCE
    bounds = [0, *(np.flatnonzero(np.diff(parts)) + 1), len(ends)]
    for start, stop in itertools.pairwise(bounds):
        rows, own = slice(start, stop), lengths[start:stop]
        script, again = Script.of(played, rows), played.dealt_again(game, rows)
        states, rewards = _played_again(script, again, own)
        if any((again.states[field] != ends[field][rows]).any() for field in _RESULT):
            raise OptionError(
                f"{game.versioned_name()} ends otherwise when its moves are played again; "
                "a game may depend on nothing but its record, and its rules not on `reward`"
            )
        actions = np.insert(
            script.actions if game.vector else script.actions.astype(np.int64),
            np.cumsum(script.lengths)[script.lengths < own],
            np.nan if game.vector else NO_ACTION,
            axis=0,
        )
        numbers, games = first + np.arange(start, stop), np.arange(len(own)).repeat(own)
        yield Decisions(
            numbers, played.seating[rows], ends[rows], own, games, states, actions, rewards
        )


def _played_again(
    script: Script, runner: Runner, lengths: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The state before each decision, and what it paid."""
    ends, record = np.cumsum(lengths), runner.states.dtype
    starts, whole = ends - lengths, np.dtype((np.void, record.itemsize))  # which copies fastest
    before, now = np.empty(ends[-1], whole), runner.states.view(whole)
    for step, rows in enumerate(script.play(runner)):
        before.put(starts[rows] + step, now.take(rows), mode="clip")  # a wrong game may run over
    states, played = before.view(record), lengths > 0
    paid, at_end = (one["rewards"][:, : runner.game.seats] for one in (states, runner.states))
    rewards = np.roll(paid, -1, axis=0).astype(np.float64, copy=False)
    rewards[ends[played] - 1] = at_end[played]
    rewards[starts[played]] += paid[starts[played]]  # by the deal
    return states, rewards
