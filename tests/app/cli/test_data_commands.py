from pathlib import Path

import pytest

from touchline.arena import Dataset, read_analysis
from touchline.cli.main import main


def test_record_writes_the_games_of_a_match(touchline, toy_versions):
    match = "high_card_v1 heuristic random random --games 5 --seed 2"
    printed = touchline(f"record {match} --state --out data/games.parquet")
    dataset, played = Dataset("data/games.parquet"), touchline(f"match {match} --json")
    assert printed == "Wrote 30 decisions of 5 games to data/games.parquet.\n"
    assert (dataset.game.versioned_name(), dataset.game.seats) == ("high_card_v1", 3)
    rows = dataset.read("step", "outcome", "state")
    assert rows["outcome"][rows["step"] == 0].mean() == played["seats"][0]["score"]


def test_analyze_takes_every_compare_into_one_variant(touchline):
    line = "analyze booked random random --games 4 --out box --option max_steps=9"
    line += " --compare deck.red=0 --compare deck.yellow=3"
    analysis = touchline(f"{line} --json")
    assert analysis == read_analysis("box")
    assert [change["option"] for change in analysis["compared"]] == ["deck.yellow", "deck.red"]
    assert "Ending: max steps" in touchline(line)
    assert "What moved" in Path("box/analysis.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze booked random random --out a --compare deck.red", "takes KEY=VALUE"),
        ("analyze booked random random --out a --compare deck.red=1 --compare deck.red=2", "twice"),
        ("record booked random random --out .", "it is a folder"),
        ("record booked random random --out a --games 0", "games must be a whole number"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(line, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(line.split()) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
