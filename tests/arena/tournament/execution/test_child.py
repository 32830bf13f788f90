"""The branches for Windows and macOS run against mocks."""

import os
import signal
import subprocess
from types import SimpleNamespace
from unittest.mock import Mock, call

import psutil
import pytest

from tests.arena.contestants import is_running, start_helpers
from touchline.arena.tournament import blas
from touchline.arena.tournament.execution import template
from touchline.arena.tournament.execution.child import Child
from touchline.envs.core.support import processes, supervisor
from touchline.envs.core.support.processes import DiedError, ErrorOutput, LateError, Supervised


@pytest.fixture(scope="module")
def forks():
    if not template.CAN_FORK:
        pytest.skip("only Linux forks its children")
    yield (made := template.Template(int))
    made.kill()


@pytest.fixture(params=["started", "forked"])
def process(request):
    if request.param == "started":
        return Child()
    return Child(request.getfixturevalue("forks").fork(ErrorOutput()))


@pytest.mark.parametrize(
    ("end", "status"), [((os._exit, 137), 137), ((signal.raise_signal, signal.SIGUSR1), -10)]
)
def test_a_child_that_dies_reports_how_and_leaves_no_process(process, end, status):
    assert process.call(os.getenv, "VECLIB_MAXIMUM_THREADS") == "1"
    helpers = [psutil.Process(pid) for pid in process.call(start_helpers)]
    assert all(map(is_running, helpers))
    with pytest.raises(DiedError) as died:
        process.call(*end)
    assert (died.value.status, died.value.from_outside) == (status, False)
    assert not any(map(is_running, helpers))


def test_a_child_that_has_stopped_reading_runs_out_of_time(forks):
    process = Child(forks.fork(ErrorOutput()))
    helpers = [psutil.Process(pid) for pid in [process.pid, *process.call(start_helpers)]]
    os.kill(process.pid, signal.SIGSTOP)
    with pytest.raises(LateError):
        process.call(len, bytes(10**6), seconds=0.1)
    assert not any(map(is_running, helpers))


def test_error_output_keeps_its_start_and_its_end():
    errors = ErrorOutput()
    errors.add(b"first" + bytes(10**6))
    errors.add(b"last")
    kept = errors.take()
    assert (kept[:5], kept[-4:], errors.take()) == (b"first", b"last", b"")
    assert len(kept) < 70_000
    assert b"[934,473 bytes are left out]" in kept


@pytest.fixture
def windows(monkeypatch):
    system = SimpleNamespace(platform="win32", executable="python", path=[])
    for module in (processes, supervisor):
        monkeypatch.setattr(module, "sys", system)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "Popen", Mock(return_value=Mock(pid=5, returncode=None)))
    subprocess.Popen().wait.return_value = 1
    monkeypatch.setattr(supervisor, "kill_descendants", Mock())
    monkeypatch.delattr(os, "killpg")


def test_windows_starts_a_process_group_and_kills_the_whole_tree(windows):
    Supervised(["bot"]).kill()
    assert subprocess.Popen.call_args.kwargs["creationflags"] == 0x200
    assert "start_new_session" not in subprocess.Popen.call_args.kwargs
    supervisor.kill_descendants.assert_called_once_with(subprocess.Popen().pid)
    subprocess.Popen().kill.assert_called_once()


def test_windows_tells_a_kill_from_a_crash(windows):
    assert all(DiedError(status).from_outside for status in (1, 15, 2**32 - 1, 0xC000013A))
    assert not any(DiedError(status).from_outside for status in (0, 3, 0xC0000005, 0xC0000409))


def test_on_windows_the_supervisor_follows_its_owner_and_passes_the_status_on(windows, monkeypatch):
    def thread(target, args, daemon):
        return SimpleNamespace(start=lambda: target(*args))

    monkeypatch.setattr(supervisor, "threading", SimpleNamespace(Thread=thread))
    monkeypatch.setattr(supervisor, "leave", Mock())
    monkeypatch.setattr(psutil, "Process", Mock())
    subprocess.Popen().wait.return_value = 2**32 - 1
    supervisor.supervise(77, ["python"])
    assert psutil.Process.mock_calls == [call(77), call().wait()]
    supervisor.kill_descendants.assert_called_once_with(os.getpid())
    supervisor.leave.assert_called_once_with(-1)


def test_macos_limits_accelerate_where_it_has_the_switch(monkeypatch):
    new, old = Mock(**{"BLASGetThreading.return_value": 0}), object()
    monkeypatch.setattr(blas, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(blas, "ctypes", SimpleNamespace(CDLL=Mock(side_effect=[old, new])))
    with blas.one_blas_thread(), blas.one_blas_thread():
        assert new.BLASSetThreading.mock_calls == [call(1)]
    assert new.BLASSetThreading.mock_calls == [call(1), call(0)]
