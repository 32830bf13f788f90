import re

import pytest

from tests.games import NAMES
from tests.toy.high_card import HighCard
from touchline.envs import booked_v0, card_battler_v0
from touchline.envs.catalog import find_game
from touchline.play.presenters import presenter_of

NO_SPECIALS = dict.fromkeys(["referee", "goooal", "goalkeeper", "agent", "cup"], 0)
NO_INSTANTS = dict.fromkeys(["player_transfer", "play_on", "overturned"], 0)
# A game, its options, what its text says only then, and what it says only by default.
CASES = [
    ("card_battler", {"players": 4}, "signal I can help", "dealt five cards"),
    ("card_battler", {"tiebreak": "draw"}, "level match is a draw", "shoot-out"),
    ("card_battler", {"tiebreak": "shootout"}, "directly to a shoot-out", "extra time"),
    ("champion", {"players": 3}, "go left", "player_0 and player_1"),
    ("champion", {"rounds_to_win": 1}, "1 round win.", "4 round wins"),
    ("champion", {"teams": ["Owls", "Rams"]}, "player_0 has Owls", "has Lions"),
    ("champion", {"backs": "colour"}, "shows its colour", "shows its team"),
    ("champion", {"deck": {"specials": {"agent": 0}}}, "70 cards", "Agent"),
    ("champion", {"deck": {"specials": NO_SPECIALS}}, "50 cards", "Goooal"),
    ("booked", {"deck": {"player_transfer": 0}}, "no card in this deck can", "Player Transfer"),
    ("booked", {"deck": {"yellow": 0}}, "A Red sends", "Yellow"),
    ("booked", {"deck": NO_INSTANTS}, "Used Reds", "window"),
    ("booked", {"on_illegal": "forfeit", "max_steps": 99}, "loses the game", "5,000 decisions"),
    ("fito_football", {"actions": "continuous"}, "name=number", "cut left"),
    ("fito_football", {"half_seconds": 90}, "halves of 90 seconds", "360"),
    ("fito_football", {"noise": 0}, "are exact", "errors"),
    ("fito_football", {"first_player": 1}, "Seat 1 kicks off", "rolls the die"),
    ("fito_football", {"squad_1": {"attacker_bevel": 60}}, "chips the die", "disks of each team"),
]


@pytest.mark.parametrize(("name", "options", "added", "dropped"), CASES)
def test_the_rules_follow_the_options(name, options, added, dropped):
    default, text = (find_game(name).with_options(**one).rules_text for one in ({}, options))
    assert (added in text, added in default) == (True, False)
    assert (dropped in text, dropped in default) == (False, True)


def test_a_house_rule_is_told_only_where_it_holds_and_as_ours():
    default, text = (booked_v0.GAME.with_options(no_feuds=on).rules_text for on in (False, True))
    assert "House rule" not in default
    assert "## House rule\n\nThis rule is Touchline's own" in text


@pytest.mark.parametrize(
    ("name", "options"), [(name, {}) for name in NAMES] + [c[:2] for c in CASES]
)
def test_the_rules_have_no_marks_and_quote_only_real_moves(name, options):
    game = find_game(name).with_options(**options)
    assert not re.search(r"\b[CHBF]\d+\b|\[[PRA]\]|%%|[{}]", game.rules_text)
    quoted = [words for words in game.rules_text.split("`")[1::2] if "=" not in words]
    assert quoted
    assert set(quoted) <= set(game.vector or game.action_names)


def test_a_users_names_stay_text():
    lines = dict.fromkeys(["goalkeepers", "defenders", "midfielders", "forwards"], (1, 2, 3, 4))
    game = booked_v0.GAME.with_options(deck={"nations": [{"name": "{{ 7*7 }} [P] X", **lines}]})
    assert "- {{ 7*7 }} [P] X: GK 1, 2, 3, 4;" in game.rules_text


def test_a_game_without_a_template_lists_its_kinds_of_move():
    game = HighCard.with_options()
    assert game.summary in game.rules_text
    assert all(group.meaning in game.rules_text for group in game.actions.groups)


def test_another_version_does_not_inherit_the_template():
    class Successor(booked_v0.GAME):
        version = 1

    assert "no fuller rules" in Successor.with_options().rules_text


def test_the_browser_shows_the_tables_rules_and_the_lobby_all_variants():
    presenter = presenter_of(card_battler_v0.GAME.with_options())
    assert presenter.rules().keys() ^ presenter.rules(general=True).keys() == {"Two against two"}
    assert "Moves" not in presenter.rules()
    assert all(line in presenter.game.rules_text for line in presenter.rules()["Time"].splitlines())
