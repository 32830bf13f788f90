"""What every worker of a run does: it plays rounds, and agrees with the others when to stop."""

import contextlib
import functools
import io
import re
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from touchline.agents.policy import loading
from touchline.agents.training.algorithm import ALGORITHMS, Round
from touchline.agents.training.learner import Learner, checked_device
from touchline.agents.training.plan import Plan, Progress
from touchline.agents.training.ppo.networks.settings import NETWORKS
from touchline.agents.training.workers.local import Job
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.compiled.cache import compile_seconds
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import Threads

SNAPSHOTS = 24
"""How many a run takes for its pool."""
_SHORT_ROUND_SECONDS = 2
_REGISTRIES = (ALGORITHMS, NETWORKS, loading.NETWORKS)
_EPISODE_FIGURES = ("rollout/ep_rew_mean", "rollout/ep_len_mean", "rollout/truncated")


@contextlib.contextmanager
def computing_on(threads: int) -> Iterator[Threads]:
    """NumPy gets one thread, because its idle threads would spin on torch's cores."""
    before = torch.get_num_threads()
    with threadpool_limits(1, user_api="blas"), contextlib.closing(Threads(threads)) as pool:
        torch.set_num_threads(threads)
        try:
            yield pool
        finally:
            torch.set_num_threads(before)


def stopwatch(clock: Callable[[], float], start: float) -> Callable[[], float]:
    """It stands still while kernels compile, so that a first run gets its whole budget."""
    began = clock() - compile_seconds() - start
    return lambda: max(clock() - compile_seconds() - began, start + 1e-9)


class Worker:
    """The first worker extends it with the run's evaluations and files."""

    def __init__(self, learner: Learner, workers: Workers) -> None:
        self.learner, self.workers = learner, workers
        self.game, self.plan = learner.game, learner.plan
        self.progress = Progress(plan=self.plan)

    def set_out(self) -> None:
        """Take the first worker's state, and deal games that no other worker plays."""
        workers = self.workers
        if workers.count > 1:
            self._share_progress()
            packed = io.BytesIO()
            arrays: dict[str, Any] = self.learner.state() if workers.rank == 0 else {}
            np.savez(packed, **arrays)
            state = dict(np.load(io.BytesIO(workers.from_first(packed.getvalue()))))
            with workers.unhurried():
                self.learner.restore(state, self.progress.snapshots, "the first worker's state")
        luck, deals = self.plan.seeds(2 * (1 + workers.rank), 1 + self.progress.steps)[-2:]
        torch.manual_seed(luck)
        self.learner.games.reset(deals)

    def _share_progress(self) -> None:
        first = self.workers.from_first(self.progress.model_dump_json().encode())
        if self.workers.rank:
            self.progress = Progress.model_validate_json(first)

    def go_on(self, stop: Callable[[], bool], clock: Callable[[], float] = time.monotonic) -> None:
        """Only the first worker's clock counts, and any worker's `stop`."""
        workers, first, is_first = self.workers, self.progress, self.workers.rank == 0
        seconds = stopwatch(clock, first.seconds)
        cpu_seconds = stopwatch(time.process_time, first.cpu_seconds * is_first)
        games, votes_within_rounds = self.learner.games, True

        def has_time() -> bool:
            workers.advance()
            if not votes_within_rounds:
                return True
            is_spent = is_first and self.progress.share(0, seconds()) == 1
            return not workers.total(stop() or is_spent)[0]

        while (before := self.progress.done) < 1 and not workers.total(stop())[0]:
            began = time.monotonic()
            learned = self.play_round(has_time)
            is_long = time.monotonic() - began > _SHORT_ROUND_SECONDS
            own = seconds() * is_first, cpu_seconds(), is_long
            spent, cpu, long, ended, *sums = workers.total(*own, *games.take_totals().values())
            # A vote at each step makes all wait for the slowest, which a short round can spare.
            votes_within_rounds = workers.count == 1 or bool(long)
            self.update(steps=self.progress.steps + learned.steps, seconds=spent, cpu_seconds=cpu)
            if self.passed(before, SNAPSHOTS) and learned.joins_pool:
                self.learner.admit(self.progress.snapshots, self.learner.algorithm.policy())
                self.update(snapshots=self.progress.snapshots + 1)
            figures = {f"train/{name}": figure for name, figure in learned.figures.items()}
            figures |= {k: v / ended for k, v in zip(_EPISODE_FIGURES, sums, strict=True) if ended}
            figures |= self.learner.pool.after_round(games, workers)
            with workers.unhurried():
                self.after_round(before, figures, stop)
        with workers.unhurried():
            self.finish()
        self._share_progress()

    def play_round(self, has_time: Callable[[], bool]) -> Round:
        return self.learner.algorithm.learn(self.progress, has_time)

    def after_round(
        self, before: float, figures: dict[str, float], stop: Callable[[], bool]
    ) -> None:
        """`before` is the share of the budget that was used when the round began."""

    def finish(self) -> None:
        """The last round is over."""

    def update(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)

    def passed(self, before: float, parts: int) -> bool:
        """Whether the last round ended one of so many equal parts of the budget."""
        return int(self.progress.done * parts) > int(before * parts)


def local_job(game: AnyGame, plan: Plan, device: str, threads: int) -> Job:
    """A fresh interpreter lacks what the user's script has defined and registered."""
    names = re.findall(r"__main__:(\w+)", f"{plan.model_dump()} {game.agents} {_REGISTRIES}")
    script = {name: value for name, value in vars(sys.modules["__main__"]).items() if name in names}
    return functools.partial(_follow, script, _REGISTRIES, game, plan, device, threads)


def _follow(
    script: dict[str, Any],
    registries: tuple[dict[str, str], ...],
    game: AnyGame,
    plan: Plan,
    device: str,
    threads: int,
    workers: Workers,
    stop: Callable[[], bool],
) -> None:
    vars(sys.modules["__main__"]).update(script)
    for own, given in zip(_REGISTRIES, registries, strict=True):
        own.update(given)
    with computing_on(threads) as pool:
        with workers.unhurried():
            torch.manual_seed(plan.seeds(1, 0)[0])
            learner = Learner(game, plan, checked_device(device), pool, workers)
        workers.total(0)  # all are ready, so the first may claim the folder
        worker = Worker(learner, workers)
        worker.set_out()
        worker.go_on(stop)
