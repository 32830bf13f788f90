"""A training run, from its plan to the files in its folder."""

import contextlib
import io
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.utils.tensorboard import SummaryWriter

from touchline.agents.fingerprints.files import Access
from touchline.agents.registry import load_agent
from touchline.agents.training import checkpoint
from touchline.agents.training import folder as files
from touchline.agents.training.algorithm import Round
from touchline.agents.training.curve import draw_curve
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.learner import Learner, checked_device
from touchline.agents.training.opponents import baselines
from touchline.agents.training.plan import Evaluation, Plan, Progress, training_game
from touchline.envs.core.compiled.cache import compile_seconds
from touchline.envs.core.errors import DivergenceError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import path_of, whole_number
from touchline.envs.core.thread_pool import Threads

CHECKPOINT_SECONDS = 20
EVALUATIONS = 8
MOST_EVALUATING = 0.1
"""A timed run skips evaluations while they have taken more than this share of its time."""
SNAPSHOTS, KEPT_SNAPSHOTS = 24, 8
"""How many a run takes for its pool, and how many for its folder."""
MAX_THREADS = 256


def train(
    game: AnyGame,
    plan: Plan,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    threads: int = 1,
    watch: Callable[[Progress], object] | None = None,
    stop: Callable[[], bool] | None = None,
    device: str = "cpu",
    clock: Callable[[], float] = time.monotonic,
) -> Progress:
    """Carry out a plan, and leave the policy, a checkpoint and the learning curve in a folder.

    Args:
        game: The game that the plan was made for.
        plan: What `make_plan` gave.
        out: The run's folder. Its `policy.npz` is the trained agent.
        resume: Whether to go on from the folder's checkpoint, if it has one.
        threads: The threads for torch, the games and the features.
        watch: Called with the progress after every round.
        stop: Asked often. Once it returns true, the run saves and ends.
        device: Where the network learns, such as `cuda`. The games step on the CPU.
        clock: What a budget in minutes is measured by, such as `time.process_time`.

    Returns:
        How far the run has come, with its evaluations.
    """
    path, chosen = path_of("a folder for the run", out), checked_device(device)
    plan.require_game(game)
    if stored := checkpoint.stored_plan(path, resume):
        plan = checkpoint.resumed_plan(path, stored, plan)
    with computing_on(whole_number("threads", threads, 1, MAX_THREADS)) as pool:
        run = _Run(training_game(game), plan, chosen, pool)
        with files.claimed(path, resume) as folder:
            run.start(folder)
            with run.open_log():
                run.go_on(watch or (lambda progress: None), stop or (lambda: False), clock)
    return run.progress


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


def _stopwatch(clock: Callable[[], float], start: float) -> Callable[[], float]:
    """It stands still while kernels compile, so that a first run gets its whole budget."""
    began = clock() - compile_seconds() - start
    return lambda: max(clock() - compile_seconds() - began, start + 1e-9)


