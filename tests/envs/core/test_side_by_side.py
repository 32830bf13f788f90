"""Compiling in several processes, and the command that compiles everything."""

import errno
import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from touchline.cli import compiling
from touchline.cli.main import main
from touchline.envs.core.compiled import cache_files
from touchline.envs.core.compiled.cache import compile_entry
from touchline.envs.core.compiled.side_by_side import Job, compile_side_by_side

pytestmark = pytest.mark.slow

# It prints what the first process still had to compile by itself.
COMMAND = """
import sys
from tests.toy import high_card
from touchline.cli import compiling, main
from touchline import register

compiling.usable_cores = lambda: 2
compiling.status_line = lambda text, real=compiling.status_line: print("own:", text) or real(text)
register(high_card.GAME)
sys.exit(main.main(sys.argv[1:]))
"""


def touchline(words, cache):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", COMMAND, *words.split()]
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True)


def test_nothing_is_left_to_compile_after_the_command(tmp_path):
    built = touchline("compile high_card", tmp_path)
    assert built.stdout.startswith("Compiled high_card_v0.")
    for words in ("match high_card search random --games 2", "bench high_card --quick --rounds 1"):
        played = touchline(words, tmp_path)
        assert "Compiling" not in played.stdout + played.stderr
    assert touchline("compile high_card", tmp_path).stdout.startswith("Already compiled")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a match compiles as it goes")
def test_a_first_match_is_built_by_other_processes_and_says_so_once(tmp_path):
    played = touchline("match high_card search random --games 2", tmp_path)
    (notice,) = played.stderr.splitlines()
    assert notice.startswith("Compiling high_card matches, high_card search, once.")
    assert "own:" not in played.stdout


def test_a_job_that_fails_or_dies_does_not_stop_the_others(tmp_path, capfd):
    uses = [partial(int, "x"), partial(os._exit, 9), (tmp_path / "done").touch]
    reports = list(compile_side_by_side([Job("job", use) for use in uses], workers=2))
    assert max(len(running) for _, running in reports) == 2
    assert (tmp_path / "done").exists()
    assert "Traceback" not in capfd.readouterr().err


def test_no_process_outlives_an_interruption():
    before = multiprocessing.active_children()
    reports = compile_side_by_side([Job("job", partial(time.sleep, 60))], workers=1)
    next(reports)
    assert multiprocessing.active_children() != before
    reports.close()
    assert multiprocessing.active_children() == before


STARTS_WORKERS = """
import functools, time
from touchline.envs.core.compiled.side_by_side import Job, compile_side_by_side
for _ in compile_side_by_side([Job("job", functools.partial(time.sleep, 600))] * 2, workers=2):
    print(flush=True)
"""


def test_the_workers_of_a_killed_parent_end_and_tidy_up(tmp_path):
    command, variables = [sys.executable, "-c", STARTS_WORKERS], {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        assert len(workers) >= 2
        parent.kill()
        try:
            parent.communicate(timeout=60)  # the pipe is open for as long as a worker lives
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
    assert list(tmp_path.iterdir()) == []


def one():
    return 1


def compile_one():
    compile_entry(one, "test", {})()


def test_code_that_cannot_be_stored_fails_the_command(capsys, monkeypatch, tmp_path):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache_files, "folders", lambda: [tmp_path])
    monkeypatch.setattr(compiling, "all_jobs", lambda game: [Job("job", compile_one)])
    monkeypatch.setattr(compiling, "_compile", lambda *_: None)  # as workers that stored nothing
    with monkeypatch.context() as disk:
        disk.setattr(Path, "write_bytes", full)
        assert main(["compile", "booked"]) == 2
    printed = capsys.readouterr()
    assert f"{str(tmp_path)!r} (No space left on device)" in printed.err
    assert "Compiled" not in printed.out
    assert main(["compile", "booked"]) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("bookd", "unknown game 'bookd'"),
        ("booked --workers 0", "workers must be a whole number from 1"),
        ("booked", "cannot write the cache"),
    ],
)
def test_bad_input_and_a_cache_that_cannot_be_written_are_refused(
    words, cause, capsys, monkeypatch, tmp_path
):
    (tmp_path / "file").touch()
    monkeypatch.setattr(cache_files, "folders", lambda: [tmp_path / "file" / "cache"])
    assert main(["compile", *words.split()]) == 2
    assert cause in capsys.readouterr().err
