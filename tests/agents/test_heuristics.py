"""Our heuristics are worth their name. The contract suite checks that they are legal and blind."""

from tests.tables import heuristic_tables
from touchline.agents import load_agent
from touchline.arena.match import Match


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
