"""The docs' code runs, their links lead somewhere, and their generated parts are current."""

import re
from pathlib import Path

import pytest

from docs import refresh

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RULES = {"card_battler": "C27", "champion": "H17", "booked": "B16", "fito_football": "F25"}
# Their code needs other libraries, or a copy of the source, so it has tests of its own.
RUN_ELSEWHERE = ("frameworks.md", "new_game.md")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if python_blocks(page) and page.name not in RUN_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in python_blocks(page):
        exec(compile(block, page.name, "exec"), names)


@every_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", refresh.PAGES)
def test_generated_parts_are_current(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert len(refresh.PART.findall(text)) >= 4
    assert text == refresh.refreshed(page), "run `make docs`"


@pytest.mark.parametrize("name", RULES)
def test_every_numbered_rule_is_on_its_page_and_has_a_test(name):
    letter, last = RULES[name][0], int(RULES[name][1:])
    page = (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    tests = "".join(path.read_text() for path in (ROOT / "tests" / name).glob("test_*.py"))
    for number in range(1, last + 1):
        assert re.search(rf"\b{letter}{number}\b", page)
        assert re.search(rf"def test_(\w+_)?{letter.lower()}{number}_", tests), number
