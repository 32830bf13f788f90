"""A run's figures as a table, with a row for a round."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from touchline.agents.training.plan import Progress

_SPACING = 1.001
"""A row has at least this many times the steps of the last, so that a long run's table is small."""
_SCORES = {"score": "score", "score_low": "low", "score_high": "high"}


class Metrics:
    def __init__(self) -> None:
        self.rows: dict[int, dict[str, float]] = {}

    @classmethod
    def read(cls, path: Path, steps: int) -> Self:
        """The rows up to `steps`, without the scores, which the checkpoint holds."""
        metrics = cls()
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if (at := int(row.pop("steps"))) <= steps:
                    own = {name for name in row if name.partition("/")[0] not in _SCORES}
                    metrics.rows[at] = {k: float(v) for k, v in row.items() if v and k in own}
        return metrics

    def add(self, progress: Progress, figures: Mapping[str, float], always: bool) -> None:
        if always or progress.steps >= _SPACING * next(reversed(self.rows), 0):
            spent = {"seconds": progress.seconds, "cpu_seconds": progress.cpu_seconds}
            self.rows[progress.steps] = spent | dict(figures)

    def text(self, progress: Progress) -> str:
        rows = dict(self.rows)
        for evaluation in progress.evaluations:
            scores = {
                f"{column}/{score.opponent}": getattr(score, part)
                for score in evaluation.scores
                for column, part in _SCORES.items()
            }
            known = rows.get(evaluation.steps, {"seconds": evaluation.seconds})
            rows[evaluation.steps] = known | scores
        names = {name for row in rows.values() for name in row}
        columns = dict.fromkeys(["steps", "seconds", "cpu_seconds", *sorted(names)])
        table = csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n")
        table.writeheader()
        for steps, row in sorted(rows.items()):
            table.writerow({"steps": steps} | {name: f"{one:.8g}" for name, one in row.items()})
        return text.getvalue()
