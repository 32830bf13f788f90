"""Drills, from the lobby to the next try."""

import math

import pytest
from selenium.webdriver import Keys

from tests.app.play.browser.page import PHONES
from tests.app.play.client import start_from


@pytest.mark.parametrize(
    ("size", "actions"), [((1280, 800), "discrete"), (PHONES[0], "continuous")], ids=str
)
def test_a_drill_shows_its_aim_and_result_and_enter_tries_it_again(page, url, size, actions):
    def flick(way):
        (x, y), (to_x, to_y) = page.spot(".movable"), page.spot(".die")
        share = 14 * way / math.dist((x, y), (to_x, to_y))
        page.drag((x, y), (x - share * (to_x - x), y - share * (to_y - y)))

    page.resize(*size)
    page.driver.get(url)
    page.click("[data-game=fito_football_v0]")
    page.choose("actions", actions)
    page.choose("drill", "open_goal")
    assert page.text(".drill-aim").startswith("Score with one flick.")
    page.until(lambda: page.text(".seat-list .field > span") == "Seat 1, whose task the drill is")
    page.choose("pace", "instant")
    page.choose("name", "Ada")
    page.click(".start")
    page.one("[data-ask]")
    first = page.spot(".die")
    assert page.text(".drill").startswith("Open goal for Ada: Score with one flick.")
    assert (page.text(".status"), page.layout_faults()) == ("1 flick left", [])
    flick(-1)
    page.one(".again")
    assert page.text(".prompt") == "Ada fails the drill. There was no goal."
    assert (page.text(".tally"), page.spot(".die")) == ("Passed 0 of 1", first)
    page.press(Keys.ENTER)
    page.one(".movable")
    assert (page.spot(".die") != first, page.text(".banner")) == (True, "")
    flick(1)
    page.one(".again")
    passed = int(page.text(".prompt") == "Ada passes the drill. The die is in the goal.")
    assert (page.text(".tally"), page.layout_faults()) == (f"Passed {passed} of 2", [])


def test_an_endgame_keeps_its_aim_clear_of_the_last_card_played(page, url, monkeypatch):
    hands = [["Maestro", "Goal Chance"], []]
    start_from(monkeypatch, {"period": "second half", "drawable": 2, "hands": hands})
    page.open_room(url, "card_battler", "you", "random", drill="last_minutes")
    page.click(".own .hand .legal")
    page.one(".ticker .card")
    assert (page.text(".drill b"), page.layout_faults()) == ("Last minutes", [])
    page.play()
    assert page.text(".again") == "Try again"
