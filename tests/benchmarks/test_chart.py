"""The benchmark's chart, drawn from the published report."""

import json
from pathlib import Path

from matplotlib.figure import Figure

from touchline.benchmarks import chart

REPORT = Path(__file__).parents[2] / "docs" / "bench.json"


def test_a_single_batch_size_gets_a_labelled_axis_and_only_its_own_lines():
    report = json.loads(REPORT.read_text(encoding="utf-8"))
    report["measurements"] = [row for row in report["measurements"] if row["size"] == 1]
    axes = Figure().subplots()
    chart._scaling(axes, report)
    low, high = axes.get_ylim()
    assert sum(low <= tick <= high for tick in axes.get_yticks()) >= 2
    assert [line.get_label() for line in axes.lines] == [game["name"] for game in report["games"]]
