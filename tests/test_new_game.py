"""The example package, installed and used as docs/guides/new_game.md says."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.test_docs import ROOT, code_blocks, commands
from touchline import authoring

EXAMPLE, GUIDE = ROOT / "examples" / "last_card", ROOT / "docs" / "guides" / "new_game.md"
# One process runs them all, so that torch is imported and the rules are lowered once.
USE_IT = """
import asyncio
from touchline.cli import main, play

async def stop_at_once(): pass
play._until_interrupted = stop_at_once
smaller = {{"play": "--port 0 --no-browser", "bench": "--rounds 1 --seconds 0.001"}}
for words in {commands!r}:
    assert main.main([*words, *smaller.get(words[0], "").split()]) == 0, words
for example in {examples!r}:
    exec(example, {{}})
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs Python in an empty folder, with the example installed."""
    source, site, work = (tmp_path_factory.mktemp(name) for name in ("source", "site", "work"))
    shutil.copytree(EXAMPLE, source, dirs_exist_ok=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", site, source], check=True)
    shutil.rmtree(source / "last_card")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python.source, python.work = source, work
    return python


def test_its_own_tests_and_the_contract_suite_pass(run):
    summary = run("-m", "pytest", "-q", run.source).splitlines()[-1]
    assert int(re.search(r"(\d+) passed", summary)[1]) > 150


def test_the_guides_commands_and_code_run(run):
    printed = run("-c", USE_IT.format(commands=commands(GUIDE), examples=code_blocks(GUIDE)))
    assert "Last Card: you are player_0." in printed
    made = {path.relative_to(run.work) for path in run.work.rglob("*")}
    assert {Path("out/last_card/report.html"), Path("runs/last_card/policy.npz")} <= made


def test_it_imports_only_what_is_public_and_all_of_that_is_documented():
    modules = {
        node.module
        for path in (EXAMPLE / "last_card").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("touchline")
    }
    assert modules == {"touchline.authoring"}
    page = (ROOT / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
    assert [name for name in authoring.__all__ if not re.search(rf"[.`]{name}\b", page)] == []
