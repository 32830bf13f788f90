"""Nothing happens on the page that the person did not choose."""

import time

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.app.play.client import start_from


def seats(page):
    page.until(lambda: not page.all("[aria-busy=true]"))
    return [seat.get_property("value") for seat in page.all(".seat-list select")]


def test_an_agent_that_cannot_play_keeps_its_seat_and_the_form_says_why(page, url):
    page.driver.get(url)
    page.choose("name", "Ada")
    page.choose("pace", "fast")
    page.click("[data-game=champion_v0]")
    page.choose("seat-1", "pretrained")
    page.choose("rounds_to_win", 2)
    assert seats(page) == ["you", "pretrained"]
    assert "pretrained cannot take seat 2: it was not made for these options" in page.text(
        ".seat-notes"
    )
    page.click(".start")
    page.until(lambda: "cannot take seat 2" in page.text("#toast"))
    page.click("[data-game=card_battler_v0]")
    assert (seats(page), page.text(".seat-notes")) == (["you", "pretrained"], "")
    page.click("[data-game=champion_v0]")
    kept = [
        page.one(f"[name={name}]").get_property("value")
        for name in ("name", "pace", "rounds_to_win")
    ]
    assert kept == ["Ada", "fast", "2"]


def test_a_smaller_table_keeps_you_seated_and_a_larger_one_restores_the_seats(page, url):
    page.driver.get(url)
    for name, value in {
        "seats": 4,
        "seat-1": "search",
        "seat-3": "you",
        "seat-0": "random",
    }.items():
        page.choose(name, value)
    page.choose("seats", 2)
    assert seats(page) == ["random", "you"]
    assert "no seat 4, so you have seat 2" in page.text(".seat-notes")
    page.choose("seats", 4)
    assert seats(page) == ["random", "search", "heuristic", "you"]


def test_a_double_click_answers_one_question(page, url):
    page.open_room(url, "card_battler", "you", "random", "random", "random")
    page.play(limit=1)
    number = int(page.one("[data-ask]").get_attribute("data-ask"))
    # The next question comes between the two clicks, with a button in the same place.
    page.driver.execute_script(
        "document.styleSheets[0].insertRule('.move { position: fixed; inset: 0 }')"
    )
    clicks = ActionChains(page.driver, 0).move_to_element(page.all(".move")[-1])
    clicks.click().pause(0.25).click().perform()
    page.one(f"[data-ask='{number + 1}']")
    time.sleep(0.6)
    assert page.one("[data-ask]").get_attribute("data-ask") == str(number + 1)


def test_a_dimmed_card_says_why(page, url, monkeypatch):
    start_from(monkeypatch, {"hands": [["Counter-Attack", "Goal Chance"], ["Maestro"]]})
    page.open_room(url, "card_battler", "you", "random")
    page.one("[data-ask]")
    page.click(".own [aria-label=Counter-Attack]")
    assert page.text(".menu .why-not") == "It is played just after your defence has held."


def test_pass_for_me_is_in_sight_and_outlasts_a_reload(page, url):
    page.resize(360, 600)
    page.open_room(url, "booked", "you", "random")
    page.click("[name=skips]")
    page.driver.refresh()
    assert page.one("[name=skips]").is_selected()


def test_a_set_up_is_never_moved_and_outlasts_a_reload(page, url):
    page.open_room(url, "fito_football", "you", "heuristic", turn_seconds=600)
    page.one(".ready")
    for spot, cause in (
        ((-75, 0), "is in the small area"),
        (page.spot("[data-piece='5']"), "touches"),
    ):
        page.drag(page.spot("[data-piece='10']"), spot)
        page.until(lambda cause=cause: f"disk 11 {cause}" in page.text(".objection"))
        assert not page.one(".ready").is_enabled()
        assert page.one(".misplaced").get_attribute("data-piece") == "10"
    page.drag(page.spot("[data-piece='5']"), (-33, 47))
    page.until(lambda: page.one(".ready").is_enabled())
    before = [page.spot(f"[data-piece='{piece}']") for piece in range(1, 11)]
    page.driver.refresh()
    page.click(".hint")
    page.one(".preset.hinted")
    page.click(".ready")
    page.one(".timer")
    for piece, spot in enumerate(before, 1):
        assert page.spot(f"[data-piece='{piece}']") == pytest.approx(spot, abs=0.01)


def test_fito_football_by_keyboard_from_the_set_up_to_a_corner(page, url, monkeypatch):
    page.open_room(url, "fito_football", "you", "heuristic", turn_seconds=600)
    page.one(".ready")
    x, y = page.spot("[data-piece='2']")
    page.press(Keys.RIGHT, Keys.SPACE, Keys.SPACE, Keys.UP, Keys.LEFT, Keys.ENTER)
    page.one(".timer")
    assert page.spot("[data-piece='2']") == pytest.approx((x - 2.5, y + 2.5))
    page.press(Keys.SPACE, Keys.UP, Keys.UP)
    assert "power 60%" in page.text(".readout")
    page.press(Keys.ENTER)
    page.until(lambda: "at 60% and hits the die" in page.text(".story"))

    start_from(monkeypatch, {"phase": "corner", "die": [80, 53]})
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.one("[data-ask]")
    page.press(Keys.RIGHT, Keys.SPACE, *[Keys.RIGHT] * 9, Keys.ENTER)
    page.one(".timer")
    x, y = page.spot(".movable")
    assert x - 80 == pytest.approx(y - 53, abs=0.01)
    assert x > 80
