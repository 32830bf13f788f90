"""Whole games through the page."""

import concurrent.futures
import json
import math
import re
import threading
import time

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.app.play.browser.page import start_browser
from tests.app.play.client import served_in_a_thread, start_from
from tests.games.champion.test_winning import LIONS
from touchline.arena.replay import Replay
from touchline.play.game_loop.hints import Coach

MARKUP = "<img src=x onerror=a()>"


def saved_replay(page, game, code):
    """The finished game's file, which must give the result that the page shows."""
    page.click(".save")
    path = page.downloads / f"{game}-{code}.json"
    page.until(lambda: path.exists() and path.stat().st_size)
    replay = Replay.read(path)
    replay.verify()
    shown = page.one(".prompt").text
    assert replay.result.ending in shown
    assert all(replay.names[seat].replace("_v0", "") in shown for seat in replay.result.winners)
    return path


def hand(page):
    return [card.get_attribute("aria-label") for card in page.all(".own .hand .card")]


def test_card_battler_by_keyboard_and_then_its_replay(page, url):
    code = page.open_room(url, "card_battler", "you", "random", tiebreak="shootout")
    page.one("[data-ask='1']")
    ActionChains(page.driver, 0).send_keys(Keys.RIGHT, Keys.RIGHT, Keys.ENTER).perform()
    page.one("[data-ask='2']")
    assert "Player lines up 1-2-2." in page.one(".story").text
    assert page.driver.switch_to.active_element.get_attribute("data-actions")
    ActionChains(page.driver, 0).send_keys("h").perform()
    page.one(".hinted")
    assert re.match(
        r"expert says: .*\nWins \d+% ±\d+\. (About as good|Worse): ", page.text(".hint-line")
    )
    page.click(".show-rules")
    assert "Counter-Attack" in page.one("dialog").text
    page.click("dialog button")
    assert page.play() > 10
    result, path = page.one(".prompt").text, saved_replay(page, "card_battler", code)

    page.driver.get(url)
    page.one("[type=file]").send_keys(str(path))
    page.one("[data-step='0']")
    assert not page.all(".hand .back")
    page.click(".next")
    page.one("[data-step='1']")
    assert "Formation 1-2-2" in page.one(".prompt").text
    page.choose("view", 0)
    page.one(".others .hand .back")
    page.click(".last")
    page.one(f"[data-step='{len(json.loads(path.read_text())['actions'])}']")
    assert result in page.one(".prompt").text.replace("_v0", "")


def test_champion_on_a_phone_with_a_reload(page, url):
    page.resize(390, 760)
    code = page.open_room(url, "champion", "you", "heuristic", "heuristic", rounds_to_win=1)
    page.play(limit=3)
    before = hand(page), page.one(".prompt").text
    page.driver.refresh()
    page.one("[data-ask='4']")
    assert (hand(page), page.one(".prompt").text) == before
    assert page.driver.execute_script("return document.documentElement.scrollWidth") == 390
    page.play()
    saved_replay(page, "champion", code)


def test_booked_under_the_house_rule_with_a_card_played_from_its_menu(page, url):
    code = page.open_room(url, "booked", "you", "heuristic", no_feuds="true")
    page.one("[data-ask='1']")
    name = hand(page)[0]
    page.click(".own .hand .legal")
    page.click(".menu button")
    assert page.one(".own .zones .card").get_attribute("aria-label") == name
    page.play()
    assert Replay.read(saved_replay(page, "booked", code)).options["no_feuds"] is True


def test_fito_football_with_the_mouse(page, url):
    options = {"half_seconds": 10, "turn_seconds": 600}
    code = page.open_room(url, "fito_football", "you", "heuristic", **options)
    page.one(".ready")
    page.drag(page.spot("[data-piece='6']"), (-21.5, 18))
    page.click(".ready")
    page.one(".timer")
    x, y = page.spot("[data-piece='6']")
    assert (x, y) == pytest.approx((-21.5, 18), abs=0.5)
    page.drag((x, y - 1.9), (x - 10, y), release=False)
    power, spin = (int(part.strip(" spin%")) for part in page.one(".power").text.split("·"))
    assert (power, spin) == (pytest.approx(25, abs=2), pytest.approx(74, abs=20))
    page.release()
    page.until(lambda: f"Player flicks disk 7 at {power}%" in page.one(".story").text)
    for _ in range(60):
        if page.one("[data-ask], [data-status=over]").tag_name == "main":
            break
        if page.all(".ready"):
            page.click(".ready")
        else:
            x, y = page.spot(".movable:not(.keeper), .movable.chosen")
            page.drag((x, y), (x - math.copysign(6, x), y))
    assert page.all("[data-status=over]"), page.one(".story").text
    replay = Replay.read(saved_replay(page, "fito_football", code))
    flick = [action for action in replay.actions if not isinstance(action, int)][11]
    assert flick[2:4] == pytest.approx((power / 50 - 1, spin / 100), abs=0.01)


def test_a_corner_is_pulled_from_open_grass_with_the_die_in_sight(page, url, monkeypatch):
    start_from(monkeypatch, {"phase": "corner", "die": [80, 53]})
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.one("[data-ask]")
    page.drag(page.spot("[data-piece='7']"), (83, 56))
    page.one(".timer")
    page.drag((0, 0), (25, 25), release=False)
    assert page.one(".power").text == "100%"
    assert math.dist(page.spot("g:has(> .power)"), (80, 53)) > 10
    page.release()
    page.until(lambda: "Player flicks disk 8 at 100%" in page.one(".story").text)


