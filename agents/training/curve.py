"""The learning curve as a picture."""

from collections import defaultdict
from typing import BinaryIO

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from touchline.agents.training.plan import Progress, Score
from touchline.envs.core.game import AnyGame


def draw_curve(file: BinaryIO, game: AnyGame, progress: Progress) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, lines = figure.subplots(), defaultdict[str, dict[int, Score]](dict)
    for evaluation in progress.evaluations:
        for score in evaluation.scores:
            lines[score.opponent][evaluation.steps] = score
    for opponent, points in lines.items():
        steps, scores = list(points), points.values()
        label = f"against {opponent}".replace("$", r"\$")
        axes.plot(steps, [score.score for score in scores], marker="o", markersize=4, label=label)
        axes.fill_between(steps, [s.low for s in scores], [s.high for s in scores], alpha=0.2)
    axes.axhline(1 / game.config.sides, color="grey", linestyle="--", linewidth=1, label="even")
    axes.set(xlabel="Decisions learnt from", ylabel="Score, with its 95% interval")
    axes.set(title=f"{game.title} after {progress.seconds / 60:.1f} minutes", ylim=(0, 1.02))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(file, format="png", dpi=110)
