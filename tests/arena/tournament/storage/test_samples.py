"""Folders of a released Touchline. They stay as they are, and every later release must use them."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.arena.tournament.folders import games_of, has_the_games_of
from tests.samples import SAMPLES
from touchline.agents.policy.pretrained import pretrained_path
from touchline.arena import run_tournament, tournament_replay
from touchline.arena.replay import catalog_game
from touchline.arena.tournament.storage import folder as files
from touchline.envs.catalog import find_game
from touchline.envs.core.migrations.names import as_v0

BASELINES = SAMPLES / "baseline_tournaments"
every_folder = pytest.mark.parametrize(
    "sample",
    sorted(path.parent for path in BASELINES.glob(f"*/{files.PLAN}")),
    ids=lambda p: p.name,
)


def test_a_tournament_of_format_1_resumes(tmp_path):
    sample = SAMPLES / "tournament_format_1"
    written = shutil.ignore_patterns(files.GAMES, files.STANDINGS)
    folder = shutil.copytree(sample, tmp_path / "cup", ignore=written)
    stored = json.loads((sample / files.STANDINGS).read_text())
    agents = {"random": "random", "raising": "tests.arena.contestants:faulty,fault=raise,one_in=90"}
    standings = run_tournament("card_battler", agents, folder, games=6, resume=True)
    assert stored.keys() <= standings.keys()
    for old, new in zip(stored["agents"], standings["agents"], strict=True):
        assert as_v0(old["name"]) == new["name"]
        assert all(old[key] == new[key] for key in ("rating", "score", "games"))
    assert has_the_games_of(sample, folder)


@every_folder
def test_every_stored_game_of_the_baselines_can_be_had_as_a_replay(sample):
    for game in games_of(sample).itertuples():
        replay = tournament_replay(sample, game.game)
        assert (replay.result.ending, len(replay.actions)) == (game.ending, game.decisions)


@every_folder
def test_another_release_finishes_a_tournament_with_the_same_deals(sample, tmp_path):
    folder = shutil.copytree(sample, tmp_path / "cup", ignore=shutil.ignore_patterns(files.GAMES))
    with closing(sqlite3.connect(folder / files.RESULTS)) as database, database:
        database.execute("DELETE FROM lots")
    plan = json.loads((folder / files.PLAN).read_text())
    (folder / files.PLAN).write_text(json.dumps({**plan, "release": "0.0.1"}))
    game = catalog_game(plan["game"], plan["version"], plan["options"])
    agents = [entry["agent"] for entry in plan["agents"]]
    run_tournament(game, agents, folder, games=plan["games"], resume=True)
    assert has_the_games_of(sample, folder)


def test_the_pretrained_policies_are_those_released():
    released = json.loads((BASELINES / "pretrained_sha256.json").read_text())
    shipped = {
        name: pretrained_path(find_game(name).with_options()).read_bytes() for name in released
    }
    assert {name: hashlib.sha256(file).hexdigest() for name, file in shipped.items()} == released
