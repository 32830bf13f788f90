"""What the lobby says of a table before it is opened."""

import re

import pytest

from tests.app.play.client import all_games
from touchline.envs.catalog import find_game
from touchline.play.requests import GameChoice
from touchline.play.rooms.lobby import Lobby


@pytest.mark.parametrize("on_the_page", [True, False])
def test_an_absent_agent_is_explained_by_the_option_that_rules_it_out(on_the_page):
    short = {"half_seconds": 60}
    lobby = Lobby([find_game("fito_football").from_dict({} if on_the_page else short)])
    table = lobby.table(GameChoice(game="fito_football", seats=2, options=short))
    reason = "not made for half seconds = 60"
    assert table["absent"] == dict.fromkeys(
        ["pretrained_v0", "pretrained_v1", "pretrained"], reason
    )


def test_partners_are_told_and_the_rules_count_seats_as_the_lobby_does():
    lobby = Lobby([find_game("card_battler").with_options()])
    table = lobby.table(GameChoice(game="card_battler", seats=4))
    assert (table["sides"], table["absent"]) == (2, {"pretrained_v0": "not made for 4 seats"})
    rules = lobby.listing[0]["rules"]["Two against two"]
    assert "Seats 1 and 3 play seats 2 and 4" in rules
    assert "Seats 1 and 2 lead at first (3 and 4 if" in rules


def test_no_tip_or_rule_cites_a_number_that_the_page_does_not_show():
    for game in Lobby(all_games()).listing:
        tips = [option["meaning"] for option in game["options"].values()]
        assert all(tips)
        assert not re.findall(r"\b[A-Z]\d+\b|`", " ".join([*tips, *game["rules"].values()]))
