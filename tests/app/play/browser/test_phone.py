"""On a phone the question, the hand and the stakes are in view, and every control in reach."""

import re

import pytest

from tests.app.play.browser.page import PHONES
from tests.app.play.client import all_games, served_in_a_thread, start_from
from tests.games.champion.test_winning import LIONS
from touchline.arena import run_tournament
from touchline.cli.main import main

on_phones = pytest.mark.parametrize("size", PHONES, ids=str)


@pytest.fixture(scope="module")
def url():
    with served_in_a_thread(all_games()) as address:
        yield address


@on_phones
@pytest.mark.parametrize(("game", "seats"), [("card_battler", 4), ("champion", 6), ("booked", 6)])
def test_each_decision_with_its_hint_at_the_largest_table(page, url, size, game, seats):
    page.resize(*size)
    page.open_room(url, game, "you", *["heuristic"] * (seats - 1))
    page.advise_by("heuristic")
    assert page.follow_hints(25) == []


def test_that_check_finds_the_laptops_layout_wanting(page, url):
    page.resize(360, 600)
    page.open_room(url, "booked", "you", *["heuristic"] * 5)
    page.one("[data-ask]")
    page.driver.execute_script("document.querySelector('[href$=\"phone.css\"]').remove()")
    assert {fault.split()[-1] for fault in page.layout_faults() if " px: " in fault}


@on_phones
def test_a_reaction_shows_the_pitch_that_it_is_about(page, url, size, monkeypatch):
    nations = ["Brazil", "England", "France", "Germany", "Spain"]
    managers = [{"hand": ["Red", "Overturned", "Player Transfer"]}]
    managers += [{"hand": [], "pitch": [f"{one} GK 8", f"{one} FWD 9"]} for one in nations]
    stack = [{"move": "Red", "by": 4, "target": "Spain FWD 9", "victim": 5}]
    start_from(
        monkeypatch,
        {"managers": managers, "turn": 4, "actions_left": 2, "stack": stack, "to_act": 0},
    )
    page.resize(*size)
    page.open_room(url, "booked", "you", *["heuristic"] * 5)
    page.one("[data-mode=window]")
    page.click(".hint")
    page.one(".odds")
    assert page.one(".at-stake .card.lit").get_attribute("aria-label") == "Spain FWD 9"
    assert page.layout_faults() == []


@on_phones
def test_the_substitution_menu_the_formations_and_the_rules(page, url, size):
    page.resize(*size)
    page.open_room(url, "card_battler", "you", "heuristic")
    page.play(limit=1)
    page.click(".own [aria-label^=Substitution]")
    assert (len(page.all(".menu button")), page.layout_faults()) == (6, [])
    page.driver.refresh()
    page.play_card(".own [aria-label='Formation Switch']")
    page.until(lambda: len(page.all(".choices .move")) == 21)
    assert page.all(".choices .move")[7].text.split() == ["D1", "M1", "A3"]
    assert page.layout_faults() == []
    for _ in range(2):
        page.click(".show-rules")
        assert page.one("dialog").get_property("scrollTop") == 0
        page.driver.execute_script("arguments[0].scrollTop = 1e6", page.one("dialog"))
        page.click("dialog button")


@pytest.mark.parametrize("size", [(1280, 800), *PHONES], ids=str)
def test_every_gift_is_in_view_or_the_list_shows_that_it_goes_on(page, url, size, monkeypatch):
    hands = [["red Agent", *LIONS[:2], "green Referee", "blue Goalkeeper"]]
    start_from(monkeypatch, {"hands": hands, "top": "red Cup"})
    page.resize(*size)
    page.open_room(url, "champion", "you", *["pretrained"] * 5)
    page.click(".own [aria-label='red Agent']")
    if size in PHONES:
        assert page.text(".about") == "Lets you give one player card to another player."
        page.click(".menu button")
    page.one(".group")
    choices = page.one(".choices")
    overflows = choices.get_property("scrollHeight") > choices.get_property("clientHeight") + 6
    assert (len(page.all(".group .move")), page.layout_faults()) == (10, [])
    assert page.shows(".choices.has-more") == overflows
    assert size[1] < 720 or not overflows
    bright = [
        one for one in page.all(".own .hand .card") if one.value_of_css_property("filter") == "none"
    ]
    assert sorted(one.get_attribute("aria-label") for one in bright) == LIONS[:2]


