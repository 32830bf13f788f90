"""`touchline check`."""

import json
import sys

import pytest

from tests.agents.programs.helpers import STARTERS, command, unruly
from touchline.agents import Abilities
from touchline.arena import check
from touchline.cli.main import main

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def short_survey(monkeypatch):
    monkeypatch.setattr(check, "_SURVEY_GAMES", 32)
    monkeypatch.setattr(check, "_SURVEY_STEPS", 150)


def checked(capfd, agent, game="card_battler"):
    status = main(["check", game, agent, "--seconds", "0.05", "--json"])
    return status, json.loads(capfd.readouterr().out)


class Rare(Abilities):
    """Never attacks, and has a bug where it would defend with a card; and one at the end."""

    def __init__(self, game):
        self.passing = game.action_names.index("pass")

    def __call__(self, views):
        if views.decode()["batch"].any():  # which its own play never leads to
            raise KeyError("batch")
        mask = views.action_mask
        return [self.passing if row[self.passing] else row.argmax() for row in mask]

    def game_over(self, ends):
        raise ValueError("too soon")


def test_a_sound_program_passes_with_its_speed(capfd):
    starter = command(sys.executable, STARTERS / "starter.py")
    assert main(["check", "booked", starter, "--seconds", "0.05", "--option", "max_steps=99"]) == 0
    printed = capfd.readouterr().out
    assert all(part in printed for part in ("kinds of decision", "a second", "Nothing is wrong."))


def test_it_finds_a_fault_at_decisions_that_the_agents_own_games_do_not_reach(capfd):
    status, found = checked(capfd, f"{__name__}:Rare")
    places = {problem["place"]: problem for problem in found["problems"]}
    assert (status, found["ok"]) == (2, False)
    assert "whole games" not in places
    assert places.pop("the end of a game")["reason"] == "ValueError: too soon"
    assert {problem["reason"] for problem in places.values()} == {"KeyError: 'batch'"}
    assert all("Legal moves:" in problem["view"] for problem in places.values())
    assert 'raise KeyError("batch")' in found["error_output"]


def test_it_gives_up_on_a_program_that_keeps_crashing_and_shows_its_last_words(capfd):
    assert main(["check", "card_battler", unruly("crash")]) == 2
    printed = capfd.readouterr().out
    assert "crash in whole games, 2 times: its process ended with exit status 1" in printed
    assert "never came up" not in printed
    assert printed.count("out of cheese") == 2 + 3


def test_it_names_the_cause_if_the_agent_does_not_load(capfd):
    for agent, cause in ((unruly("picky"), "I only play chess"), ("none.npz", "none.npz")):
        status, found = checked(capfd, agent)
        assert (status, found["games"]) == (2, 0)
        assert cause in found["problems"][0]["reason"]
