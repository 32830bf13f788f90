"""Options, and decks that a user describes."""

from pathlib import Path

import pytest

from tests.games.champion.helpers import playable, table
from tests.games.champion.listing import BOX, LARGEST, teams_of
from tests.play import legal, play, start, view
from touchline.envs import champion_v0
from touchline.envs.champion.config import Config
from touchline.envs.core.errors import OptionError

FIVE = ["red 1", "red 2", "red 3", "red 4", "red 5"]


def test_a_box_from_a_file_is_dealt_whole():
    position = start(champion_v0, config=BOX).position()
    cards = [card for held in position["hands"] + position["piles"] for card in held]
    assert len(cards) == 112
    assert [cards.count(name) for name in ("red Goooal", "red Cup", "green Cup")] == [3, 2, 1]
    assert "player_3 (Atlético)" in start(champion_v0, config=BOX).describe()


def test_a_box_is_played_by_its_own_colours_and_numbers():
    cards = "City green 1, Rovers red 1, City red 5, United blue 6, Racing green 2, Racing yellow 5"
    env = table(cards, top="United yellow 1", options={"config": BOX, "players": 4})
    assert playable(env) == {"City green 1", "Rovers red 1", "United blue 6", "Racing yellow 5"}


def test_copies_of_a_special_card_are_one_action_and_add_up():
    cards = "red Goooal, red Goooal, red Goooal, City red 5"
    env = table(cards, top="Rovers red 1", options={"config": BOX, "players": 4})
    assert "red Goooal x3" in env.describe("player_0")
    assert view(play(env, *["play red Goooal"] * 3))["debt"] == 9


def test_numbers_match_only_when_equal():
    deck = {"teams": {"A": FIVE, "B": FIVE, "C": ["blue 0", "blue 64", "green 0", "blue 99"]}}
    deck["teams"]["D"] = ["yellow 0", "yellow 35"]
    cards = "C blue 0, C blue 64, C blue 99, blue Agent"
    assert playable(table(cards, top="D yellow 0", options={"deck": deck})) == {"C blue 0"}
    assert playable(table(cards, top="D yellow 35", options={"deck": deck})) == set()
    assert playable(table(cards, top="red Agent", options={"deck": deck})) == {"blue Agent"}


@pytest.mark.parametrize("team", range(16))
def test_every_team_of_the_largest_deck_can_be_placed(team):
    options = {**LARGEST, "players": 2, "teams": [team, (team + 1) % 16]}
    deck = champion_v0.env(**options).game.deck
    assert deck.size == 128
    env = table(", ".join(deck.names([5 * team, 5 * team + 4])), options=options)
    assert {"place player 1", "place player 5"} == {m for m in legal(env) if "place" in m}


def test_a_hand_written_file_may_vary_its_case_spacing_and_order(tmp_path):
    text = Path(BOX).read_text(encoding="utf-8")
    for old, new in [
        ('"red 1"', '" 1  RED"'),
        ("[deck.teams]", "[deck.Teams]"),
        ("cup = { red = 2, yellow = 1,", "Cup = { Yellow = 1, Red = 2,"),
        ('"Dynamo", "Rovers"', '"dynamo", 0'),
    ]:
        assert old in text
        text = text.replace(old, new)
    path = tmp_path / "box.toml"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert start(champion_v0, config=path).position() == start(champion_v0, config=BOX).position()


def test_options_survive_being_written_out():
    config = champion_v0.env(config=BOX).game.config
    assert Config.model_validate_json(config.model_dump_json()) == config


NO_SPECIALS = dict.fromkeys(["referee", "goooal", "goalkeeper", "agent", "cup"], 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 1}, "players: should be greater than or equal to 2"),
        ({"players": 7}, "players: should be less than or equal to 6"),
        ({"rounds_to_win": 0}, "rounds_to_win"),
        ({"backs": "number"}, "backs: should be 'team', 'colour' or 'plain'"),
        ({"teams": ["Lions"]}, "teams lists 1 for 2 players"),
        ({"teams": ["Lions", 0]}, "two seats own the team Lions"),
        ({"teams": ["Lions", "Sharcs"]}, "no team 'Sharcs'; did you mean 'Sharks'"),
        ({"teams": [0, 10]}, "no team 10"),
        ({"teams": [0, -1]}, "no team -1"),
        ({"players": 6, "deck": {"specials": NO_SPECIALS}}, "50 cards are too few .* need 62"),
        ({"players": 3, "deck": {"teams": {"A": FIVE, "B": FIVE}}}, "need a team each"),
        ({"deck": {"teams": {"A": FIVE, "B": FIVE[:4]}}}, "player_1 could never collect .* B"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(OptionError, match=cause):
        champion_v0.env(**options)


@pytest.mark.parametrize(
    ("deck", "cause"),
    [
        ({"specials": {"cup": 6, "agent": 6, "goooal": 2}}, "130 cards are over the limit of 128"),
        ({"specials": {"cup": 7}}, "7 copies of the red Cup are outside 0 to 6"),
        ({"specials": {"cup": {"red": -1}}}, "-1 copies of the red Cup"),
        ({"specials": {"cup": {"red": True}}}, "specials.cup: write the copies in each colour"),
        ({"specials": {"cup": {"pink": 1}}}, "Cup: 'pink' is not among the deck's colours"),
        ({"specials": {"cup": {"red": 1, "Red": 2}}}, "Cup colour 'Red' is given twice"),
        ({"specials": {"goal": 1}}, "did you mean 'goooal'"),
        ({"specials": {**NO_SPECIALS, "goooal": {"red": 2}}}, "round the table for ever"),
        ({"teams": teams_of(17, range(10))}, "17 teams are outside the limit of 1 to 16"),
        ({"teams": {}}, "0 teams"),
        ({"teams": {"A": [*FIVE, "red 6"]}}, "team A has 6 players"),
        ({"teams": {"A": FIVE, "a": FIVE}}, "team 'a' is given twice"),
        ({"teams": {"A": ["red 1", "Red 01"]}}, "card 'A red 1' is given twice"),
        ({"teams": {"A": ["red"]}}, "team A: write a player as a colour and a number"),
        ({"teams": {"A": ["red 100"]}}, "number from 0 to 99"),
        ({"teams": {"A": ["gren 1"]}}, "did you mean 'green'"),
        ({"teams": {" ": FIVE}}, "a team's name is 1 to 24 printable characters"),
        ({"teams": {"A\x1b[2J": FIVE}}, "printable"),
        ({"colours": list("abcdefg")}, "7 colours are outside the limit of 1 to 6"),
        ({"colours": ["red", "RED"]}, "colour 'RED' is given twice"),
        ({"colors": ["red"]}, "did you mean 'colours'"),
    ],
)
def test_a_deck_that_cannot_work_is_refused_with_the_cause(deck, cause):
    with pytest.raises(OptionError, match=cause):
        champion_v0.env(deck=deck)


def test_colours_with_any_names_can_be_drawn():
    colours = ["rot", "Sky Blue", "red", "gelb"]
    teams = {name: [f"{colours[k % 4]} {k}" for k in range(5)] for name in ("A", "B")}
    env = start(champion_v0, deck={"colours": colours, "teams": teams}, backs="colour")
    assert (env.picture("player_0") == (135, 206, 235)).all(axis=2).any()  # CSS sky blue
