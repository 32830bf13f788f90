"""Replays and tournaments of format 1 keep the C library's arithmetic, and later ones are portable.

The samples are one tournament in both formats. Its game 0 ends in another state in each.
"""

import json
import pickle
import platform
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.arena.tournament.folders import has_the_games_of
from tests.samples import SAMPLES
from touchline.arena import Replay, run_tournament, tournament_replay
from touchline.arena.replay import ReplayError
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage import replays
from touchline.envs import fito_football_v0
from touchline.envs.core.errors import OptionError

GAME = fito_football_v0.GAME.with_options(actions="continuous")
needs_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="glibc wrote the sample")
both_formats = pytest.mark.parametrize("number", [pytest.param(1, marks=needs_glibc), 2])


def replay_file(number):
    return SAMPLES / f"fito_football_replay_format_{number}.json"


def sample_folder(number):
    return SAMPLES / f"fito_football_tournament_format_{number}"


def copied(number, tmp_path):
    written = shutil.ignore_patterns(files.GAMES, files.STANDINGS)
    return shutil.copytree(sample_folder(number), tmp_path / "cup", ignore=written)


def run(folder, game=GAME):
    return run_tournament(game, ["heuristic"] * 3, folder, games=8, seed=1, resume=True)


@pytest.mark.parametrize("number", [pytest.param(1, marks=needs_glibc), 2, 3])
def test_a_replay_verifies_and_is_written_with_its_arithmetic_and_versioned_names(number):
    replay, stored = Replay.read(replay_file(number)), json.loads(replay_file(number).read_text())
    replay.verify()
    changes = {"format": 1 if number == 1 else 3, "names": ["heuristic_v0", "heuristic_v0 #2"]}
    assert json.loads(replay.to_json()) == stored | changes
    assert Replay.of(replay.load_game(), replay.seed, replay.actions, replay.names) == replay


@both_formats
def test_a_replay_does_not_verify_under_the_other_format(number):
    document = json.loads(replay_file(number).read_text()) | {"format": 3 - number}
    with pytest.raises(ReplayError) as refusal:
        Replay.from_json(json.dumps(document)).verify()
    assert ("C math library" in str(refusal.value)) == (document["format"] == 1)


@both_formats
@pytest.mark.parametrize("unplayed", [0, 1])
def test_a_resumed_tournament_stays_whole(number, unplayed, tmp_path):
    sample, folder = sample_folder(number), copied(number, tmp_path)
    with closing(sqlite3.connect(folder / files.RESULTS)) as database, database:
        database.execute("DELETE FROM lots WHERE at_table = ?", [unplayed])
    stored = json.loads((sample / files.STANDINGS).read_text())
    for old, new in zip(stored["agents"], run(folder)["agents"], strict=True):
        assert new == pytest.approx(
            old | {"name": old["name"].replace("heuristic", "heuristic_v0")}
        )
    assert (folder / files.PLAN).read_text() == (sample / files.PLAN).read_text()
    assert has_the_games_of(sample, folder)
    replay, stored = tournament_replay(folder, 0), Replay.read(replay_file(number))
    assert replay.model_copy(update={"names": stored.names}) == stored
    for game in range(24):
        Replay.from_json(tournament_replay(folder, game).to_json()).verify()


def test_a_new_tournament_is_portable_even_with_the_game_of_an_old_replay(tmp_path):
    run(tmp_path, Replay.read(replay_file(1)).load_game())
    assert tournament_replay(tmp_path, 0) == tournament_replay(sample_folder(3), 0)
    assert tournament_replay(tmp_path, 0).format == 3


def test_a_tournament_of_format_3_resumes_whole(tmp_path):
    run(folder := copied(3, tmp_path))
    assert (folder / files.GAMES).read_text() == (sample_folder(3) / files.GAMES).read_text()


def test_results_are_tied_to_the_format_of_their_plan(tmp_path):
    plan = copied(1, tmp_path) / files.PLAN
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"format": 2}))
    with pytest.raises(OptionError, match="does not belong"):
        tournament_replay(plan.parent, 0)


def test_games_of_another_c_library_cost_a_tournament_only_their_sample_replays(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(replays, "_all_actions", lambda *arguments: [])  # none plays out as stored
    folder = copied(1, tmp_path)
    assert run(folder)["games"] == 24
    assert (folder / files.REPORT).exists()
    with pytest.raises(ReplayError, match="C math library"):
        tournament_replay(folder, 0)


@pytest.mark.parametrize("c_math", [True, False])
def test_a_game_takes_its_arithmetic_to_a_worker(c_math):
    game = pickle.loads(pickle.dumps(GAME.with_c_math(True).with_c_math(c_math)))
    assert game.rules is (GAME.rules.with_c_math if c_math else GAME.rules)
