"""A training run, from its plan to the files in its folder."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from threadpoolctl import threadpool_limits

from touchline.agents.loading import load_agent
from touchline.agents.policy import Policy
from touchline.agents.training import folder as files
from touchline.agents.training.curve import draw_curve
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.league import League, baselines, sample_decisions
from touchline.agents.training.plan import Evaluation, Plan, Progress, training_game
from touchline.agents.training.ppo import GuidedPPO, ppo_settings
from touchline.envs.core.files import replacing
from touchline.envs.core.folder_lock import Check
from touchline.envs.core.game import AnyGame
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
) -> Progress:
    """Train until the budget is spent or `stop()` is true. `watch` is told of every round."""
    with _computing_on(whole_number("threads", threads, 1, MAX_THREADS)):
        run = _Run(training_game(game), plan, path_of("a folder for the run", out))
        with files.claimed(run.folder, resume) as still_ours:
            run.start(still_ours)
            with contextlib.closing(run.open_log()):
                run.go_on(watch or (lambda progress: None), stop or (lambda: False))
    return run.progress


@contextlib.contextmanager
def _computing_on(threads: int) -> Iterator[None]:
    """NumPy gets one thread, because its idle threads would spin on torch's cores."""
    before = torch.get_num_threads()
    with threadpool_limits(1, user_api="blas"):
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)


class _Run:
    def __init__(self, game: AnyGame, plan: Plan, folder: Path) -> None:
        self.game, self.plan, self.folder = game, plan, folder
        names = baselines(game) + ([] if plan.opponent is None else [plan.opponent])
        self.rivals = {name: load_agent(name, game) for name in names}
        frozen = None if plan.opponent is None else self.rivals[plan.opponent]
        self.league, self.progress = League(game, plan, frozen), Progress(plan=plan)
        self.evaluating = 0.0
        # Deals come from seed + table, so streams that are drawn far apart never share one.
        self.weights_seed, self.sample_seed, self.evaluation_seed = self._seeds(0, 3)
        torch.manual_seed(self.weights_seed)
        self.model = GuidedPPO(self.league, plan.recipe)
        self.published: Any = MaskablePPO(**ppo_settings(self.league, plan.recipe))

    def _seeds(self, purpose: int, count: int) -> list[int]:
        sequence = np.random.SeedSequence(self.plan.origin.seed, spawn_key=[purpose])
        return [int(word) >> 1 for word in sequence.generate_state(count, np.uint64)]

    def start(self, still_ours: Check) -> None:
        self._still_ours = still_ours
        if (self.folder / files.CHECKPOINT).exists():
            self.progress = files.read_checkpoint(self.folder, self.plan, self.model)
        else:
            network = self.model.policy
            network.calibrate(network.read(*sample_decisions(self.game, self.sample_seed)))
            self._save()
        self.model.num_timesteps = self.progress.steps
        luck, deals = self._seeds(1 + self.progress.steps, 2)
        torch.manual_seed(luck)
        self.league.seed(deals)

    def open_log(self) -> Logger:
        logs = str(self.folder / files.LOGS)
        self.model.set_logger(Logger(logs, [TensorBoardOutputFormat(logs)]))
        return self.model.logger

    def go_on(self, watch: Callable[[Progress], object], stop: Callable[[], bool]) -> None:
        saved = time.monotonic()
        began = saved - self.progress.seconds

        def has_time() -> bool:
            return not stop() and self.progress.share(0, time.monotonic() - began) < 1

        while (before := self.progress.done) < 1 and not stop():
            if self.model.play_round(before, has_time):
                self._update(steps=self.model.num_timesteps)
            self._update(seconds=time.monotonic() - began)
            if self._passed(before, SNAPSHOTS) and self.model.lesson.reinforce:
                self.league.admit(self.progress.snapshots, self._policy())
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

    def _update(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)

    def _passed(self, before: float, parts: int) -> bool:
        """Whether the last round ended one of so many equal parts of the budget."""
        return int(self.progress.done * parts) > int(before * parts)

    def _can_afford_evaluation(self) -> bool:
        """A young policy can drag its games out to many times their usual length."""
        affordable = self.evaluating <= MOST_EVALUATING * self.progress.seconds
        return affordable or self.plan.minutes is None or self.progress.done == 1

    def _policy(self) -> Policy:
        """Bring the published model up to date, and return its twin."""
        self.published.policy.load_state_dict(self.model.policy.state_dict())
        self.published.policy.sharpen(self.plan.recipe.sharpness)
        self.published.num_timesteps = self.progress.steps
        policy: Policy = self.published.policy.as_policy()
        return policy

    def _evaluate(self) -> None:
        policy, games, progress = self._policy(), self.plan.evaluation_games, self.progress
        began = time.monotonic()
        scores = tuple(
            evaluate(self.game, policy, name, rival, games, self.evaluation_seed)
            for name, rival in self.rivals.items()
        )
        self.evaluating += time.monotonic() - began
        latest = Evaluation(steps=progress.steps, seconds=progress.seconds, scores=scores)
        self._update(evaluations=(*progress.evaluations, latest))
        for score in scores:
            self.model.logger.record(f"score/{score.opponent}", score.score)
        with replacing(self.folder / files.CURVE) as file:
            draw_curve(file, self.game, self.progress)

    def _log(self) -> None:
        logger, progress = self.model.logger, self.progress
        if episodes := self.model.ep_info_buffer:
            logger.record("rollout/ep_rew_mean", np.mean([episode["r"] for episode in episodes]))
            logger.record("rollout/ep_len_mean", np.mean([episode["l"] for episode in episodes]))
        logger.record("time/fps", progress.steps / progress.seconds)
        logger.dump(progress.steps)

    def _save_policy(self, path: Path) -> None:
        self._still_ours()
        origin = self.plan.origin.model_copy(update={"steps": self.progress.steps})
        self._policy().save(path, origin)

    def _save(self) -> None:
        """The policy comes first, so that a network too large for its file leaves nothing."""
        self._save_policy(self.folder / files.POLICY)
        files.write_checkpoint(self.folder, self.progress, self.model)
        with replacing(self.folder / files.MODEL) as file:
            self.published.save(file)
