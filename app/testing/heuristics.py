"""What every heuristic owes: legal play and no peeking."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents import Views
from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import drivers
from touchline.agents.running.builtin import heuristic_agent
from touchline.agents.running.drivers import Player
from touchline.agents.running.runner import Runner
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take
from touchline.testing.moments import moments, records_of
from touchline.testing.tables import (
    Table,
    heuristic_tables,
    tagged,
)


def choices(game: AnyGame, records: NDArray[Any], seeds: NDArray[Any]) -> Any:
    actions = np.empty(len(records), dtype=np.int64)
    vectors = np.zeros((len(records), len(game.vector)), dtype=np.float32)
    with_heuristic(game, drivers.choose)(records, int(Player.HEURISTIC), seeds, actions, vectors)
    return vectors if game.vector else actions


def assert_legal_and_blind(views: Views, records: NDArray[Any]) -> Any:
    """The heuristic gets true records inside the drivers, so that is where it must not peek."""
    before = records.tobytes()
    chosen = choices(views.game, records, views.seeds)
    assert records.tobytes() == before
    assert np.array_equal(chosen, choices(views.game, views.worlds(), views.seeds))
    if views.game.vector:
        assert (np.abs(chosen) <= 1).all()
    else:
        assert views.action_mask[np.arange(len(views)), chosen].all()
    return chosen


@tagged("bounds")
@heuristic_tables
def test_the_heuristic_plays_legally_and_blind_from_every_kind_of_decision(table: Table) -> None:
    records = records_of(moments(table))
    rows = np.arange(len(records))
    assert_legal_and_blind(Views(table.game, records, rows, rows.astype(np.uint64)), records)


@tagged("bounds")
@heuristic_tables
def test_the_heuristic_plays_legally_and_blind_against_itself_and_ends_the_game(
    table: Table,
) -> None:
    def checked(views: Views) -> Any:
        rows = np.flatnonzero(~runner.over)
        return assert_legal_and_blind(views, take(runner.states, rows))

    seeds, seating = np.arange(48, dtype=np.uint64), np.zeros((48, table.game.seats), np.int64)
    runner = Runner.dealt(table.game, [checked], seating, seeds, seeds)
    runner.run()
    assert (runner.states["ending"] >= 0).all()
    built_in = Runner.dealt(table.game, [heuristic_agent(table.game)], seating, seeds, seeds)
    built_in.run()
    assert built_in.states.tobytes() == runner.states.tobytes(), "`choose_ahead` is not `choose`"
