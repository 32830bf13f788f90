"""What search owes in every game: legal play, no peeking, and more strength for more budget."""

from dataclasses import replace

import numpy as np
import pytest

from tests.tables import heuristic_tables
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.agents.search.settings import MAX_SIMULATIONS
from touchline.arena.match import Match
from touchline.envs import card_battler_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError
from touchline.testing.moments import key_moments, moments, records_of

pytestmark = pytest.mark.slow


def lowest_likely_score(game, agent, opponent, games):
    agents = [agent] + [opponent] * (game.config.sides - 1)
    return Match(game, agents, seed=5000).play(games).tallies[0].interval()[0]


@heuristic_tables
def test_it_plays_legally_and_alike_in_games_that_differ_only_in_what_it_cannot_see(table):
    search, heuristic = (load_agent(f"search,simulations={n}", table.game) for n in (128, 1))
    # With no lead demanded every playout can sway the choice, so that a peek would show.
    search = replace(search, settings=search.settings._replace(min_lead=0.0))
    own_ideas = 0
    for seed, env in enumerate(moments(table)):
        views, twin = Views.of(env, seed), env.determinize(env.agent_selection, seed)
        assert twin.records.tobytes() != env.records.tobytes()
        (action,) = search(views)
        assert np.array_equal(action, search(Views.of(twin, seed))[0])
        assert (np.abs(action) <= 1).all() if table.game.vector else views.action_mask[0, action]
        own_ideas += not np.array_equal(action, heuristic(views)[0])
    assert own_ideas >= 3  # or this would have tested only the heuristic


@heuristic_tables
def test_with_one_simulation_it_is_the_heuristic(table):
    search, heuristic = (load_agent(n, table.game) for n in ("search,simulations=1", "heuristic"))
    for seed, env in enumerate(moments(table)):
        assert np.array_equal(search(Views.of(env, seed)), heuristic(Views.of(env, seed)))


@heuristic_tables
def test_a_choice_does_not_depend_on_the_rest_of_the_batch(table):
    game, envs = table.game, key_moments(table)
    search, rows = load_agent("search,simulations=32", game), np.arange(len(envs))
    records = records_of(envs)
    seeds = np.concatenate([Views.of(env, n).seeds for n, env in enumerate(envs)])
    together = search(Views(game, records, rows, seeds))
    assert np.array_equal(together, [search(Views.of(env, n))[0] for n, env in enumerate(envs)])


@pytest.mark.parametrize(
    ("name", "options", "games"),
    [
        ("card_battler", {}, 200),
        ("card_battler", {"players": 4}, 200),
        ("champion", {}, 150),
        ("fito_football", {}, 30),
        ("fito_football", {"actions": "continuous"}, 30),
    ],
)
def test_a_small_budget_beats_the_heuristic(name, options, games):
    game = find_game(name).with_options(**options)
    assert lowest_likely_score(game, "search,simulations=100", "heuristic", games) > 0.5


def test_more_budget_beats_less():
    game = card_battler_v0.GAME.with_options()
    assert lowest_likely_score(game, "search,simulations=200", "search,simulations=10", 200) > 0.5


def test_in_a_game_without_a_heuristic_it_plays_to_the_end():
    result = Match(high_card.GAME.with_options(players=3), ["search"] * 3).play(30)
    assert dict(result.endings) == {"hands empty": 30}


@pytest.mark.parametrize("budget", [0, -5, MAX_SIMULATIONS + 1, 2.5, "true", "many", ""])
def test_a_bad_budget_is_refused_with_the_limit(budget):
    with pytest.raises(OptionError, match="simulations must be a whole number from 1 to 100,000"):
        load_agent(f"search,simulations={budget}", high_card.GAME.with_options())
