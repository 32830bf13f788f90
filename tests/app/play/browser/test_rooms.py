"""People who come and go, replays, and a browser on another machine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from tests.app.play.browser.page import PATIENCE, start_browser
from tests.app.play.client import start_from
from touchline.arena import Match
from touchline.arena.replay import Replay
from touchline.envs.catalog import find_game
from touchline.play.rooms import replay_viewer, room

ROOT = Path(__file__).parents[4]


def test_a_watcher_takes_a_seat_leaves_it_and_it_is_handed_on(page, url, tmp_path, monkeypatch):
    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    code = page.open_room(url, "card_battler", "you", "guest")
    guest = start_browser(tmp_path)

    def watch_and_sit(name):
        guest.driver.get(f"{url}#/room/{code}")
        for control in (".watch", ".take-seat"):
            guest.click(control)
        guest.choose("name", name)
        guest.click(".sit")
        page.until(lambda: page.text(".others .name") == name and not page.text(".presence"))

    try:
        watch_and_sit("Bo")
        guest.driver.execute_script("sessionStorage.clear(); localStorage.clear()")
        guest.driver.get(url)
        page.until(lambda: "Bo has left" in page.text(".presence"))
        page.click(".vacate")
        page.until(lambda: f"open to anyone with the code {code}" in page.text(".presence"))
        watch_and_sit("Cy")
        guest.until(lambda: len(guest.all(".own .hand .card:not(.back)")) >= 5)
    finally:
        guest.driver.quit()


def test_whoever_left_is_missed_and_is_offered_their_seat_again(page, url, tmp_path, monkeypatch):
    def sit(name):
        guest.choose("name", name)
        guest.click(".sit")

    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    code = page.open_room(url, "card_battler", "you", "guest", "random", "guest", name="Ada")
    guest = start_browser(tmp_path)
    try:
        guest.driver.get(f"{url}#/room/{code.lower()}")
        line_up = "Ada and random against open seat 2 and open seat 4"
        assert guest.text(".join form .muted") == line_up
        sit("ada")
        guest.until(lambda: "is taken at this table" in guest.text("#toast"))
        sit("Bo")
        guest.one(".room-code")
        guest.driver.get("about:blank")
        page.until(lambda: page.text(".presence span") == "Bo has left.")
        page.click(".vacate")
        page.until(lambda: not page.text(".presence"))
        guest.driver.get(f"{url}#/room/{code}")
        assert "Seat 2 was opened while you were away. It is still free" in guest.text(".note")
        sit("Bo")
        page.until(lambda: "against Bo and Open seat" in page.text(".roll"))
    finally:
        guest.driver.quit()


def test_a_finished_game_stays_with_those_who_played_it(page, url, tmp_path, monkeypatch):
    monkeypatch.setattr(room, "SEAT_KEPT_SECONDS", 0)
    hands = [["blue Agent", "green Cup"], ["Owls red 9"]]
    start_from(monkeypatch, {"hands": hands, "top": "Rams red 10", "to_act": 1})
    code = page.open_room(url, "champion", "you", "guest", rounds_to_win=1)
    guest = start_browser(tmp_path)
    try:
        for name in ("Bo", "Cy"):
            guest.driver.get(f"{url}#/room/{code}")
            guest.choose("name", name)
            guest.click(".sit")
            guest.one(".screen")
            if name == "Bo":
                guest.click(".own .hand .legal")
            page.one("[data-status=over]")
            page.until(lambda: not page.text(".presence"))
            assert page.text(".prompt").startswith("Bo wins")
            assert "Bo plays Owls red 9" in page.text(".story")
            guest.driver.execute_script("sessionStorage.clear(); localStorage.clear()")
            guest.driver.get("about:blank")
            page.until(lambda name=name: page.text(".presence span") == f"{name} has left.")
            page.click(".vacate")
            page.until(lambda: "Seat 2 is open" in page.text(".presence"))
    finally:
        guest.driver.quit()


def test_a_double_tap_a_lost_answer_and_a_second_tab_give_one_seat(page, url):
    code = page.open_room(url, "champion", "you", "guest", "guest")

    def open_invitation(forgetting):
        page.driver.execute_script(f"sessionStorage.clear(); {forgetting}")
        page.driver.refresh()
        page.one(".watch")

    open_invitation("")
    assert "You have seat 1" in page.text(".note")
    assert not page.all(".sit")
    open_invitation("localStorage.clear()")  # from here on, it is a guest's browser
    page.driver.execute_script("for (const _ of 'ab') document.forms[0].requestSubmit()")
    page.one(".screen")
    open_invitation("localStorage.removeItem('tables')")  # as if the token had never come
    assert "You have seat 2" in page.text(".note")
    assert not page.all(".sit")
    assert page.text(".join form .muted").count("open seat") == 1
    page.click(".return")
    page.until(lambda: page.text(".room-code") == code)
    assert not page.all(".take-seat")


def test_a_replay_keeps_its_place_and_draws_the_chances(page, url, tmp_path, monkeypatch):
    monkeypatch.setattr(replay_viewer, "_NEWS_SHOWN", 10)
    game, actions = find_game("card_battler").with_options(), []
    match = Match(game, ["random", "pretrained_v1"], 3)
    match.play_in_detail(1, lambda made: actions.extend(made.actions.tolist()))
    Replay.of(game, match.first_seed, actions).write(tmp_path / "game.json")
    page.driver.get(url)
    page.one("[type=file]").send_keys(str(tmp_path / "game.json"))
    page.one(".chances[data-done]")
    assert len(page.all(".plot polyline")) == 2
    page.click(".mistakes button")
    page.until(lambda: "would have won" in page.text(".prompt"))
    page.choose("view", 1)
    page.one("[name=view]").send_keys(Keys.END)
    page.one(f"[data-step='{len(actions)}']")
    page.press(Keys.LEFT)
    for _ in range(2):
        page.one(f"[data-step='{len(actions) - 1}']")
        assert page.one("[name=view]").get_property("value") == "1"
        assert "earlier events" in page.text(".earlier")
        page.driver.refresh()
    page.one(".chances[data-done]")
    assert len(page.all(".plot polyline")) == 1


# The server's namespace and the browser's, joined to each other and to nothing else.
_TWO_MACHINES = """
set -e
ip link set lo up
unshare --net sleep 600 & other=$!
"$0" -m touchline play card_battler --host 0.0.0.0 --port 8765 --no-browser > "$1/said" & server=$!
trap 'kill $other $server' EXIT
until [ -s "$1/said" ]; do kill -0 $server; sleep 0.1; done
ip link add near type veth peer name far netns $other
ip address add 10.77.0.1/24 dev near && ip link set near up
nsenter --target $other --net sh -ec '
  ip link set lo up; ip address add 10.77.0.2/24 dev far; ip link set far up
  exec "$0" -m tests.app.play.browser.test_rooms "$1"' "$0" "$1"
"""


def play_from_the_other_machine(downloads):
    page = start_browser(downloads, "10.77.0.1")
    try:
        page.resize(390, 720)
        page.open_room("http://10.77.0.1:8765/", "card_battler", "you", "heuristic")
        assert not page.driver.execute_script("return isSecureContext")
        assert page.follow_hints(3) == []
        page.play()
        page.click(".review")
        page.one("[data-step='0']")
        assert [error for error in page.errors() if "Cross-Origin-Opener" not in error] == []
    finally:
        page.driver.quit()


def test_a_whole_game_through_host_from_another_network_namespace(browser, tmp_path):
    isolated = ["unshare", "--map-root-user", "--net"]
    cable = ["ip", "link", "add", "near", "type", "veth"]
    if (
        not all(map(shutil.which, ("unshare", "nsenter", "ip")))
        or subprocess.run([*isolated, *cable]).returncode
    ):
        pytest.skip("this machine cannot join two network namespaces")
    command = [*isolated, "sh", "-c", _TWO_MACHINES, sys.executable, str(tmp_path)]
    subprocess.run(
        command, check=True, timeout=PATIENCE, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )


if __name__ == "__main__":
    play_from_the_other_machine(sys.argv[1])
