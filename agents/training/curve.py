"""Learning curves as pictures: of one run, and of groups of runs."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import BinaryIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from touchline.agents.training.comparison import Axis, Group
from touchline.agents.training.plan import Progress, Score
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.words import counted

_STEPS = "Decisions learnt from"
_DASHES = ("-", "--", ":", "-.")
"""They tell lines apart once the ten colours are used up."""


def _plain(text: str) -> str:
    """Matplotlib would read a user's dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _tidy(axes: Axes, axis: Axis) -> None:
    axes.set(xlabel=_STEPS if axis == "steps" else "Minutes", ylim=(0, 1.02))
    axes.set_xlim(left=0)
    if axis == "steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)


def draw_curve(file: BinaryIO, game: AnyGame, progress: Progress) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, lines = figure.subplots(), defaultdict[str, dict[int, Score]](dict)
    for evaluation in progress.evaluations:
        for score in evaluation.scores:
            lines[score.opponent][evaluation.steps] = score
    for opponent, points in lines.items():
        steps, scores = list(points), points.values()
        label = _plain(f"against {opponent}")
        axes.plot(steps, [score.score for score in scores], marker="o", markersize=4, label=label)
        axes.fill_between(steps, [s.low for s in scores], [s.high for s in scores], alpha=0.2)
    axes.axhline(1 / game.config.sides, color="grey", linestyle="--", linewidth=1, label="even")
    title = f"{game.title} after {progress.seconds / 60:.1f} minutes"
    axes.set(title=title, ylabel="Score, with its 95% interval")
    _tidy(axes, "steps")
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(file, format="png", dpi=110)


def comparison_figure(groups: Sequence[Group], axis: Axis) -> Figure:
    """A panel for each opponent, and in it a line for each group."""
    opponents = dict.fromkeys(name for group in groups for name in group.opponents)
    labels = [
        textwrap.fill(f"{group.label} ({counted(len(group.runs), 'seed')})", 90, max_lines=4)
        for group in groups
    ]
    legend_height = 0.22 * sum(label.count("\n") + 1 for label in labels)
    size = max(4.5 * len(opponents), 8), 4 + legend_height
    figure, lines = Figure(figsize=size, layout="constrained"), {}
    panels = figure.subplots(1, len(opponents), sharey=True, squeeze=False)[0]
    for axes, opponent in zip(panels, opponents, strict=True):
        for number, group in enumerate(groups):
            if opponent not in group.opponents:
                continue
            spent, scores = zip(*group.curve(opponent, axis), strict=True)
            means, lows, highs = zip(*scores, strict=True)
            colour, dashes = f"C{number}", _DASHES[number // 10 % len(_DASHES)]
            (lines[number],) = axes.plot(spent, means, f"o{dashes}", color=colour, markersize=4)
            if len(group.runs) > 1:
                axes.fill_between(spent, lows, highs, color=colour, alpha=0.15, linewidth=0)
                if len(spent) == 1:  # a band would have no width
                    axes.vlines(spent, lows, highs, color=colour)
        axes.set_title(_plain(textwrap.fill(f"Against {opponent}", 45, max_lines=2)))
        _tidy(axes, axis)
    panels[0].set_ylabel("Score, with its 95% interval over seeds")
    figure.suptitle(groups[0].runs[0].game)
    handles = [lines[number] for number in range(len(groups))]
    figure.legend(handles, map(_plain, labels), frameon=False, loc="outside lower center")
    return figure