class _Run:
    def __init__(self, game: AnyGame, plan: Plan, device: torch.device, threads: Threads) -> None:
        """It touches no folder, as an agent or the network may be refused."""
        self.game, self.plan, self.evaluating = game, plan, 0.0
        weights_seed, self.sample_seed, self.evaluation_seed = plan.seeds(3, 0)
        names = dict.fromkeys(filter(None, [*baselines(game), plan.init, plan.opponent]))
        with (opened := Access()).watched():
            self.rivals = {name: load_agent(name, game) for name in names}
            frozen = None if plan.opponent is None else self.rivals[plan.opponent]
            torch.manual_seed(weights_seed)
            self.learner = Learner(game, plan, frozen, device, threads)
        fingerprint = plan.fingerprint(game) | opened.fingerprint()
        self.progress = Progress(plan=plan, fingerprint=fingerprint)

    def start(self, folder: files.RunFolder) -> None:
        self.folder = folder
        if folder.has_checkpoint:
            self._resume()
        else:
            self.learner.begin(self.sample_seed)
        self._save()
        luck, deals = self.plan.seeds(2, 1 + self.progress.steps)
        torch.manual_seed(luck)
        self.learner.games.reset(deals)

    def _resume(self) -> None:
        """Go back to the checkpoint, and drop what a killed run wrote after it."""
        self.progress, arrays = checkpoint.read_checkpoint(self.folder.path, self.progress)
        subject = checkpoint.CHECKPOINT_FILE.subject(self.folder.path / files.CHECKPOINT)
        self.learner.restore(arrays, self.progress.snapshots, subject)
        if self.progress.done < 1:
            self.folder.set_model_aside()
        self.folder.remove_snapshots_after(self.progress.steps)
        self._save_curve()

    def open_log(self) -> SummaryWriter:
        """From `purge_step` on, TensorBoard drops the events of earlier starts."""
        logs = str(self.folder.path / files.LOGS)
        self.log = SummaryWriter(logs, purge_step=self.progress.steps + 1)
        return self.log

    def go_on(
        self,
        watch: Callable[[Progress], object],
        stop: Callable[[], bool],
        clock: Callable[[], float],
    ) -> None:
        saved, first = time.monotonic(), self.progress
        seconds = _stopwatch(clock, first.seconds)
        cpu_seconds = _stopwatch(time.process_time, first.cpu_seconds)

        def has_time() -> bool:
            return not stop() and self.progress.share(0, seconds()) < 1

        while (before := self.progress.done) < 1 and not stop():
            learned = self._play_round(has_time)
            steps = self.progress.steps + learned.steps
            self._update(steps=steps, seconds=seconds(), cpu_seconds=cpu_seconds())
            if self._passed(before, SNAPSHOTS) and learned.joins_pool:
                self.learner.admit(self.progress.snapshots, self.learner.algorithm.policy())
                self._update(snapshots=self.progress.snapshots + 1)
            if self._passed(before, KEPT_SNAPSHOTS):
                self._save_policy(files.snapshot_name(self.progress.steps))
            if self._passed(before, EVALUATIONS) and self._can_afford_evaluation() and not stop():
                self._evaluate()
            self._log_round(learned.figures)
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
            watch(self.progress)
        evaluated = [evaluation.steps for evaluation in self.progress.evaluations]
        if self.progress.done == 1 and self.progress.steps not in evaluated:
            self._evaluate()  # resumed with a budget that was already spent
        self._save()

    def _play_round(self, has_time: Callable[[], bool]) -> Round:
        try:
            return self.learner.algorithm.learn(self.progress, has_time)
        except DivergenceError as cause:
            self._save_policy(files.POLICY)
            steps, policy = self.progress.steps, str(self.folder.path / files.POLICY)
            raise DivergenceError(
                f"training diverged after {steps:,} steps: {cause}. The last good policy is "
                f"{policy!r}; start from it with a lower learning_rate"
            ) from None

    def _update(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)

    def _passed(self, before: float, parts: int) -> bool:
        """Whether the last round ended one of so many equal parts of the budget."""
        return int(self.progress.done * parts) > int(before * parts)

    def _can_afford_evaluation(self) -> bool:
        """A young policy can drag its games out to many times their usual length."""
        affordable = self.evaluating <= MOST_EVALUATING * self.progress.seconds
        return affordable or self.plan.minutes is None or self.progress.done == 1

    def _evaluate(self) -> None:
        policy = self.learner.algorithm.policy()
        games, progress = self.plan.evaluation_games, self.progress
        stopwatch = _stopwatch(time.monotonic, self.evaluating)
        scores = tuple(
            evaluate(self.game, policy, name, rival, games, self.evaluation_seed)
            for name, rival in self.rivals.items()
        )
        self.evaluating = stopwatch()
        latest = Evaluation(steps=progress.steps, seconds=progress.seconds, scores=scores)
        self._update(evaluations=(*progress.evaluations, latest))
        self._save()  # so that no score is shown which a kill could take back
        self._log({f"score/{score.opponent}": score.score for score in scores})
        self._save_curve()

    def _log_round(self, learned: dict[str, float]) -> None:
        figures = {f"train/{name}": figure for name, figure in learned.items()}
        if episodes := self.learner.games.episodes:
            names = "rollout/ep_rew_mean", "rollout/ep_len_mean", "rollout/truncated"
            figures.update(zip(names, np.mean(episodes, axis=0), strict=True))
            episodes.clear()
        self._log(figures | {"time/fps": self.progress.steps / self.progress.seconds})

    def _log(self, figures: dict[str, float]) -> None:
        for name, figure in figures.items():
            self.log.add_scalar(name, figure, self.progress.steps)
        self.log.flush()

    def _save_curve(self) -> None:
        if self.progress.evaluations:
            draw_curve(picture := io.BytesIO(), self.game, self.progress)
            self.folder.write(files.CURVE, picture.getvalue())
        else:
            self.folder.remove(files.CURVE)

    def _save_policy(self, name: str) -> None:
        spent = {"steps": self.progress.steps, "cpu_seconds": round(self.progress.cpu_seconds, 1)}
        origin, path = self.plan.origin.model_copy(update=spent), self.folder.path / name
        self.folder.write(name, self.learner.algorithm.policy().packed(origin, path))

    def _save(self) -> None:
        """The policy comes first, so that a network too large for its file leaves nothing."""
        self._save_policy(files.POLICY)
        path = self.folder.path / files.CHECKPOINT
        checkpoint.CHECKPOINT_FILE.write(path, self.progress, self.learner.state())
