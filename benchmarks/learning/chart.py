"""The points of `curves` as a chart: the mean of the seeds, and the band that they span."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from touchline.envs.catalog import find_game

Curves = dict[str, dict[str, NDArray[np.float64]]]
"""By game and learner: (seeds, points, seconds and steps and score)."""
_COLOURS = ("#6b7683", "#1f7a4d", "#c2571a")


def curves_of(points: Iterable[Mapping[str, Any]]) -> Curves:
    runs: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for point in points:
        figures = [point[key] for key in ("seconds", "steps", "score")]
        runs[point["game"]][point["learner"]][point["seed"]].append(figures)
    return {
        game: {learner: np.array([*seeds.values()]) for learner, seeds in learners.items()}
        for game, learners in runs.items()
    }


def draw_curves(curves: Curves, file: BinaryIO) -> None:
    from matplotlib.figure import Figure  # the table of the curves needs no extra

    figure, lines = Figure(figsize=(11, 3.4), layout="constrained"), dict[str, Any]()
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    names = dict.fromkeys(learner for learners in curves.values() for learner in learners)
    colours = dict(zip(names, _COLOURS, strict=False))
    for axes, (game, learners) in zip(panels, curves.items(), strict=True):
        for learner, runs in learners.items():
            colour = colours[learner]
            minutes, scores = runs[..., 0].mean(axis=0) / 60, runs[..., 2]
            (lines[learner],) = axes.plot(minutes, scores.mean(axis=0), "o-", color=colour, ms=4)
            axes.fill_between(
                minutes, scores.min(axis=0), scores.max(axis=0), color=colour, alpha=0.2
            )
        axes.axhline(0.5, color="grey", linestyle="--", linewidth=1)
        axes.set(title=find_game(game).title, xlabel="Minutes of processor time", ylim=(-0.03, 1))
        axes.set_xlim(left=0)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Score against heuristic")
    figure.legend(lines.values(), lines, frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(file, format="png", dpi=100)
