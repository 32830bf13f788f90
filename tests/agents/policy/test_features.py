"""The features that policies read."""

import numpy as np
import pytest

from tests.agents.policy.test_policy import SAMPLE, some_views
from tests.games import NAMES
from touchline.agents.games.booked import features as booked
from touchline.agents.games.booked import pooled as booked_pooled
from touchline.agents.games.card_battler import features as card_battler
from touchline.agents.games.champion import features as champion
from touchline.agents.games.champion import pooled as champion_pooled
from touchline.agents.policy.features import NO_ACTION, Reader
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError

every_game = pytest.mark.parametrize("name", NAMES)


def features_by_move(name, module, position, features=None):
    env = GameEnv(find_game(name).with_options())
    env.reset(seed=0, options={"position": position})
    seen = env.observe(env.agent_selection)
    legal_features = Reader(env.game, features)(
        seen["observation"][None], seen["action_mask"][None]
    )
    moves = legal_features.moves.view(module.MOVE_FEATURES)[:, 0].view(np.recarray)
    return dict(zip(map(env.action_name, legal_features.actions[0]), moves, strict=True))


@every_game
def test_the_features_of_format_1_stay_as_saved_policies_learnt_them(name):
    with np.load(SAMPLE.with_name("policy_facts_format_1.npz")) as pinned:
        read = Reader(find_game(f"{name}_v0").with_options())
        legal_features = read(pinned[f"{name}_observation"], pinned[f"{name}_mask"])
        assert np.allclose(legal_features.views, pinned[f"{name}_views"], atol=1e-5)
        assert np.allclose(legal_features.moves, pinned[f"{name}_moves"], atol=1e-5)


@every_game
def test_legal_features_list_the_legal_actions_and_a_row_depends_on_its_own_view(name):
    game = find_game(name).with_options()
    views, read = some_views(game, 32, 40), Reader(game)
    legal_features = read(views.observation, views.action_mask)
    for row, mask in enumerate(views.action_mask):
        assert [*legal_features.actions[row][legal_features.actions[row] != NO_ACTION]] == [
            *np.flatnonzero(mask)
        ]
        alone = read(views.observation[row : row + 1], mask[None])
        assert np.array_equal(alone.views[0], legal_features.views[row])
        assert np.array_equal(alone.moves, legal_features.moves[legal_features.rows == row])


@every_game
def test_features_are_finite_for_illegal_actions_too_and_wrong_shapes_are_refused(name):
    game = find_game(name).with_options()
    views = some_views(game, 32, 40)
    assert np.isfinite(Reader(game)(views.observation, np.ones_like(views.action_mask)).moves).all()
    with pytest.raises(OptionError, match="shapes"):
        Reader(game)(views.observation[:, 1:], views.action_mask)


@every_game
def test_a_joined_set_is_the_entities_and_then_the_games_own(name):
    game = find_game(name).with_options()
    views, own = (
        some_views(game, 32, 40),
        "features_v1" if name == "card_battler" else "features_v0",
    )
    joined, *parts = (
        Reader(game, features)(views.observation, views.action_mask)
        for features in (f"{own}+entities", "entities", own)
    )
    assert np.array_equal(joined.views, np.hstack([part.views for part in parts]))
    assert np.array_equal(joined.moves, np.hstack([part.moves for part in parts]))


def test_a_champion_card_is_told_with_the_run_that_it_starts():
    hand = ["Eagles red 3", "Eagles yellow 6", "Foxes red 6"]
    position = {"hands": [hand, None], "top": "Rams red 10"}
    moves = features_by_move("champion", champion, position)
    assert (moves["play Eagles red 3"].card.run, moves["play Eagles red 3"].card.goes_out) == (3, 1)


def test_a_booked_player_is_told_with_its_place_in_the_seven():
    me = {"hand": ["Spain GK 6", "Spain DEF 9"], "pitch": ["Spain GK 8", "Spain MID 9"]}
    moves = features_by_move("booked", booked, {"managers": [me, {}]})
    keeper, defender = moves["play Spain GK 6"].player, moves["play Spain DEF 9"].player
    assert (keeper.wanted, keeper.surplus, defender.wanted, defender.surplus) == (0, 1, 1, 0)
    assert (keeper.nation.filled, keeper.nation.reach, keeper.nation.spares) == (2, 3, 1)


NEWER_SETS = [("card_battler", "features_v1"), ("champion", "pooled_v0"), ("booked", "pooled_v0")]


@pytest.mark.parametrize(("name", "features"), NEWER_SETS)
def test_the_newer_feature_sets_stay_as_saved_policies_learnt_them(name, features):
    with np.load(SAMPLE.with_name("features_format_2.npz")) as pinned:
        for seats in (2, 4):
            read, key = (
                Reader(find_game(name).with_options(players=seats), features),
                f"{name}_{seats}",
            )
            legal_features = read(pinned[f"{key}_observation"], pinned[f"{key}_mask"])
            assert np.array_equal(legal_features.views, pinned[f"{key}_views"])
            assert np.array_equal(legal_features.moves, pinned[f"{key}_moves"])


def test_a_formation_in_card_battler_is_told_with_what_the_hand_could_lay_in_it():
    hand = ["What a Screamer!", "Goal Chance", "Overlap", "Maestro", "Catenaccio"]
    position = {"hands": [hand, None], "teams": [{"formation": "2-1-2"}, {}]}
    moves = features_by_move("card_battler", card_battler, position, "features_v1")
    forward, back = moves["substitute Defense to Attack"], moves["substitute Attack to Defense"]
    assert (forward.power.attack, forward.attack_change) == (2 * (4 + 2 + 2), 4)
    assert (back.power.attack, back.power.defence) == (4 + 2, 2 * (4 + 2))


def test_a_pooled_card_is_told_by_sums_over_the_cards_that_are_like_it():
    hand = ["Eagles red 3", "Eagles yellow 6", "Foxes red 6"]
    position = {"hands": [hand, None], "top": "Rams red 10"}
    card = features_by_move("champion", champion_pooled, position, "pooled_v0")[
        "play Foxes red 6"
    ].card
    assert (card.family.hand, card.number.hand, card.colour.hand, card.colour.top) == (1, 2, 2, 1)
    me = {"hand": ["Spain GK 6", "Spain DEF 9"], "pitch": ["Spain GK 8", "Spain MID 9"]}
    moves = features_by_move("booked", booked_pooled, {"managers": [me, {}]}, "pooled_v0")
    keeper = moves["play Spain GK 6"].player
    assert (keeper.nation.pitch, keeper.nation.hand, keeper.position.pitch) == (2, 2, 1)
