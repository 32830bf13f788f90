"""Compare training runs: group them by their settings, with intervals over the seeds."""

import argparse
import statistics
from typing import Any

from touchline.agents.training.comparison import Axis, Group, grouped, is_finished, read_runs
from touchline.cli import arguments as shared
from touchline.cli import charts
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table
from touchline.envs.core.errors import OptionError

EXAMPLE = "touchline compare runs/* --chart runs.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the folder of a training run")
    charts.add_chart(parser)
    parser.add_argument(
        "--by",
        choices=("steps", "minutes"),
        help="the chart's horizontal axis (default: minutes if all runs were timed)",
    )
    shared.add_json(parser)


def _summary(group: Group) -> dict[str, Any]:
    return {
        "label": group.label,
        "differences": group.differences,
        "runs": [run.folder for run in group.runs],
        "seeds": [run.progress.plan.origin.seed for run in group.runs],
        "steps": statistics.fmean(run.progress.steps for run in group.runs),
        "minutes": statistics.fmean(run.progress.seconds / 60 for run in group.runs),
        "scores": {name: group.score(name)._asdict() for name in group.opponents},
    }


def _cell(score: dict[str, float | None] | None) -> str:
    if score is None:
        return ""
    interval = "" if score["low"] is None else " ({low:.3f} to {high:.3f})"
    return ("{mean:.3f}" + interval).format(**score)


def _print(report: dict[str, Any]) -> None:
    opponents = dict.fromkeys(name for group in report["groups"] for name in group["scores"])
    columns = ["Settings", "Seeds", "Steps", "Minutes", *(f"Against {name}" for name in opponents)]
    rows = [
        (
            *(group["label"], str(len(group["seeds"]))),
            *(f"{group['steps']:,.0f}", f"{group['minutes']:.1f}"),
            *(_cell(group["scores"].get(name)) for name in opponents),
        )
        for group in report["groups"]
    ]
    print_table(report["game"], columns, rows, 1)
    print("Means of the last evaluations, with the 95% interval over two or more seeds.")
    for left in report["unfinished"]:
        print(f"Left out {left['run']!r}, which has not finished ({left['done']:.0%}).")


def run(arguments: argparse.Namespace) -> None:
    if arguments.by and arguments.chart is None:
        raise OptionError("--by has no effect without --chart")
    with charts.charting(arguments, "train") as save:
        runs = read_runs(arguments.runs)
        if not (finished := list(filter(is_finished, runs))):
            raise OptionError("none of these runs has finished; go on with 'train --resume'")
        groups = grouped(finished)
        if save:
            from touchline.agents.training.curve import comparison_figure

            usual: Axis = "minutes" if all(r.progress.plan.minutes for r in finished) else "steps"
            save(comparison_figure(groups, arguments.by or usual))
    report = {
        "game": runs[0].game,
        "groups": [_summary(group) for group in groups],
        "unfinished": [
            {"run": one.folder, "done": one.progress.done} for one in runs if not is_finished(one)
        ],
    }
    (print_json if arguments.json else _print)(report)
