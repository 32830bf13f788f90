from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from touchline.envs.core.errors import OptionError
from touchline.envs.core.support import files
from touchline.envs.core.support.files import Format, replacing, split_format

THIRD = Format([lambda steps: [*steps, "1 to 2"], lambda steps: [*steps, "2 to 3"]])


@pytest.mark.parametrize(
    ("version", "steps"), [(1, ["1 to 2", "2 to 3"]), ("2", ["2 to 3"]), (3.0, [])]
)
def test_a_file_takes_the_migrations_after_its_format_in_order(version, steps):
    assert THIRD.migrated([], version, "the file") == steps


@pytest.mark.parametrize("version", [0, 4, -1, 1.5, True, None, "one", [1]])
def test_an_unknown_format_is_refused(version):
    with pytest.raises(OptionError, match=r"the file has format .*; this release reads 1 to 3"):
        THIRD.migrated([], version, "the file")


def test_a_document_with_two_formats_is_refused():
    assert split_format({"Format": 2, "a": 0}, default=1) == ({"a": 0}, 2)
    with pytest.raises(OptionError, match=r"has format \[1, 2\]"):
        THIRD.migrated(*split_format({"format": 1, "FORMAT": 2}, default=1), "the file")


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "old").write_text("kept")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "old") as file:  # noqa: PT012
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
    with pytest.raises(OptionError, match="it is a folder"), replacing(tmp_path):
        pass


@pytest.mark.parametrize("refusals", [2, 99])
def test_windows_waits_for_a_file_that_is_open_elsewhere(tmp_path, monkeypatch, refusals):
    target, waits, replace = tmp_path / "games.csv", [], Path.replace
    target.write_text("old")

    def replace_once_closed(draft, target):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setattr(Path, "replace", replace_once_closed)
    refused = pytest.raises(OSError, match=r"games\.csv.*open in another program")
    with refused if refusals == 99 else nullcontext(), replacing(target) as file:
        file.write(b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old" if refusals == 99 else "new"]
