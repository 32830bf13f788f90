"""Games from other packages, and versions side by side."""

import importlib.metadata

import gymnasium
import numpy as np
import pettingzoo
import pytest

import touchline
from tests.play import play_randomly, start
from tests.toy import high_card, high_card_v1
from touchline.agents import load_agent
from touchline.arena import Match, Replay
from touchline.envs import catalog
from touchline.envs.booked_v0 import GAME as BOOKED
from touchline.envs.core.errors import OptionError, PositionError
from touchline.envs.core.game import Game


def test_a_bare_name_is_the_newest_version(toy_versions):
    old, new = toy_versions
    found = [catalog.find_game(name) for name in ("high_card_v0", "High-Card-v1", "high_card")]
    assert found == [old, new, new]
    assert catalog.installed() == [*catalog.BUILT_IN, "high_card_v0", "high_card_v1"]


def test_two_versions_with_one_record_type_each_play_by_their_own_rules():
    assert high_card.GAME.rules.record == high_card_v1.GAME.rules.record
    position = {"hands": [[0, 1, 2], [17, 18, 19]]}
    for module, winner in ((high_card, "player_1"), (high_card_v1, "player_0")):
        env = start(module, position)
        play_randomly(env, np.random.default_rng(0))
        assert env.rewards[winner] == 1


def test_a_file_of_one_version_is_never_played_by_the_other(toy_versions):
    old, _ = toy_versions
    env = start(high_card)
    with pytest.raises(PositionError, match="of 'high_card_v0', not of high_card_v1"):
        start(high_card_v1, env.position())
    replay = Replay.of("high_card_v0", 0, play_randomly(env, np.random.default_rng(0)))
    assert type(Replay.from_json(replay.to_json()).load_game()) is old


def test_each_version_has_its_own_agents_and_inherits_none(toy_versions):
    class BookedV1(BOOKED):
        version = 1

    assert (BookedV1.agents, BookedV1.presenter) == (None, None)
    assert Match("high_card_v1", ["heuristic_v0", "random"]).play(2).endings == {"hands empty": 2}
    for game in (high_card.GAME, BookedV1):
        with pytest.raises(OptionError, match=f"{game.versioned_name()} has no heuristic"):
            load_agent("heuristic", game.with_options())


@pytest.mark.parametrize("name", [*catalog.BUILT_IN, "high_card_v0", "high_card_v1"])
def test_every_version_has_its_env_ids(toy_versions, name):
    bare, version = catalog.split_version(name)
    spec = gymnasium.spec(f"touchline/{bare.title().replace('_', '')}-v{version}")
    assert spec.kwargs == {"game": name}
    env = pettingzoo.make("aec", f"touchline/{bare}-v{version}", max_steps=7)
    assert (str(env), env.game.config.max_steps) == (name, 7)


def test_registering_twice_is_harmless(toy_versions):
    before = catalog.installed()
    touchline.register(high_card.GAME)
    assert catalog.installed() == before


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("high_card", "must be a subclass of Game"),
        (high_card.GAME.with_options(), "must be a subclass of Game"),
        (type("Bare", (Game,), {"name": "bare"}), "Bare lacks title, summary, .*, narrate"),
        (type("Taken", (high_card.GAME,), {"name": "booked"}), "booked_v0 is already touchline"),
        (type("Odd", (high_card.GAME,), {"name": "My Game"}), "a name is lower-case letters"),
        (type("Odd", (high_card.GAME,), {"version": -1}), "a version from 0 to 999"),
    ],
)
def test_a_bad_registration_is_refused_and_changes_nothing(game, cause):
    before = catalog.installed(), set(gymnasium.registry)
    with pytest.raises(OptionError, match=cause):
        touchline.register(game)
    assert (catalog.installed(), set(gymnasium.registry)) == before


def install(monkeypatch, **places):
    points = [importlib.metadata.EntryPoint(*pair, "touchline.games") for pair in places.items()]
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: points)
    monkeypatch.setattr(catalog, "_games", catalog._discover())


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("no_such_package:GAME", "cannot load the game other_v0 .*ModuleNotFoundError"),
        ("tests.toy.high_card:env", "must be a subclass of Game"),
        ("tests.toy.high_card:GAME", "calls itself high_card_v0"),
    ],
)
def test_a_broken_package_stops_only_its_own_game(monkeypatch, place, cause):
    install(monkeypatch, other_v0=place, high_card_v1="tests.toy.high_card_v1:GAME")
    with pytest.raises(OptionError, match=cause):
        catalog.find_game("other")
    with pytest.warns(UserWarning, match=cause):
        names = [game.versioned_name() for game in catalog.loadable_games()]
    assert names == [*catalog.BUILT_IN, "high_card_v1"]


@pytest.mark.parametrize(("name", "cause"), [("booked_v0", "belongs to"), ("toy", "then _v")])
def test_an_entry_point_cannot_take_a_used_or_unversioned_name(monkeypatch, name, cause):
    with pytest.warns(UserWarning, match=cause):
        install(monkeypatch, **{name: "tests.toy.high_card:GAME"})
    assert catalog.installed() == list(catalog.BUILT_IN)
    assert catalog.find_game("booked") is BOOKED
