"""The option `start`: what a position leaves open is dealt afresh, as `reset` would deal it."""

import json
import pickle
from types import MappingProxyType

import numpy as np
import pytest

from tests.toy import high_card
from touchline.authoring import Drill
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError, PositionError
from touchline.testing.moments import future, snapshot

BOOKED, CHAMPION = booked_v0.GAME.with_options().cards, champion_v0.GAME.with_options().deck
PLAYER, OTHER, THIRD = BOOKED.named([0, 20, 40])
ONE, TWO, THREE = CHAMPION.names([10, 21, 32])
PARTIAL = [
    (
        card_battler_v0,
        {},
        {"hands": [["Maestro"], None], "pile": ["Overlap"], "discards": ["Maestro"]},
    ),
    (card_battler_v0, {"players": 4}, {"period": "extra first half"}),
    (card_battler_v0, {}, {"period": "shootout", "phase": "kick"}),
    (champion_v0, {}, {"hands": [None, [ONE]], "piles": [[TWO]], "discards": [THREE]}),
    (champion_v0, {}, {"hands": [[ONE], [TWO]], "rest": 1, "piles": [[THREE]]}),
    (
        champion_v0,
        {"players": 3},
        {"hands": [[ONE, TWO]], "rest": "discards", "public": {"in_hands": [ONE]}},
    ),
    (booked_v0, {"first_player": "random"}, {"managers": [{"known": [PLAYER, "Red"]}]}),
    (booked_v0, {"players": 3}, {"deck": [PLAYER, OTHER], "discards": [THIRD], "rest": "discards"}),
    (booked_v0, {}, {"deck": [PLAYER, OTHER], "rest": "discards", "second_deck": True}),
    (fito_football_v0, {}, {"die": [20, 5]}),
]


@pytest.mark.bounds
@pytest.mark.parametrize(("module", "options", "position"), PARTIAL)
def test_a_restart_is_dealt_as_reset_deals_the_position(module, options, position):
    batch, env = module.batch(3000, 0, start=position, **options), module.env(**options)
    batch.reset()
    for row in range(12):
        dealt = batch.env(row)
        env.reset(options={"position": dealt.position()})
        assert snapshot(env) == snapshot(dealt)
        assert future(env) == future(dealt)
    loaded = []
    for seed in range(150):
        env.reset(seed=seed, options={"position": position})
        loaded.append(env.state())
    batch.reset()
    ours, theirs = batch.state().astype(float), np.array(loaded, float)
    assert ours.std(axis=0).any()
    spread = np.maximum(ours.std(axis=0), theirs.std(axis=0))
    assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 5 * spread / 12 + 1e-6).all()


def test_the_card_that_starts_the_discards_leaves_the_deck_fair():
    env, specials = booked_v0.env(), set(BOOKED.named(BOOKED.all()[len(BOOKED.players) :]))
    tops = []
    for seed in range(400):
        env.reset(seed=seed, options={"position": {}})
        tops.append(env.position()["deck"][0] in specials)
    assert np.mean(tops) == pytest.approx(sum(BOOKED.specials) / len(BOOKED.all()), abs=0.07)


@pytest.mark.parametrize("history", [False, True])
def test_every_restart_of_a_batch_draws_from_the_list_as_an_env_does(history):
    start = [{"period": "shootout", "starter": side} for side in range(2)]
    batch = card_battler_v0.batch(1, [7], start=start, history=history)
    env, starters = card_battler_v0.env(start=start), []
    step = batch.reset()
    env.reset(seed=7)
    for turn in range(400):
        assert np.array_equal(env.observe(env.agent_selection)["observation"], step.observation[0])
        if history and turn % 50 == 0:
            assert batch.env(0).history("player_0") == env.history("player_0")
        env.step(int((action := batch.sample())[0]))
        step = batch.step(action)
        assert step.terminated[0] == env.over
        if env.over:
            env.reset()
            starters.append(env.position()["starter"])
    assert set(starters) == {0, 1}
    batch = pickle.loads(pickle.dumps(card_battler_v0.batch(8, 0, start=start)))
    batch.reset()
    assert batch.playout(200) > 8
    assert {batch.env(row).position()["period"] for row in range(8)} == {"shootout"}


def test_a_start_is_copied_and_may_be_json_text():
    position = {"die": np.array([20.0, 5.0]), "player_0": {"disks": {7: (10, 5)}}}
    game = fito_football_v0.GAME.with_options(start=position)
    position["die"][0] = 0
    assert game.config.start == {"die": [20, 5], "player_0": {"disks": {"7": [10, 5]}}}
    assert game.with_options(start=json.dumps(game.config.start)).config == game.config
    assert game.with_options(start="Open goal").config.start == "open_goal"


@pytest.mark.parametrize(
    ("module", "options", "cause"),
    [
        (card_battler_v0, {"start": [{}, {"pile": ["Mestro"]}]}, r"^start\[1\]: pile.0: 'Mestro'"),
        (card_battler_v0, {"start": [{}, "shootout"]}, "item 1 must be a position"),
        (card_battler_v0, {"start": []}, "1 to 1,000 positions, not 0"),
        (card_battler_v0, {"start": [{}] * 1001}, "not 1,001"),
        (card_battler_v0, {"start": {"pile": ["Maestro" * 200_000]}}, "over the limit"),
        (card_battler_v0, {"start": {"pile": {"Maestro"}}}, "cannot hold"),
        (card_battler_v0, {"start": 3}, "a drill's name"),
        (card_battler_v0, {"start": "{"}, "not valid JSON"),
        (card_battler_v0, {"start": "shoot out"}, "no drill 'shoot_out'; did you mean 'shootout'"),
        (card_battler_v0, {"start": "shootout", "tiebreak": "draw"}, "does not suit.*tiebreak"),
        (champion_v0, {"start": {"phase": "combine"}}, "top card|on top"),
        (
            champion_v0,
            {"start": {"hands": [[ONE], [TWO]], "rest": 1, "public": {"located": [THREE]}}},
            "listed in a hand|no other hand",
        ),
        (booked_v0, {"start": {"managers": [{"most_new": 7}]}}, "need every card"),
        (
            booked_v0,
            {"start": {"phase": "window", "actions_left": 1}, "first_player": "random"},
            "needs its turn",
        ),
        (fito_football_v0, {"start": "keep_lead", "half_seconds": 20}, "half_seconds of 24"),
    ],
)
def test_a_bad_start_is_refused_when_the_game_is_made(module, options, cause):
    with pytest.raises((OptionError, PositionError), match=cause):
        module.GAME.with_options(**options)


ONE_EACH = {"to_act": 1, "hands": [[3, 4], [5, 6]], "piles": [[], []]}


class WithDrill(high_card.HighCard):
    drills = MappingProxyType({"two_left": Drill("Play two cards.", lambda game: [ONE_EACH])})


class LeftToChance(WithDrill):
    def load_position(self, record, position, rng):
        super().load_position(record, position, rng)
        record.seat = rng.integers(2)


def test_another_packages_game_declares_a_drill_and_must_deal_what_it_leaves_open():
    env = GameEnv(WithDrill.with_options(players=2, start="two_left"))
    env.reset(seed=0)
    assert env.position().items() >= ONE_EACH.items()
    with pytest.raises(PositionError, match="has no kernel deal_open"):
        GameEnv(LeftToChance.with_options(players=2, start="two_left"))
