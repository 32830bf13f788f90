"""The steps of docs/new_game.md, followed in a copy of the source."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("envs", "agents", "arena", "benchmarks")


def apply_diff(text):
    """Each paragraph replaces the one place that has its unmarked and `-` lines."""
    header, body = text.split("\n", 1)
    path = Path(header.removeprefix("--- "))
    source = path.read_text(encoding="utf-8")
    for paragraph in body.split("\n\n"):
        old, new = (
            "".join(f"{line[1:]}\n" for line in paragraph.splitlines() if line[0] != other)
            for other in "+-"
        )
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")


def follow_the_guide():
    """Make the page's edits in the current folder; returns its commands and its examples."""
    page = (ROOT / "docs" / "new_game.md").read_text(encoding="utf-8")
    commands, examples = [], []
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if language == "diff":
            apply_diff(text)
        elif text.startswith("touchline "):
            commands += [shlex.split(line)[1:] for line in text.splitlines()]
        elif language == "sh":
            subprocess.run(["sh", "-ec", text], check=True)
        elif file := re.match(r"# (\S+\.py)\n", text):
            Path(file[1]).write_text(text[file.end() :], encoding="utf-8")
        else:
            examples.append(text)
    return commands, examples


def try_the_game(commands, examples):
    """Runs in a process that imports the copy."""
    from tests import tables
    from touchline.cli.main import main
    from touchline.testing import episodes

    for example in examples:
        exec(example, {})
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert [main([*command, "--json"]) for command in commands] == [0, 0, 0]
    listing, match, with_heuristic = (
        json.loads(report) for report in re.split(r"(?m)^(?=\{)", printed.getvalue())[1:]
    )
    assert "last_card" in [game["name"] for game in listing["games"]]
    assert match["endings"] == {"hands empty": 100}
    assert with_heuristic["agents"][0]["low"] > 0.5
    assert tables.Table("last_card", 0) in tables.MAIN_TABLES
    episodes.test_a_game_fits_in_two_kilobytes_and_documents_itself("last_card")


def test_the_guide_adds_a_game(tmp_path, monkeypatch):
    caches = shutil.ignore_patterns("__pycache__")
    for folder in ("app", "tests", *PACKAGES):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=caches)
    monkeypatch.chdir(tmp_path)
    steps = follow_the_guide()
    package = Path("app").rename("touchline")  # as an install lays the folders out
    for folder in PACKAGES:
        Path(folder).rename(package / folder)
    script = f"from tests.test_new_game import try_the_game; try_the_game(*{steps!r})"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
