"""An output replaces only a file of its own kind."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from touchline.agents.training import folder as run_folder
from touchline.arena.tournament.storage import folder as tournament_folder
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.outputs import Output

NOTE = Output.marked("note", (b"NOTE",), "ours")
OWN = b"NOTE, ours"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("earlier", [OWN + b", and older", b""])
def test_its_own_kind_and_an_empty_file_are_replaced(out, earlier):
    out.write_bytes(earlier)
    NOTE.write(out, OWN, False)
    assert out.read_bytes() == OWN


@pytest.mark.parametrize("earlier", [b"NOTE, theirs", b"a text about ours"])
def test_another_kind_is_refused_before_the_work_unless_it_is_to_be_overwritten(out, earlier):
    out.write_bytes(earlier)
    with pytest.raises(OptionError, match="is not a Touchline note"), NOTE.writing(out, False):
        pytest.fail("the work began")
    with pytest.raises(OptionError, match="overwrite must be"):
        NOTE.write(out, OWN, "no")
    assert out.read_bytes() == earlier
    NOTE.write(out, OWN, True)
    assert out.read_bytes() == OWN


def test_a_file_that_appears_during_the_work_is_kept(out):
    with pytest.raises(OptionError, match="is not a Touchline note"), NOTE.writing(out, False):
        out.write_bytes(b"theirs")
    assert [path.read_bytes() for path in out.parent.iterdir()] == [b"theirs"]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_kept_under_any_name(out, link):
    out.write_bytes(OWN)
    link(alias := out.with_name("alias"), out)
    with pytest.raises(OptionError, match="an input of this run"):
        NOTE.check(out, True, [alias])


def test_a_pipe_is_neither_read_nor_replaced(out):
    os.mkfifo(out)
    with pytest.raises(OptionError, match="not a regular file"):
        NOTE.check(out, True)


@pytest.mark.parametrize(
    ("known_by", "names"),
    [
        (tournament_folder.PLAN, [*tournament_folder.OUTPUTS, "replays/game-7.json"]),
        (run_folder.CHECKPOINT, [*run_folder._OUTPUTS, "snapshots/7.npz"]),
    ],
)
def test_a_folders_own_names_are_kept_even_before_it_has_written_them(out, known_by, names):
    out.mkdir()
    for name in names:
        NOTE.check(out / name, False)
    (out / known_by).touch()
    (alias := out.with_name("alias")).symlink_to(out)
    for name in names:
        with pytest.raises(OptionError, match="it is part of the"):
            NOTE.check(alias / name, True)
        NOTE.check(out / "mine" / name, False)
    NOTE.check(out / "game.json", False)


WRITES_AND_WAITS = """
import sys
from touchline.envs.core.support.files import replacing
with replacing(sys.argv[1]):
    print(flush=True)
    input()
"""


def test_a_draft_is_removed_only_once_its_process_is_dead_and_only_on_its_machine(out, monkeypatch):
    def drafts_after_a_run():
        with NOTE.writing(out, False):
            pass
        return len(list(out.parent.glob(".*.part")))

    command, pipe = [sys.executable, "-c", WRITES_AND_WAITS, out], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as writer:
        writer.stdout.readline()
        assert drafts_after_a_run() == 1
        writer.kill()
        writer.wait()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("platform.node", lambda: "another machine")
        assert drafts_after_a_run() == 1
    assert drafts_after_a_run() == 0
