"""A training run, from its plan to the files in its folder."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from threadpoolctl import threadpool_limits

from touchline.agents.loading import load_agent
from touchline.agents.training import checkpoint
from touchline.agents.training import folder as files
from touchline.agents.training.actor_critic import ScorerNetwork
from touchline.agents.training.curve import draw_curve
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.learner import Learner, as_agent, checked_device
from touchline.agents.training.opponents import baselines
from touchline.agents.training.plan import Evaluation, Plan, Progress, training_game
from touchline.agents.training.recipes import Stage
from touchline.agents.training.sb3_export import Sb3Model
from touchline.envs.core.compiled.cache import compile_seconds
from touchline.envs.core.errors import DivergenceError
from touchline.envs.core.files import replacing
from touchline.envs.core.folder_lock import Check
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import Threads
from touchline.envs.core.validation import path_of, whole_number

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
    """Train until the budget is spent or `stop()` is true. `watch` is told of every round."""
    folder, chosen = path_of("a folder for the run", out), checked_device(device)
    with computing_on(whole_number("threads", threads, 1, MAX_THREADS)) as pool:
        run = _Run(training_game(game), plan, folder, chosen, pool)
        with files.claimed(folder, resume) as still_ours:
            run.start(still_ours)
            with contextlib.closing(run.open_log()):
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
    def __init__(
        self, game: AnyGame, plan: Plan, folder: Path, device: torch.device, threads: Threads
    ) -> None:
        self.game, self.plan, self.folder = game, plan, folder
        names = baselines(game) + ([] if plan.opponent is None else [plan.opponent])
        self.rivals = {name: load_agent(name, game) for name in names}
        frozen = None if plan.opponent is None else self.rivals[plan.opponent]
        self._learner_for = partial(Learner, game, frozen=frozen, device=device, threads=threads)
        self.progress, self.evaluating = Progress(plan=plan), 0.0
        # An evaluation deals from seed + game, so a seed that is drawn far off shares no deal.
        weights_seed, self.sample_seed, self.evaluation_seed = plan.seeds(3, 0)
        torch.manual_seed(weights_seed)
        self.learner = self._learner_for(plan)  # before the folder is touched, as it may refuse

    def start(self, still_ours: Check) -> None:
        self._still_ours = still_ours
        if (self.folder / files.CHECKPOINT).exists():
            self.progress, arrays = checkpoint.read_checkpoint(self.folder, self.plan)
            if self.progress.plan != self.plan:
                self.plan, self.learner = self.progress.plan, self._learner_for(self.progress.plan)
            checkpoint.restore(self.folder, self.progress, arrays, self.learner)
        else:
            self.learner.begin(self.sample_seed)
            self._save()
        luck, deals = self.plan.seeds(2, 1 + self.progress.steps)
        torch.manual_seed(luck)
        self.learner.games.reset(deals)

    def open_log(self) -> Logger:
        logs = str(self.folder / files.LOGS)
        self.logger = Logger(logs, [TensorBoardOutputFormat(logs)])
        return self.logger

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
            stage = self.plan.recipe.stage_at(before)
            self._play_round(stage, has_time)
            self._update(seconds=seconds(), cpu_seconds=cpu_seconds())
            if self._passed(before, SNAPSHOTS) and stage.reinforce:
                self.learner.admit(self.progress.snapshots, self.learner.published())
                self._update(snapshots=self.progress.snapshots + 1)
            if self._passed(before, KEPT_SNAPSHOTS):
                self._save_policy(self.folder / files.SNAPSHOTS / f"{self.progress.steps:012}.npz")
            if self._passed(before, EVALUATIONS) and self._can_afford_evaluation() and not stop():
                self._evaluate()
            self._log()
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
            watch(self.progress)
        evaluated = [evaluation.steps for evaluation in self.progress.evaluations]
        if self.progress.done == 1 and self.progress.steps not in evaluated:
            self._evaluate()  # resumed with a budget that was already spent
        self._save()

    def _play_round(self, stage: Stage, has_time: Callable[[], bool]) -> None:
        steps, size = self.progress.steps, self.plan.recipe.num_envs * self.plan.recipe.n_steps
        try:
            if (figures := self.learner.ppo.play_round(stage, has_time)) is None:
                return
            self.learner.update_average(steps / size)
        except DivergenceError as cause:
            self._save_policy(self.folder / files.POLICY)
            self._save_model()
            raise DivergenceError(
                f"training diverged after {steps:,} steps: {cause}. The last good policy is "
                f"{str(self.folder / files.POLICY)!r}; start from it with a lower learning_rate"
            ) from None
        self._update(steps=steps + size)
        for name, figure in figures.items():
            self.logger.record(f"train/{name}", figure)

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
        policy = as_agent(self.learner.published())
        games, progress = self.plan.evaluation_games, self.progress
        stopwatch = _stopwatch(time.monotonic, self.evaluating)
        scores = tuple(
            evaluate(self.game, policy, name, rival, games, self.evaluation_seed)
            for name, rival in self.rivals.items()
        )
        self.evaluating = stopwatch()
        latest = Evaluation(steps=progress.steps, seconds=progress.seconds, scores=scores)
        self._update(evaluations=(*progress.evaluations, latest))
        for score in scores:
            self.logger.record(f"score/{score.opponent}", score.score)
        with replacing(self.folder / files.CURVE) as file:
            draw_curve(file, self.game, self.progress)

    def _log(self) -> None:
        logger, progress, episodes = self.logger, self.progress, self.learner.games.episodes
        if episodes:
            names = "ep_rew_mean", "ep_len_mean", "truncated"
            for name, mean in zip(names, np.mean(episodes, axis=0), strict=True):
                logger.record(f"rollout/{name}", mean)
            episodes.clear()
        logger.record("time/fps", progress.steps / progress.seconds)
        logger.dump(progress.steps)

    def _save_policy(self, path: Path) -> None:
        self._still_ours()
        spent = {"steps": self.progress.steps, "cpu_seconds": round(self.progress.cpu_seconds, 1)}
        self.learner.published().save(path, self.plan.origin.model_copy(update=spent))

    @cached_property
    def _model(self) -> Sb3Model:
        with torch.random.fork_rng(devices=[]):  # or the moment of a save would change the run
            return Sb3Model(self.game, self.plan.recipe)

    def _save_model(self) -> None:
        """MaskablePPO has no continuous actions, and knows nothing of a user's network."""
        if isinstance(self.learner.average, ScorerNetwork) and not self.game.vector:
            with replacing(self.folder / files.MODEL) as file:
                self._model.save(file, self.learner.average, self.progress.steps)

    def _save(self) -> None:
        """The policy comes first, so that a network too large for its file leaves nothing."""
        self._save_policy(self.folder / files.POLICY)
        checkpoint.write_checkpoint(self.folder, self.progress, self.learner)
        self._save_model()
