"""The docs' code runs and their generated parts are current. `make site` checks their links."""

import asyncio
import importlib
import re
import shlex
from pathlib import Path

import griffe
import pytest

from docs import refresh
from touchline.cli import main as cli

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
API = ROOT / "docs" / "reference" / "api.md"
PACKAGES = [
    f"touchline.{name}" for name in ("envs", "agents", "agents.search", "agents.training", "arena")
]
RULES = {"card_battler": "C27", "champion": "H17", "booked": "B17", "fito_football": "F25"}
# Their code needs other libraries, or a copy of the source, so it has tests of its own.
RUN_ELSEWHERE = ("frameworks.md", "new_game.md")


def code_blocks(page, language="python"):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def commands(page):
    """The arguments of each `touchline` command in a shell block."""
    lines = "".join(code_blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("touchline ")]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if code_blocks(page) and page.name not in RUN_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in code_blocks(page):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_commands_have_real_flags(page):
    for words in commands(page):
        numbered = ["1" if re.fullmatch(r"[A-Z]|\$\w+", word) else word for word in words]
        assert cli._parser().parse_args(numbered).command == words[0]


@pytest.mark.parametrize(
    ("page", "promised"),
    [
        ("README.md", ["out/cup/report.html"]),
        ("docs/tutorial.md", ["runs/first/policy.npz", "runs/first/curve.png"]),
        ("docs/reference/api.md", ["model.zip", "game.gif", "games.parquet"]),
    ],
)
def test_commands_run_in_order_at_a_small_size(page, promised, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("touchline.cli.play._until_interrupted", lambda: asyncio.sleep(0))
    smaller = {  # the last of a repeated flag counts
        "play": "--port 0 --no-browser",
        "match": "--games 2",
        "train": "--minutes 0.001 --eval-games 2 --threads 1",
        "exploit": "--minutes 0.001 --eval-games 2 --games 2 --search-games 2 --threads 1",
        "league": "--minutes 0.001 --generations 1 --games 2 --threads 1",
        "tournament": "--games 2",
        "ladder": "--games 2",
        "record": "--games 2",
        "analyze": "--games 8",
        "replay": "--gif-seconds 1",
        "bench": "card_battler --rounds 1 --seconds 0.001",
    }
    for words in commands(ROOT / page):
        assert cli.main([*words, *smaller.get(words[0], "").split()]) == 0
    assert [name for name in promised if not Path(name).exists()] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_the_api_page_imports_every_public_name_from_its_package(package):
    imports = re.findall(rf"^from {package} import ([\w, ]+)", "".join(code_blocks(API)), re.M)
    shown = {name for line in imports for name in re.findall(r"\w+", line)}
    assert set(importlib.import_module(package).__all__) - shown == set()


def test_all_that_the_api_page_lists_has_a_docstring():
    """The site's build passes over a member that is missing or has none."""
    package = griffe.load("touchline")
    listed = re.findall(r"^::: touchline\.(\S+)(?:\n.*\[(.+)\])?", API.read_text("utf-8"), re.M)
    paths = [path for path, _ in listed]
    paths += [f"{path}.{one}" for path, members in listed for one in re.findall(r"\w+", members)]
    assert "envs.Batch.step" in paths
    assert [path for path in paths if not package[path].docstring] == []


@pytest.mark.parametrize("page", refresh.PAGES)
def test_generated_parts_are_current(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert text == refresh.refreshed(page), "run `make docs`"


@pytest.mark.parametrize("name", RULES)
def test_every_numbered_rule_is_on_its_page_and_has_a_test(name):
    letter, last = RULES[name][0], int(RULES[name][1:])
    page = (ROOT / "docs" / "games" / f"{name}.md").read_text(encoding="utf-8")
    tests = "".join(
        path.read_text() for path in (ROOT / "tests" / "games" / name).glob("test_*.py")
    )
    for number in range(1, last + 1):
        assert re.search(rf"\b{letter}{number}\b", page)
        assert re.search(rf"def test_(\w+_)?{letter.lower()}{number}_", tests), number
