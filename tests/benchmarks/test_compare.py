"""Comparing two installs. No test here depends on how fast anything is."""

import contextlib

import pytest

from touchline.benchmarks.compare import __main__ as compare


@pytest.fixture
def other(tmp_path):
    """An install whose every import fails."""
    (tmp_path / "touchline").mkdir()
    (tmp_path / "touchline" / "__init__.py").write_text("raise SystemExit(1)")
    return tmp_path


def test_each_work_gets_a_ratio(tmp_path):
    works = ["env", "batch 8", "batch 8 2", "playouts", "heuristic 2", "largest determinize 8"]
    lines = list(compare.compared("card_battler", tmp_path, works, rounds=1))
    assert [line[15:39].strip() for line in lines] == works
    assert all(float(line[39:].partition("×")[0]) > 0 for line in lines)


def test_two_works_are_compared_within_each_install(monkeypatch):
    @contextlib.contextmanager
    def speeds(game, folder, clock):
        yield {"batch 8": 6, "env": 2 if folder else 3}.get

    monkeypatch.setattr(compare, "_speeds", speeds)
    (line,) = compare.compared("booked", "other", ["batch 8 / env"], rounds=2)
    assert line.endswith(" 2.00× (2.00–2.00); the other  3.00× (3.00–3.00)")


def test_the_other_side_runs_the_other_install(other):
    with pytest.raises(SystemExit, match=f"{other} cannot do 'env' in booked"):
        compare.main([str(other), "--games", "booked", "--work", "env"])


def test_a_folder_without_the_package_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        compare.main([str(tmp_path)])
    assert "holds no package touchline" in capsys.readouterr().err
