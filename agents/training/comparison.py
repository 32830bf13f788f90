"""Runs in groups that differ only in their seeds, and each group's mean score with its interval."""

import json
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from touchline.agents.training import folder as files
from touchline.agents.training.checkpoint import stored_progress
from touchline.agents.training.opponents import as_typed
from touchline.agents.training.plan import Progress
from touchline.agents.training.plan_file import read_plan
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.validation import path_of

MAX_RUNS = 1000
Axis = Literal["steps", "minutes"]


class Mean(NamedTuple):
    """Over seeds, with Student's 95% interval, of which one seed gives none."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, scores: Sequence[float]) -> "Mean":
        from scipy.special import stdtrit  # slow to load

        mean, count = float(np.mean(scores)), len(scores)
        if count == 1:
            return cls(mean, None, None)
        half = float(stdtrit(count - 1, 0.975) * np.std(scores, ddof=1)) / math.sqrt(count)
        return cls(mean, max(mean - half, 0.0), min(mean + half, 1.0))


class Run(NamedTuple):
    folder: str
    progress: Progress
    settings: dict[str, Any]
    """All that was asked of it, but the game and the seed."""

    @property
    def game(self) -> str:
        return f"{self.progress.plan.origin.game}_v{self.progress.plan.origin.version}"

    def curve(self, opponent: str, axis: Axis) -> tuple[list[float], list[float]]:
        points = [
            (evaluation.steps if axis == "steps" else evaluation.seconds / 60, score.score)
            for evaluation in self.progress.evaluations
            for score in evaluation.scores
            if score.opponent == opponent
        ]
        return [spent for spent, _ in points], [score for _, score in points]


class Group(NamedTuple):
    differences: dict[str, Any]
    """Its value of each setting that is not the same in all groups."""
    runs: list[Run]

    @property
    def label(self) -> str:
        pairs = [
            f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in self.differences.items()
            if value is not None
        ]
        return ", ".join(pairs) or (
            f"no {', '.join(self.differences)}" if self.differences else "all runs"
        )

    @property
    def opponents(self) -> list[str]:
        """Those that every run met in its last evaluation."""
        met = [[s.opponent for s in run.progress.evaluations[-1].scores] for run in self.runs]
        return [name for name in met[0] if all(name in names for names in met)]

    def curve(self, opponent: str, axis: Axis) -> list[tuple[float, Mean]]:
        """Seeds are evaluated at other points, so each is interpolated at shares of its length."""
        curves = [run.curve(opponent, axis) for run in self.runs]
        first = max(spent[0] / spent[-1] for spent, _ in curves)
        length = float(np.mean([spent[-1] for spent, _ in curves]))
        shares = np.unique(np.linspace(first, 1, max(len(spent) for spent, _ in curves)))
        return [
            (share * length, Mean.of([np.interp(share * x[-1], x, y) for x, y in curves]))
            for share in shares
        ]

    def score(self, opponent: str) -> Mean:
        return Mean.of([run.curve(opponent, "steps")[1][-1] for run in self.runs])


def _flat(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        inner = isinstance(value, dict)
        flat |= _flat(value, f"{prefix}{name}.") if inner else {prefix + name: value}
    return flat


def read_run(folder: str) -> Run:
    path = path_of("a run's folder", folder)
    if (progress := stored_progress(path)) is None:
        raise OptionError(f"{folder!r} is no training run's folder: it has no {files.CHECKPOINT}")
    plan = progress.plan.model_dump(mode="json", exclude={"chosen"})
    options, settings = plan.pop("origin")["options"], plan.pop("settings")
    plan["opponent"] = " and ".join(as_typed(plan.pop("opponents"))) or None
    plan["eval_games"] = plan.pop("evaluation_games")
    if files.RunFolder(path, lambda: None).made(files.PLAN):
        plan |= read_plan(path / files.PLAN).model_dump(include={"workers", "threads", "device"})
    code = {f"hash of {part}": digest[:8] for part, digest in progress.fingerprint.items()}
    return Run(folder, progress, plan | settings | _flat(options, "options.") | code)


def read_runs(folders: Sequence[str]) -> list[Run]:
    if len(folders) > MAX_RUNS:
        raise OptionError(f"{len(folders):,} runs are over the limit of {MAX_RUNS:,}")
    first, *others = runs = [read_run(folder) for folder in folders]
    for run in others:
        if run.game != first.game:
            raise OptionError(
                f"{first.folder!r} is a run of {first.game}, and {run.folder!r} of {run.game}; "
                "compare one game at a time"
            )
    return runs


def is_finished(run: Run) -> bool:
    evaluated = [evaluation.steps for evaluation in run.progress.evaluations]
    return run.progress.done == 1 and run.progress.steps in evaluated


def grouped(runs: Sequence[Run]) -> list[Group]:
    """Of finished runs, in the order of each group's first."""
    names = dict.fromkeys(name for run in runs for name in run.settings)
    varied = [n for n in names if any(r.settings.get(n) != runs[0].settings.get(n) for r in runs)]
    groups: list[Group] = []
    for run in runs:
        own = {name: run.settings.get(name) for name in varied}
        if (group := next((one for one in groups if one.differences == own), None)) is None:
            groups.append(group := Group(own, []))
        for other in group.runs:
            if (seed := run.progress.plan.origin.seed) == other.progress.plan.origin.seed:
                raise OptionError(
                    f"{other.folder!r} and {run.folder!r} have the same settings and the same "
                    f"seed, {seed}, so they are not two samples; leave one out"
                )
        group.runs.append(run)
    return groups
