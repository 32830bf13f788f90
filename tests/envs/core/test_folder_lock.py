import errno
import subprocess
import sys
from unittest.mock import Mock

import pytest

from touchline.envs.core.errors import OptionError
from touchline.envs.core.support import folder_lock
from touchline.envs.core.support.folder_lock import locked

KILLED_ON_ANOTHER_MACHINE = """
import errno, fcntl, os, pathlib, socket, sys
def no_flock(*_):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock, socket.gethostname = no_flock, lambda: "another-node"
from touchline.envs.core.support import folder_lock
folder_lock.LEASE_SECONDS = 1.0
with folder_lock.locked(pathlib.Path(sys.argv[1]), "busy", []):
    os._exit(0)
"""


@pytest.fixture
def without_flock(monkeypatch):
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOSYS, "no flock")))


def test_a_lock_keeps_others_out_and_clears_only_the_drafts_of_its_outputs(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a", ".a.7.part", ".other.7.part", "sub/.1.npz.7.part"):
        (tmp_path / name).touch()
    arguments = tmp_path / "lock", "another run is busy", ["a", "sub/*.npz"]
    with locked(*arguments), pytest.raises(OptionError, match="is busy in"), locked(*arguments):
        pass
    with locked(*arguments):
        assert {path.name for path in tmp_path.rglob("*")} == {"a", ".other.7.part", "sub", "lock"}


def test_without_flock_a_live_run_keeps_others_out(tmp_path, without_flock, monkeypatch):
    monkeypatch.setattr(folder_lock, "LEASE_SECONDS", 6.0)
    arguments = tmp_path / "lock", "another run is busy", []
    with locked(*arguments) as still_ours:
        with pytest.raises(OptionError, match="is busy in"), locked(*arguments):
            pass
        still_ours()
    assert [path.name for path in tmp_path.iterdir()] == ["lock"]


def test_without_flock_a_killed_run_keeps_nobody_out(tmp_path, without_flock, monkeypatch):
    monkeypatch.setattr(folder_lock, "LEASE_SECONDS", 1.0)
    subprocess.run([sys.executable, "-c", KILLED_ON_ANOTHER_MACHINE, tmp_path / "lock"], check=True)
    assert "another-node" in (tmp_path / "lock.lease").read_text()
    with locked(tmp_path / "lock", "busy", []):
        assert "another-node" not in (tmp_path / "lock.lease").read_text()


def test_a_run_that_was_taken_over_learns_of_it(tmp_path, without_flock):
    with locked(tmp_path / "lock", "busy", []) as first:
        (tmp_path / "lock.lease").unlink()
        with locked(tmp_path / "lock", "busy", []) as second:
            second()
            with pytest.raises(OSError, match="another run took over"):
                first()
