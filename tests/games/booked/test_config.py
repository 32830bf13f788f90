"""A user's own box of cards."""

import re

import numpy as np
import pytest

from tests.games.booked.helpers import cards, pile
from tests.games.booked.listing import BOX, LARGEST_DECK, SMALLEST_DECK, nation
from tests.play import legal, play_randomly, start
from touchline.envs import booked_v0
from touchline.envs.core.errors import OptionError


def every_card(env):
    hands = [card for seat in range(env.num_agents) for card in cards(env, seat, "hand")]
    return hands + pile(env, "deck") + pile(env, "buried") + pile(env, "discards")


def test_the_assumed_deck():
    box = every_card(start(booked_v0))
    counts = [box.count(name) for name in ("Yellow", "Red", "Player Transfer", "Play On")]
    assert (len(box), counts, box.count("Overturned")) == (110, [10, 4, 4, 4], 4)
    outfield = [
        f"Spain {role} {rating}" for role in ("DEF", "MID", "FWD") for rating in range(6, 10)
    ]
    assert {card for card in box if "Spain" in card} == {"Spain GK 8", "Spain GK 6", *outfield}


def test_a_box_described_in_a_file_is_dealt_and_played():
    env = start(booked_v0, config=BOX)
    box = every_card(env)
    assert (env.num_agents, len(box), box.count("Yellow"), box.count("Overturned")) == (
        4,
        62,
        12,
        2,
    )
    assert {"Italy DEF 85a", "Italy DEF 85b", "Italy DEF 88", "Côte d'Ivoire GK 76"} < set(box)
    play_randomly(env, np.random.default_rng(0))
    assert all(env.terminations.values())


def test_a_file_from_windows_in_other_letter_case_gives_the_same_box(tmp_path):
    text = re.sub(r"(?m)^\w+ =|^\[.*", lambda key: key[0].upper(), BOX.read_text(encoding="utf-8"))
    path = tmp_path / "box.toml"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert booked_v0.env(config=path).game.config == booked_v0.env(config=BOX).game.config


def test_options_change_part_of_a_file_or_of_the_assumed_deck():
    box = every_card(start(booked_v0, config=BOX, players=2, deck={"red": 0}))
    assert (box.count("Red"), box.count("Yellow"), "Italy GK 91" in box) == (0, 12, True)
    assert len(every_card(start(booked_v0, deck={"yellow": 12}))) == 112


def test_the_order_of_ratings_does_not_matter():
    shuffled = {**nation("Italy", 12), "forwards": [3, 9, 5]}
    ordered = {**shuffled, "forwards": [9, 5, 3]}
    first, second = (start(booked_v0, deck={"nations": [each]}) for each in (shuffled, ordered))
    assert first.position() == second.position()


def test_the_largest_deck_keeps_the_spaces_and_its_last_nation_can_win():
    seven = ["H GK 99c", *(f"H {role} 99{mark}" for role in ("DEF", "MID", "FWD") for mark in "cd")]
    env = start(booked_v0, {"managers": [{"pitch": seven}]}, deck=LARGEST_DECK)
    assert "call GOOOAL!" in legal(env)
    assert env.observation_space("player_0") == booked_v0.env().observation_space("player_0")


def test_a_hundred_like_players_have_a_hundred_names():
    env = start(booked_v0, deck={"nations": [nation("Solo", 100)]})
    assert len(set(env.game.action_names)) == env.game.actions.total


@pytest.mark.parametrize("name", ["Türkiye", "日本", "England 🏴\U000e0067\U000e007f", "{a} 100%"])
def test_a_nations_name_stays_as_written(name):
    env = start(booked_v0, {"discards": [f"{name} GK 5a"]}, deck={"nations": [nation(name, 12)]})
    assert f"Discards, top first: {name} GK 5a." in env.describe()


def test_the_smallest_deck_can_be_played():
    for seed in range(20):
        env = start(booked_v0, seed=seed, deck=SMALLEST_DECK)
        play_randomly(env, np.random.default_rng(seed))
        assert env.over
        assert not any(env.truncations.values())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 1}, "players: should be greater than or equal to 2"),
        ({"players": 7}, "players: should be less than or equal to 6"),
        ({"players": 3, "deck": SMALLEST_DECK}, "too few cards for 3 managers.*23, and it has 16"),
        ({"players": 5, "config": BOX}, "too few cards for 5 managers.*36 players.*has 34"),
        ({"deck": {"nations": []}}, "no nation has a legal seven"),
        ({"deck": {"nations": [nation("A", 9, (9, 9, 1)), nation("B", 0)]}}, "no nation has a"),
        ({"deck": {"nations": [nation(name) for name in "ABCDEFGHI"]}}, "9 nations.*limit of 8"),
        ({"deck": {"nations": [nation("A", 115)]}}, "121 players are over the limit of 120"),
        ({"deck": {"yellow": 33}}, "49 special cards are over the limit of 48"),
        ({"deck": {"yellow": 10**30}}, "special cards are over the limit of 48"),
        ({"deck": {"play_on": 17}}, "25 instants are over the limit of 24"),
        ({"deck": {"red": -1}}, "deck.red: should be greater than or equal to 0"),
        ({"deck": {"yelow": 3}}, "did you mean 'yellow'"),
        ({"deck": {"nations": [nation("Peru", 9), nation("PERU")]}}, "'Peru' is given twice"),
        ({"deck": {"nations": [nation(" ", 20)]}}, "name: must be 1 to 24 printable"),
        ({"deck": {"nations": [nation("a\x1bb", 20)]}}, "name: must be 1 to 24 printable"),
        ({"deck": {"nations": [nation("x" * 25, 20)]}}, "name: must be 1 to 24 printable"),
        ({"deck": {"nations": [nation("A", 20, rating=100)]}}, "less than or equal to 99"),
        ({"deck": {"nations": [nation("A", 20, rating=7.5)]}}, "should be a valid integer"),
        ({"deck": {"nations": [{"name": "Peru"}]}}, "goalkeepers: is required"),
    ],
)
def test_a_deck_that_cannot_work_is_refused_with_the_cause(options, cause):
    with pytest.raises(OptionError, match=cause):
        booked_v0.env(**options)
