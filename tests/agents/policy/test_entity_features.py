"""The feature set `entities`."""

import numpy as np
import pytest

from tests.agents.policy.test_policy import GAME, SAMPLE, some_views
from tests.games import NAMES
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.agents.policy.entity_features.channels import roles
from touchline.agents.policy.features import Reader
from touchline.agents.training import make_plan, train
from touchline.arena import Match
from touchline.envs import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError

CHAMPION = find_game("champion").with_options()
SMALL = {"num_envs": 8, "n_steps": 4}


def moves_at(game, position):
    env = GameEnv(game)
    env.reset(seed=0, options={"position": position})
    views = Views.of(env)
    found = Reader(game, "entities")(views.observation, views.action_mask)
    return dict(zip(map(env.action_name, found.actions[0]), found.moves, strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_the_numbers_stay_as_saved_policies_learnt_them_and_fit_every_table(name):
    kind, sizes = find_game(name), set()
    with np.load(SAMPLE.with_name("entity_features.npz")) as pinned:
        for seats in kind.table_sizes:
            game = kind.with_options(**{"players": seats} if kind.table_sizes[1:] else {})
            read, key = Reader(game, "entities"), f"{name}_{seats}"
            sizes.add((read.view_size, read.move_size))
            if seats in (2, 4):
                found = read(pinned[f"{key}_observation"], pinned[f"{key}_mask"])
                assert np.array_equal(found.views, pinned[f"{key}_views"])
                assert np.array_equal(found.moves, pinned[f"{key}_moves"])
    assert len(sizes) == 1


def test_a_move_has_the_sums_over_its_cards_groups_and_the_view_their_products():
    views, cards = some_views(CHAMPION, 64, 30), CHAMPION.entities["cards"]
    found = Reader(CHAMPION, "entities")(views.observation, views.action_mask)
    seen = views.observation[:, cards.columns].astype(np.float32)
    hand, top = (seen[..., cards.channels.index(name)] for name in ("hand", "top"))
    plays = cards.actions[:, cards.action_kinds.index("play")]
    moves, rows = np.nonzero(found.actions.ravel()[found.places, None] == plays)
    assert len(moves) > 30
    for attribute in ("colour", "team", "number"):
        groups = cards.groups(attribute)
        alike = (hand @ groups.T @ groups)[found.rows[moves], rows]
        assert (found.moves[moves] == alike[:, None]).all(axis=0).any(), attribute
        matching = (hand @ groups.T * (top @ groups.T)).sum(axis=1)
        assert (found.views == matching[:, None]).all(axis=0).any(), attribute


def test_a_move_tells_how_many_of_its_team_lead_on_by_their_number():
    views, cards = some_views(CHAMPION, 64, 30), CHAMPION.entities["cards"]
    found = Reader(CHAMPION, "entities")(views.observation, views.action_mask)
    hand = views.observation[:, cards.columns[:, cards.channels.index("hand")]].astype(np.float32)
    plays = cards.actions[:, cards.action_kinds.index("play")]
    moves, rows = np.nonzero(found.actions.ravel()[found.places, None] == plays)
    team, number = (cards.groups(name).T @ cards.groups(name) for name in ("team", "number"))
    leading = hand * (hand @ number > 1)
    expected = (leading @ team)[found.rows[moves], rows]
    assert expected.max() > 1
    assert (found.moves[moves] == expected[:, None]).all(axis=0).any()
    both = 2 * (leading * (hand @ team > 1)).sum(axis=1)
    assert (found.views == both[:, None]).all(axis=0).any()


def test_cards_are_told_by_what_they_have_in_common_and_not_by_their_labels():
    hand = ["Eagles red 3", "Eagles yellow 6", "Foxes red 6"]
    moves = moves_at(CHAMPION, {"hands": [hand, None], "top": "Rams red 10"})
    assert not np.array_equal(moves["play Eagles red 3"], moves["play Foxes red 6"])
    saves = moves_at(GAME, {"period": "shootout"})
    assert len(saves) == 3
    assert len(np.unique(list(saves.values()), axis=0)) == 1  # so the choice stays mixed


def test_seats_are_told_apart_by_their_roles():
    assert np.array_equal(roles(2, 2), [[1, 0], [0, 1], [0, 0], [0, 0], [0, 0]])
    two_sides = [[1, 0, 0, 0], [0, 0.5, 0, 0.5], [0, 0, 1, 0], [0, 0.5, 0, -0.5], [0, -0.5, 0, 0.5]]
    assert np.array_equal(roles(4, 2), two_sides)


def test_it_is_the_default_without_a_games_own_set_and_plays_and_searches_at_any_table(tmp_path):
    game = high_card.GAME.with_options()
    plan = make_plan(game, steps=32, evaluation_games=2, settings=SMALL)
    assert plan.settings["features"] == "entities"
    train(game, plan, tmp_path / "run")
    larger, name = game.with_options(players=3), f"{tmp_path / 'run'},any_options=true"
    policy = load_agent(name, larger)
    assert policy.compiled_turn(larger) is not None
    compiled, called = (
        Match(larger, [agent, "random", "random"], seed=0).play(60).tallies[0].points
        for agent in (policy, lambda views: policy(views))
    )
    assert compiled == called
    search = f"{tmp_path / 'run' / 'policy.npz'},any_options=true,simulations=8"
    assert Match(larger, [search, "random", "random"], seed=0).play(3).as_json()["games"] == 3


def test_a_games_defaults_can_follow_the_feature_set():
    usual, own = (make_plan(CHAMPION, steps=1, settings=s) for s in ({}, {"features": "entities"}))
    assert (usual.settings["layers"], own.settings["layers"]) == ((64, 64), (128, 64))


def test_a_retired_set_is_only_for_networks_that_were_stored(tmp_path, monkeypatch):
    plan = make_plan(
        CHAMPION, steps=32, evaluation_games=2, settings=SMALL | {"features": "pooled_v0"}
    )
    with pytest.raises(OptionError, match="only for stored policies; set features=entities"):
        train(CHAMPION, plan, tmp_path / "run")
    assert not (tmp_path / "run").exists()
    with monkeypatch.context() as earlier:
        earlier.setattr(type(plan.recipe.network), "check_new", lambda *_: None)
        train(CHAMPION, plan, tmp_path / "run")
    longer = plan.model_copy(update={"steps": 64})
    assert train(CHAMPION, longer, tmp_path / "run", resume=True).steps == 64
    tuned = make_plan(
        CHAMPION, steps=32, evaluation_games=2, settings=SMALL, init=f"{tmp_path}/run"
    )
    assert train(CHAMPION, tuned, tmp_path / "tuned").plan.settings["features"] == "pooled_v0"
