"""Hints and reviews, as the page shows them."""

import math
import re

import pytest

from tests.app.play.browser.page import PHONES
from tests.app.play.client import start_from
from tests.app.play.rooms.test_replay_viewer import FLICK
from touchline.arena.replay import Replay
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.moves import Freehand
from touchline.play.rooms import review

on_both = pytest.mark.parametrize("size", [(1280, 800), PHONES[0]], ids=str)


@on_both
def test_a_hint_draws_every_flick_that_it_names(page, url, size, monkeypatch):
    start_from(monkeypatch, {"half": 2, "clock": 340, "die": [-45, 6]})
    page.resize(*size)
    page.open_room(url, "fito_football", "you", "random", turn_seconds=600)
    page.click(".hint")
    page.one(".odds")
    named = len(re.findall("Flick disk", page.text(".hint-line")))
    assert named == 3 - page.text(".hint-line").count("Wait,") >= 2
    drawn = [len(page.all(f".marked.{kind} .flick")) for kind in ("advice", "other")]
    assert drawn == [1, named - 1]
    assert page.layout_faults() == []


def open_replay(page, url, replay, path):
    replay.write(path)
    page.driver.get(url)
    page.one("[type=file]").send_keys(str(path))
    page.one(".chances[data-done]")


@pytest.fixture
def flicks(monkeypatch):
    """A short match with continuous actions, whose review has few playouts."""
    for name in ("POINT_DEALS", "FIRST_DEALS", "SECOND_DEALS"):
        monkeypatch.setattr(review, name, 4)
    game = find_game("fito_football").with_options(actions="continuous", half_seconds=20)
    (env := GameEnv(game)).reset(seed=0)
    actions = []
    while not env.over:
        actions.append(Freehand([(len(actions) % 7) / 4 - 0.8, 0.7, -0.5, 0, 0]))
        env.step(actions[-1])
    return Replay.of(game, 0, [one.vector for one in actions], ["Ada", "Bo"])


@on_both
def test_six_costly_flicks_are_readable_and_drawn(page, url, size, flicks, tmp_path, monkeypatch):
    monkeypatch.setattr(review, "is_clear", lambda *_: True)
    page.resize(*size)
    open_replay(page, url, flicks, tmp_path / "game.json")
    if page.shows(".drawer"):
        page.click(".drawer")
    entries = page.all(".mistakes .button")
    assert (len(entries), page.layout_faults()) == (6, [])
    assert page.shows(".mistakes.has-more")
    second = next(one for one in entries if re.match(f"Bo: {FLICK} Better: {FLICK}", one.text))
    second.click()
    page.one(".marked.advice .flick")
    # The picture is Ada's, so Bo's aims are turned round in it.
    shaft = page.one(".marked.other .shaft")
    x1, y1, x2, y2 = (float(shaft.get_attribute(name)) for name in ("x1", "y1", "x2", "y2"))
    aim = float(re.search(r"aim (\S+)°", second.text)[1])
    assert math.degrees(math.atan2(y2 - y1, x1 - x2)) == pytest.approx(aim, abs=0.1)


def test_a_review_that_finds_nothing_says_how_much_it_compared(
    page, url, flicks, tmp_path, monkeypatch
):
    monkeypatch.setattr(review, "is_clear", lambda *_: False)
    open_replay(page, url, flicks, tmp_path / "game.json")
    assert re.match(r"Ada: [1-9]\d* of \d+ moves were played out", page.text(".clear"))
