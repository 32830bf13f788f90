"""What every heuristic owes: legal play, no peeking, and a clear win over random play."""

import numpy as np

from tests.contract.moments import moments, records_of
from tests.contract.tables import heuristic_tables
from touchline.agents import Views, drivers, load_agent
from touchline.agents.drivers import Player
from touchline.agents.game_agents import with_heuristic
from touchline.agents.runner import Runner
from touchline.arena.match import Match
from touchline.envs.core.game import copy_of


def choices(game, records, seeds):
    actions = np.empty(len(records), dtype=np.int64)
    vectors = np.zeros((len(records), len(game.vector)), dtype=np.float32)
    with_heuristic(game, drivers.choose)(records, int(Player.HEURISTIC), seeds, actions, vectors)
    return vectors if game.vector else actions


def assert_legal_and_blind(views, records):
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


@heuristic_tables
def test_it_plays_legally_and_blind_from_every_kind_of_decision(table):
    records = records_of(moments(table))
    rows = np.arange(len(records))
    assert_legal_and_blind(Views(table.game, records, rows, rows.astype(np.uint64)), records)


@heuristic_tables
def test_it_plays_legally_and_blind_against_itself_and_ends_the_game(table):
    def checked(views):
        rows = np.flatnonzero(runner.arrays.waiting == 0)
        return assert_legal_and_blind(views, copy_of(runner.arrays.states[rows]))

    runner, seeds = Runner(table.game, [checked], 48), np.arange(48, dtype=np.uint64)
    runner.seed(seeds, seeds)
    runner.deal(slice(None), 0)
    runner.run()
    assert (runner.arrays.states["ending"] >= 0).all()


@heuristic_tables
def test_it_beats_random_play(table):
    game = table.game
    sides = game.config.sides
    result = Match(game, ["heuristic"] + ["random"] * (sides - 1)).play(200 * sides)
    assert result.tallies[0].interval()[0] > 1 / sides


@heuristic_tables
def test_called_from_python_it_plays_the_same_games(table):
    game, compiled = table.game, load_agent("heuristic", table.game)
    inside = Match(game, ["heuristic"] * game.seats).play(4)
    outside = Match(game, [lambda views: compiled(views)] * game.seats).play(4)
    assert (inside.tallies, inside.decisions) == (outside.tallies, outside.decisions)