@on_phones
def test_the_bench_the_line_up_and_long_names_are_spelled_out(page, url, size):
    page.resize(*size)
    page.open_room(url, "card_battler", "you", "pretrained_v0", name="Wolverhampton Wanderers")
    page.play(limit=1)
    bench = [" ".join(one.text.split()) for one in page.all(".own .tokens .title")]
    assert bench == ["Substitution", "Formation Switch", "VAR Goal Check", "Out of Position"]
    assert re.fullmatch(r"D\d\sM\d\sA\d", page.text(".own .formation"))
    assert [one.text for one in page.all(".team > span")] == [
        "Wolverhampton Wanderers",
        "pretrained_v0",
    ]
    assert page.layout_faults() == []
    page.click(".own [aria-label='Out of Position']")
    assert "Defense cards may attack" in page.text(".menu .about")


@pytest.mark.parametrize("size", [(1280, 800), PHONES[0]], ids=str)
def test_known_cards_are_not_fielded_and_spent_ones_not_covered(page, url, size, monkeypatch):
    known = ["Spain GK 8", "Brazil FWD 9"]
    rival = {"hand": [*known, "Red"], "known": known, "pitch": ["Spain FWD 9", "Spain GK 6"]}
    spent = ["Yellow"] * 3 + ["Red", "Play On"] * 2
    start_from(monkeypatch, {"managers": [{}, rival], "spent": spent, "turn": 0})
    page.resize(*size)
    page.open_room(url, "booked", "you", "heuristic")
    page.one("[data-ask]")
    assert [one.text for one in page.all(".middle .count")] == ["×3", "×2", "×2"]
    assert page.shows(".others .hand-label") == (size in PHONES)
    assert page.layout_faults() == []


@on_phones
def test_the_pitch_is_large_and_can_be_enlarged(page, url, size):
    def disk_width():
        return page.one("[data-piece='6'] .rim").rect["width"]

    page.resize(*size)
    page.open_room(url, "fito_football", "you", "heuristic", turn_seconds=600)
    page.one(".ready")
    assert page.layout_faults() == []
    page.click(".ready")
    page.one(".zoom")
    usual = disk_width()
    assert usual > 10
    page.click(".zoom")
    assert disk_width() == pytest.approx(2 * usual, abs=1)
    page.click(".hint")
    page.one(".odds")
    assert page.layout_faults() == []


# The texts that are off the screen or cut in mid-word, outside the one table that is swiped.
_REPORT_FAULTS = """
const faults = document.documentElement.scrollWidth > innerWidth ? ["sideways"] : [];
for (const part of document.querySelectorAll("section")) {
  if (part.scrollWidth > part.clientWidth) faults.push(part.firstElementChild.textContent);
}
const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  for (const { 0: word, index } of texts.currentNode.data.matchAll(/[A-Za-z]{2,12}/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, index);
    range.setEnd(texts.currentNode, index + word.length);
    if (range.getClientRects().length > 1) faults.push(word);
  }
}
return faults;
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    out = tmp_path_factory.mktemp("reports")
    agents = {f"generation_{number}": "random" for number in range(6)} | {"heuristic": "heuristic"}
    run_tournament("card_battler", agents, out / "cup", games=4)
    words = "analyze champion heuristic heuristic --games 20 --compare rounds_to_win=2 --out"
    assert main([*words.split(), str(out / "design")]) == 0
    return out / "cup" / "report.html", out / "design" / "analysis.html"


@on_phones
def test_the_reports_fit_and_a_swipe_keeps_the_names(page, reports, size):
    page.resize(*size)
    for report in reversed(reports):
        page.driver.get(report.as_uri())
        assert page.all("section")
        assert page.driver.execute_script(_REPORT_FAULTS) == []
    name = page.one(".heat tbody th")
    before = name.rect["x"]
    page.driver.execute_script("arguments[0].scrollLeft = 1e6", page.one(".swipe"))
    assert name.rect["x"] == pytest.approx(before, abs=3)


@pytest.mark.parametrize("size", [(1280, 800), PHONES[0]], ids=str)
def test_the_analysis_keeps_the_headings_of_its_moves_in_view(page, reports, size):
    page.resize(*size)
    page.driver.get(reports[1].as_uri())
    heading, *rows = page.all("section:nth-last-child(2) > .long .row")
    page.driver.execute_script("arguments[0].scrollIntoView()", rows[len(rows) // 2])
    box = page.driver.execute_script("return arguments[0].getBoundingClientRect()", heading)
    assert (round(box["top"]), "Plays a game" in heading.text) == (0, True)
