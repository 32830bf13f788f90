import pytest

from touchline.envs.core.errors import OptionError
from touchline.envs.core.files import Format, locked, replacing, split_format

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


def test_a_lock_keeps_others_out_and_clears_only_the_drafts_of_its_outputs(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a", ".a.7.part", ".other.7.part", "sub/.1.npz.7.part"):
        (tmp_path / name).touch()
    arguments = tmp_path / "lock", "another run is busy", ["a", "sub/*.npz"]
    with locked(*arguments), pytest.raises(OptionError, match="is busy in"), locked(*arguments):
        pass
    with locked(*arguments):
        assert {path.name for path in tmp_path.rglob("*")} == {"a", ".other.7.part", "sub", "lock"}
