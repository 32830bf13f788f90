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
    assert "pretrained cannot take seat 2: it was not made for rounds to win = 2" in page.text(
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
        ((-75, 0), "disk 3 is in the small area"),
        ((-8, 4), "disks 3 and 10 touch"),
    ):
        page.drag(page.spot("[data-piece='2']"), spot)
        page.until(lambda cause=cause: cause in page.text(".objection"))
        assert not page.one(".ready").is_enabled()
        marked = [one for one in page.all(".piece") if page.shows(".cross", within=one)]
        assert [one.get_attribute("data-piece") for one in marked] == ["2"]
    assert page.layout_faults() == []
    page.drag(page.spot("[data-piece='2']"), (-33, 47))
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
    page.press(Keys.RIGHT, Keys.SPACE, Keys.ENTER)
    page.one(".timer")
    x, y = page.spot(".movable")
    assert x - 80 == pytest.approx(y - 53, abs=0.01)
    assert x > 80


def test_a_hand_made_set_up_is_offered_again_at_half_time(page, url):
    page.open_room(url, "fito_football", "you", "random", half_seconds=1, turn_seconds=600)
    page.one(".ready")
    page.drag(page.spot("[data-piece='6']"), (-21, 18))
    made = page.spot("[data-piece='6']")
    page.click(".ready")
    page.one(".timer")
    page.press(Keys.RIGHT, Keys.SPACE, Keys.ENTER)
    page.one(".ready")
    assert "Half 2" in page.text(".status")
    assert page.spot("[data-piece='6']") == made != (-35, 12)


@pytest.mark.parametrize(
    ("position", "wrong", "right", "reason"),
    [
        ({"phase": "corner", "die": [80, 53]}, (77, 50), (84, 55), "wholly off the pitch"),
        ({"phase": "free kick", "die": [71, 2]}, (75, 2), (67, 3), "small area"),
    ],
)
def test_a_disk_is_placed_where_it_is_dropped_or_not_at_all(
    page, url, monkeypatch, position, wrong, right, reason
):
    start_from(monkeypatch, position)
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.one(".allowed")
    home = page.spot("[data-piece='7']")
    page.drag(home, wrong, release=False)
    assert (page.shows(".misplaced .cross"), page.layout_faults()) == (True, [])
    page.release()
    assert reason in page.text(".objection")
    assert (page.spot("[data-piece='7']"), page.shows(".misplaced")) == (home, False)
    page.drag(home, right, release=False)
    dropped = page.spot("[data-piece='7']")
    page.release()
    page.one(".timer")
    assert page.spot("[data-piece='7']") == pytest.approx(dropped, abs=0.01)


def test_a_throw_in_that_is_aimed_off_the_pitch_is_refused(page, url, monkeypatch):
    start_from(monkeypatch, {"phase": "throw-in", "die": [10, 53]})
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.one("path.guide")
    page.drag((10, 53), (0, 45), release=False)
    assert (page.shows(".aim.refused"), page.layout_faults()) == (True, [])
    page.release()
    assert page.text(".objection") == "Not there: a throw-in must go into the pitch."
    page.drag((0, 0), (0, 10))
    page.until(lambda: "throws" in page.text(".story"))
    assert page.spot(".die")[0] == pytest.approx(10, abs=1)


def test_a_double_click_on_ready_selects_nothing_and_presses_nothing_else(page, url):
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    ready = page.one(".ready")
    # The second click lands on the next prompt.
    rule = ".bar:has(.timer) .prompt { position: fixed; inset: 0 }"
    page.driver.execute_script("document.styleSheets[0].insertRule(arguments[0])", rule)
    ActionChains(page.driver, 0).move_to_element(ready).click().pause(0.25).click().perform()
    page.one(".timer")
    assert page.driver.execute_script("return getSelection().toString()") == ""


def test_the_lobby_names_partners_and_says_what_it_leaves_out(page, url):
    page.driver.get(url)
    page.choose("seats", 4)
    page.until(lambda: len(seats(page)) == 4)
    labels = [label.text for label in page.all(".seat-list .field > span")]
    assert labels == [f"Seat {n + 1}, partner of seat {(n + 2) % 4 + 1}" for n in range(4)]
    page.click("[data-game=fito_football_v0]")
    page.choose("half_seconds", 60)
    left_out = "pretrained_v0, pretrained_v1 and pretrained are not on offer"
    cause = "they were not made for half seconds = 60."
    page.until(lambda: page.text(".seat-notes") == f"{left_out}: {cause}")
    page.click("[name=half_seconds]")
    assert page.text(".tip") == "The length of a half."
