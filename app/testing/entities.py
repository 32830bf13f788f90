"""The declared entities agree with the observations, the legal moves and the actions' names."""

import functools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.entities import NONE, EntitySet
from touchline.envs.core.game import AnyGame
from touchline.testing.tables import Table, default_table, every_table

Decisions = tuple[NDArray[Any], NDArray[Any]]


@functools.lru_cache(maxsize=1)
def decisions(table: Table) -> Decisions:
    """The observations and masks of some random play."""
    batch, observations, masks = table.batch(32), [], []
    step = batch.reset()
    for _ in range(300):
        observations.append(step.observation.copy())
        if not batch.game.vector:
            masks.append(step.action_mask != 0)
        step = batch.step(batch.sample())
    return np.concatenate(observations), np.concatenate(masks) if masks else np.empty((0, 0), bool)


def channel(rows: EntitySet, name: str, observation: NDArray[Any]) -> NDArray[Any]:
    """One channel of any sort, in the shape (observations, rows, seats or 1)."""
    if name in rows.channels:
        return observation[:, rows.columns[:, [rows.channels.index(name)]]]
    for part in (rows.partial, rows.by_seat):
        if name in part.names:
            values = part.read(observation)[..., part.names.index(name)]
            return values.reshape(len(observation), len(rows), -1)
    raise AssertionError(f"action_needs has the channel {name}, which these entities lack")


def assert_nothing_is_left_out(game: AnyGame, observation: NDArray[Any]) -> None:
    covered = [game.entities.other_columns]
    for rows in game.entities.values():
        covered += [
            rows.columns.ravel(),
            rows.partial.columns.ravel(),
            rows.by_seat.columns.ravel(),
        ]
    lost = np.setdiff1d(np.flatnonzero(observation.any(axis=0)), np.concatenate(covered))
    assert not lost.size, f"the columns {lost} are in use, but no entity has them"


def assert_needs_are_met(game: AnyGame, observation: NDArray[Any], mask: NDArray[Any]) -> None:
    for kind, name in game.action_needs.items():
        sets = [rows for rows in game.entities.values() if kind in rows.action_kinds]
        assert sets or game.vector, f"action_needs has {kind}, which is no kind of action"
        for rows in sets:
            actions = rows.actions[:, rows.action_kinds.index(kind)]
            legal = mask[:, actions] & (actions != NONE)
            unmet = (legal & ~channel(rows, name, observation).any(axis=2)).any(axis=0)
            wrong = [rows.names[row] for row in np.flatnonzero(unmet)]
            assert not wrong, f"{kind} is legal for {wrong}, though their {name} is 0"


def assert_names_agree(game: AnyGame) -> None:
    """An action whose words hold the name of any row must hold that of its own."""
    for rows in game.entities.values():
        patterns = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)") for name in rows.names]
        for row, kind in np.argwhere(rows.actions != NONE):
            words = game.action_names[rows.actions[row, kind]]
            own = patterns[row].search(words)
            assert own or not any(pattern.search(words) for pattern in patterns), (
                f"the action {words!r} is declared for {rows.names[row]!r}"
            )


def assert_alike(games: list[AnyGame]) -> None:
    def inputs(game: AnyGame) -> Any:
        return game.entities.other_channels, {
            name: (s.channels, s.partial.names, s.by_seat.names, s.action_kinds, [*s.attributes])
            for name, s in game.entities.items()
        }

    for game in games[1:]:
        assert inputs(game) == inputs(games[0]), f"the entities differ with {game.seats} seats"


@every_table
def test_every_column_in_use_belongs_to_an_entity_or_to_the_others(table: Table) -> None:
    assert_nothing_is_left_out(table.game, decisions(table)[0])


@every_table
def test_a_legal_action_names_an_entity_that_has_what_it_needs(table: Table) -> None:
    assert_needs_are_met(table.game, *decisions(table))


@every_table
def test_an_action_and_its_entity_agree_in_name(table: Table) -> None:
    assert_names_agree(table.game)


@default_table
def test_entities_have_the_same_channels_and_kinds_at_every_table_size(table: Table) -> None:
    game = table.game
    assert_alike([game, *(game.with_options(players=size) for size in game.table_sizes[1:])])
