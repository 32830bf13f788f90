"""What was stored before a game gained an option counts as having that option's default."""

import pickle

import pytest

from touchline.agents.policy import Origin, read_origin
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.training.plan import make_plan
from touchline.envs import booked_v0

GAME = booked_v0.GAME.with_options()


def without_added(origin):
    """As a release would have stored it that knew neither `no_feuds` nor `deck.red`."""
    older = origin.model_copy(deep=True)
    del older.options["no_feuds"], older.options["deck"]["red"]
    return older


def test_a_policy_suits_only_the_default_of_an_added_option_unless_the_game_allows_any():
    origin = without_added(Origin.of(GAME, "", 0))
    assert origin.mismatch(GAME) is None
    assert origin.mismatch(GAME.with_options(deck={"red": 1})) == "deck.red=4, not 1"
    assert origin.mismatch(GAME.with_options(no_feuds=True)) is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"no_feuds": True}, "no_feuds=False, not True"), ({"deck": {"red": 1}}, "deck.red=4, not 1")],
)
def test_a_run_resumes_only_under_the_default_of_an_added_option(options, cause):
    plan = make_plan(GAME, steps=1)
    stored = plan.model_copy(update={"origin": without_added(plan.origin)})
    assert stored.mismatch(plan) is None
    assert stored.mismatch(make_plan(GAME.with_options(**options), steps=1)) == cause


def test_the_released_policy_predates_an_option_and_suits_the_default_game():
    origin = read_origin(pretrained_path(GAME))
    assert "no_feuds" not in origin.options
    assert origin.mismatch(GAME) is None


def test_a_pickled_config_gets_the_defaults_that_it_lacks():
    older = booked_v0.GAME.with_options(players=3).config
    del vars(older)["no_feuds"], vars(older.deck)["nations"]
    config = pickle.loads(pickle.dumps(older))
    assert config.model_dump_json() == GAME.with_options(players=3).config.model_dump_json()
    assert config.model_fields_set == {"players"}
