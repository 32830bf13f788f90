import numpy as np
import pytest

from tests.tables import main_tables
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.arena.match import Match
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import ActionError, OptionError
from touchline.testing.moments import late_moments

OWN = "tests.agents.own_agents"


def outcome(*agents, **options):
    report = Match(card_battler_v0.GAME.with_options(**options), agents).play(20).as_json()
    return report["decisions_per_game"], report["agents"][0]["score"], report["endings"]


def test_an_agent_may_answer_in_numbers_or_in_words_and_takes_settings():
    first = outcome(f"{OWN}:by_mask", "random")
    assert outcome(f"{OWN}:by_words", "random") == first
    assert outcome(f"{OWN}:by_mask, end=-1", "random") != first


def test_an_illegal_answer_is_handled_as_the_option_says():
    with pytest.raises(ActionError, match="is not legal"):
        outcome(f"{OWN}:ignoring_the_mask", "random")
    _, score, endings = outcome(f"{OWN}:ignoring_the_mask", "random", on_illegal="forfeit")
    assert (score, endings) == (0, {"forfeit": 20})
    _, _, endings = outcome(f"{OWN}:ignoring_the_mask", "random", on_illegal="random")
    assert (sum(endings.values()), "forfeit" in endings) == (20, False)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristik", "did you mean 'heuristic'"),
        ("random,depth=3", "unexpected keyword argument 'depth'"),
        ("random,depth", "key=value"),
        ("no_such_module:agent", "No module named 'no_such_module'"),
        (f"{OWN}:missing", "no attribute 'missing'"),
        (f"{OWN}:re", "must be a function"),
        (f"{OWN}:forgetting_to_return", "must return a function, not None"),
        (f"{OWN}:failing", "failed to start: KeyError"),
        (7, "a name or a function"),
    ],
)
def test_an_agent_that_cannot_be_loaded_is_refused_with_the_cause(name, cause):
    with pytest.raises(OptionError, match=cause):
        load_agent(name, high_card.GAME.with_options())


@main_tables
def test_views_are_the_same_in_games_that_differ_only_in_what_is_hidden(table):
    for env in late_moments(table, 4):
        real, other = Views.of(env, 5), Views.of(env.determinize(env.agent_selection, 1), 5)
        assert np.array_equal(real.observation, other.observation)
        assert real.describe(0) == other.describe(0) == env.describe(env.agent_selection)
        assert real.determinize(0, seed=2).position() == other.determinize(0, seed=2).position()
        worlds = [env.clone(), env.clone()]
        for world, views in zip(worlds, (real, other), strict=True):
            world.resume(views.worlds())
        assert worlds[0].position() == worlds[1].position()
