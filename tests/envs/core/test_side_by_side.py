"""Compiling in several processes, and the command that compiles everything."""

import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial

import pytest

from touchline.cli.main import main
from touchline.envs.core.compiled import cache_files
from touchline.envs.core.compiled.side_by_side import Job, compile_side_by_side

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
