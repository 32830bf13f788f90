"""Strength against time: a panel for each ladder, and a line for each baseline's budgets."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from touchline.agents.registry import VERSIONED, AgentSpec
from touchline.arena.ladder.results import Ladder
from touchline.arena.ladder.standings import standings
from touchline.envs.catalog import find_game

_STYLES = (
    ("x", "#6b7683"),
    ("s", "#6b7683"),
    ("o", "#c2571a"),
    ("v", "#2563a8"),
    ("^", "#2563a8"),
    ("D", "#2563a8"),
    ("o", "#1f7a4d"),
    ("D", "#1f7a4d"),
)


def draw_ladders(ladders: Sequence[Ladder], file: BinaryIO) -> None:
    """Random play is left out: it lies so far below that it would flatten the rest."""
    from matplotlib.figure import Figure  # the ladders' tables need no extra

    figure, lines = Figure(figsize=(11, 3.6), layout="constrained"), dict[str, Any]()
    panels = figure.subplots(1, len(ladders), sharex=True, squeeze=False)[0]
    for axes, ladder in zip(panels, ladders, strict=True):
        rows = sorted(standings(ladder), key=lambda row: row.milliseconds or 0)
        for name, (marker, colour) in [*zip(VERSIONED, _STYLES, strict=True)][1:]:
            own = [row for row in rows if AgentSpec.parse(row.name).name == name]
            spent, rating, low, high = np.array([(r.milliseconds, *r[1:4]) for r in own]).T
            errors = rating - low, high - rating
            lines[name] = axes.errorbar(spent, rating, errors, marker=marker, color=colour, ms=5)
        title = find_game(ladder.game).title
        axes.set(title=title, xscale="log", xlabel="Milliseconds a decision")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xticks([0.001, 0.1, 10], minor=False)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Elo rating over heuristic")
    figure.legend(lines.values(), lines, frameon=False, loc="outside lower center", ncols=7)
    figure.savefig(file, format="png", dpi=100)