def test_the_timer_on_the_page_stands_still_for_a_hint(page, url, monkeypatch):
    thought = threading.Event()
    monkeypatch.setattr(Coach, "hint", lambda *_: thought.wait() and {"text": "Shoot"})
    start_from(monkeypatch, {"die": [30, 9]})
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    try:
        page.click(".hint")
        shown = page.one(".timer").text
        time.sleep(1.3)
        assert page.one(".timer").text == shown
    finally:
        thought.set()
    page.until(lambda: int(page.one(".timer").text) < int(shown))


# Keeps the page's latest socket where a test can cut it.
KEEP_SOCKET = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  window.latestSocket = this;
  send.call(this, text);
};
"""


def test_a_game_that_ends_while_the_connection_is_lost(page, url, monkeypatch):
    start_from(monkeypatch, {"half": 2, "clock": 359, "score": [1, 0]})
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.one("[data-ask]")
    page.driver.execute_script(KEEP_SOCKET)
    page.choose("pace", "slow")  # the last flick then outlasts the connection
    x, y = page.spot("[data-piece='6']")
    page.drag((x, y), (x - 4, y))
    page.driver.execute_script("latestSocket.close()")
    page.until(lambda: "connection is lost" in page.one(".prompt").text)
    page.until(lambda: page.one(".prompt").text == "Player wins (full time). It ended 1–0.")


def test_two_versions_of_a_game_without_a_presenter_from_the_lobby_to_the_replay(
    page, toy_versions
):
    def pictures():
        return [image.get_attribute("alt") for image in page.all(".plain-table img")]

    with served_in_a_thread([kind.with_options() for kind in toy_versions]) as address:
        code = page.open_room(address, "high_card_v0", "you", "random")
        page.one("[data-ask='1']")
        assert page.one("h1").text == "High Card v0"
        assert page.one(".plain-table img").get_property("naturalWidth") == 200
        cards = [int(button.text.removeprefix("Play ")) for button in page.all(".move")]
        assert pictures()[0].startswith(f"Hand: {cards}")
        page.click(".hint")
        assert page.one(".hinted").text in page.one(".hint-line").text
        assert page.play() == 2
        assert Replay.read(saved_replay(page, "high_card", code)).version == 0
        page.click(".review")
        page.one("[data-step='0']")
        assert len(set(pictures())) == 2
        page.choose("view", 0)
        page.until(lambda: len(pictures()) == 1)
        assert pictures()[0].startswith(f"Hand: {cards}")

        page.driver.get(address)
        page.click("[data-game=high_card_v1]")
        for agent in ("random", "heuristic"):
            page.choose("seat-1", agent)
        page.click("[data-game=high_card_v0]")
        page.until(lambda: not page.all("[aria-busy=true]"))
        offered = [option.get_attribute("value") for option in page.all("[name=seat-1] option")]
        assert offered == ["you", "guest", "random", "search", "heuristic"]
        assert "it was not made for this table of High Card" in page.text(".seat-notes")


def test_two_browsers_in_one_room(page, url, tmp_path):
    code = page.open_room(url, "booked", "you", "guest", name=MARKUP)
    page.until(lambda: page.one(".room-code").text == code)
    guest = start_browser(tmp_path)
    try:
        guest.driver.get(url)
        guest.one("input.code").send_keys(f" {code.lower()} ", Keys.ENTER)
        guest.one(".sit")
        guest.choose("name", "Bo")
        guest.click(".sit")
        for own, other, name in ((page, guest, MARKUP), (guest, page, "Bo")):
            assert other.one(".others .name").text == name
            assert len(other.all(".others .hand .back")) == len(hand(own)) == 7
            players = [card for card in hand(own) if card[-1].isdigit()]
            assert not [card for card in players if card in other.driver.page_source]
        assert not guest.all(".seat img, .story img, .card i")
        with concurrent.futures.ThreadPoolExecutor() as both:
            assert all(both.map(lambda browser: browser.play(), (page, guest)))
        assert page.one(".prompt").text == guest.one(".prompt").text
        assert guest.errors() == []
    finally:
        guest.driver.quit()
    saved_replay(page, "booked", code)


def test_the_banner_of_a_full_team_is_over_five_players_and_the_win(page, url, monkeypatch):
    start_from(monkeypatch, {"hands": [[LIONS[4], "blue Agent"]], "placed": [LIONS[:4]]})
    page.open_room(url, "champion", "you", "random", pace="normal")
    page.click(".own .hand [aria-label^=Lions]")
    page.driver.execute_script("[...document.querySelectorAll('.menu button')].at(-1)?.click()")
    page.one(".banner .ending")
    assert (page.all(".own .absent"), len(page.all(".own .won"))) == ([], 1)


def test_a_goal_is_in_the_score_while_its_banner_shows(page, url, monkeypatch):
    start_from(monkeypatch, {"hands": [["What a Screamer!"], []], "teams": [{}, {"bench": []}]})
    page.open_room(url, "card_battler", "you", "random", pace="normal")
    page.click(".own .hand .legal")
    page.one(".banner > span")
    assert [one.text for one in page.all(".team strong")] == ["1", "0"]
