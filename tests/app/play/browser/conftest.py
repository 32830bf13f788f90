"""One server and one browser for each file."""

import pytest

from tests.app.play.browser.page import LAPTOP, start_browser
from tests.app.play.client import served_in_a_thread
from touchline.envs.catalog import find_game
from touchline.play.game_loop import hints

SEVEN = {"goalkeepers": [8], "defenders": [9, 7], "midfielders": [9, 7], "forwards": [9, 7]}
SMALL_DECK = {
    "nations": [{"name": name, **SEVEN} for name in ("Italy", "Japan", "<i>Peru")],
    **dict.fromkeys(("yellow", "red", "player_transfer", "play_on", "overturned"), 2),
}


@pytest.fixture(scope="module")
def url():
    games = [find_game(name).with_options() for name in ("card_battler", "champion")]
    games += [find_game("booked").with_options(deck=SMALL_DECK)]
    games += [find_game("fito_football").with_options(first_player=0)]
    with served_in_a_thread(games) as address:
        yield address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    page = start_browser(tmp_path_factory.mktemp("downloads"))
    yield page
    page.driver.quit()


@pytest.fixture
def page(browser, monkeypatch):
    monkeypatch.setattr(hints, "DEALS", 40)
    yield browser
    browser.resize(*LAPTOP)
    assert browser.errors() == []
