import errno
import sqlite3
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from tests.arena.tournament.test_run import outputs
from touchline.arena import run_tournament, tournament_replay
from touchline.arena.tournament.storage import store


def run(folder, **settings):
    return run_tournament(
        "card_battler", ["random"] * 5, folder, games=2, seed=0, resume=True, **settings
    )


def committed(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        return database.execute("SELECT count(*) FROM lots").fetchone()[0]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(store, "time", clock)
    return clock


def test_chunks_are_committed_by_the_clock_and_at_the_end(tmp_path, clock):
    seen = []

    def progress(done, total):
        seen.append(committed(tmp_path))
        clock.now += store.COMMIT_SECONDS / 4

    run(tmp_path, progress=progress)
    assert seen == [0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8]
    assert committed(tmp_path) == 10


def test_an_interruption_commits_what_has_arrived(tmp_path, clock):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, progress=Mock(side_effect=[0, 0, 0, KeyboardInterrupt]))
    assert committed(tmp_path) == 3


def test_a_run_that_lost_its_folder_commits_nothing_more(tmp_path, clock, monkeypatch):
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOSYS, "no flock")))
    with pytest.raises(OSError, match="another run took over"):
        run(tmp_path, progress=lambda *_: [path.unlink() for path in tmp_path.glob(".*.lease")])
    assert committed(tmp_path) == 0


def test_a_file_system_without_locks_holds_a_tournament(tmp_path, monkeypatch):
    run(tmp_path / "usual")
    for call in ("flock", "lockf"):
        monkeypatch.setattr(f"fcntl.{call}", Mock(side_effect=OSError(errno.ENOSYS, "no locks")))
    monkeypatch.setattr(sqlite3, "connect", connect := Mock(wraps=sqlite3.connect))
    run(folder := tmp_path / "a ?#%20")
    tournament_replay(folder, 0).verify()
    assert outputs(folder) == outputs(tmp_path / "usual")
    modes = [call.args[0].partition("?")[2] for call in connect.call_args_list]
    assert modes == ["nolock=1&mode=rwc", "nolock=1&mode=ro"]
