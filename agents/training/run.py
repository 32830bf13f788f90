"""A training run, from its plan to the files in its folder."""

import contextlib
import io
import os
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter

from touchline.agents.fingerprints import Fingerprint
from touchline.agents.fingerprints.files import Access
from touchline.agents.registry import load_agent, named_agent
from touchline.agents.training import checkpoint
from touchline.agents.training import folder as files
from touchline.agents.training.algorithm import Round
from touchline.agents.training.curve import draw_curve
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.learner import Learner, checked_device
from touchline.agents.training.metrics import Metrics
from touchline.agents.training.opponents import baselines
from touchline.agents.training.plan import Evaluation, Plan, Progress, training_game
from touchline.agents.training.plan_file import plan_text
from touchline.agents.training.settings import SELF
from touchline.agents.training.worker import Worker, computing_on, local_job, stopwatch
from touchline.agents.training.workers import torchrun
from touchline.agents.training.workers.count import checked_workers
from touchline.agents.training.workers.local import local_workers
from touchline.agents.training.workers.protocol import ALONE, Workers
from touchline.agents.views import Agent
from touchline.envs.core.batch.stepping import MAX_THREADS
from touchline.envs.core.errors import DivergenceError, OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import is_command
from touchline.envs.core.support.validation import path_of, whole_number

CHECKPOINT_SECONDS = 20
EVALUATIONS = 8
MOST_EVALUATING = 0.1
"""A timed run skips evaluations while they have taken more than this share of its time."""
MOST_EVALUATED = 4
KEPT_SNAPSHOTS = 8
"""How many a run takes for its folder."""


def train(
    game: AnyGame,
    plan: Plan,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    workers: int | None = None,
    threads: int = 1,
    watch: Callable[[Progress], object] | None = None,
    stop: Callable[[], bool] | None = None,
    device: str = "cpu",
    clock: Callable[[], float] = time.monotonic,
) -> Progress:
    """Carry out a plan, and leave the policy, a checkpoint, the plan and the metrics in a folder.

    Args:
        game: The game that the plan was made for.
        plan: What `make_plan` gave.
        out: The run's folder. Its `policy.npz` is the trained agent.
        resume: Whether to go on from the folder's checkpoint, if it has one.
        workers: The processes that share the games and average their gradients. The default is
            1, or under `torchrun` those that it has started.
        threads: Each worker's threads for torch, the games and the features.
        watch: Called in the first worker with the progress after every round.
        stop: Asked often. Once it returns true, the run saves and ends.
        device: Where the network learns, such as `cuda`. The games step on the CPU.
        clock: What a budget in minutes is measured by, such as `time.process_time`.

    Returns:
        How far the run has come, with its evaluations.
    """
    path, chosen = path_of("a folder for the run", out), checked_device(device)
    plan.require_game(game)
    game, threads = training_game(game), whole_number("threads", threads, 1, MAX_THREADS)
    launched = torchrun.launched()
    count = checked_workers(plan, (launched or 1) if workers is None else workers)
    if launched not in (None, count):
        raise OptionError(f"workers is {count}, but torchrun has started {launched}")
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(computing_on(threads))
        if count > 1 and launched:
            team = stack.enter_context(torchrun.torchrun_workers())
            torchrun.require_same_plan(team, plan)
            with team.unhurried():
                own = _plan_to_follow(game, path, plan, resume) if team.rank == 0 else plan
            first = Plan.model_validate_json(team.from_first(own.model_dump_json().encode()))
            plan = first.model_copy(update={"functions": plan.functions})
        else:
            plan, team = _plan_to_follow(game, path, plan, resume), ALONE
            if checked_workers(plan, count) > 1:
                job = local_job(game, plan, device, threads)
                team = stack.enter_context(local_workers(count, job))

        # An agent or the network may be refused, so the folder is not touched until all are built.
        with team.unhurried():
            unstarted = _program_files(plan)
            with (opened := Access()).watched():
                torch.manual_seed(plan.seeds(1, 0)[0])
                learner = Learner(game, plan, chosen, pool, team)
                rivals = _rivals(learner)
            fingerprint = plan.fingerprint(game) | opened.fingerprint() | unstarted
        if launched:
            torchrun.require_same_files(team, fingerprint)
        team.total(0)

        worker = Worker(learner, team)
        if team.rank == 0:
            with team.unhurried():
                folder = stack.enter_context(files.claimed(path, resume))
                worker = run = _Run(learner, team, rivals, folder, watch or (lambda progress: None))
                run.start(fingerprint)
                folder.write_record(files.PLAN, plan_text(game, plan, count, threads, str(chosen)))
                stack.enter_context(run.open_log())
        worker.set_out()
        worker.go_on(stop or (lambda: False), clock)
    return worker.progress


def _program_files(plan: Plan) -> Fingerprint:
    programs = map(named_agent, filter(is_command, (*plan.opponents, plan.teacher or "")))
    return {part: digest for one in programs for part, digest in one.fingerprint().items()}


def _rivals(learner: Learner) -> dict[str, Agent]:
    """Those of the learning curve. A large pool has only the scores of the training games."""
    plan, loaded = learner.plan, learner.pool.agents
    opponents = [name for name in plan.opponents if name != SELF]
    names = [*baselines(learner.game), plan.init, *opponents * (len(opponents) <= MOST_EVALUATED)]
    return {name: load_agent(loaded.get(name, name), learner.game) for name in names if name}


def _plan_to_follow(game: AnyGame, path: Path, plan: Plan, resume: bool) -> Plan:
    if stored := checkpoint.stored_plan(path, resume):
        return checkpoint.resumed_plan(path, stored, plan)
    if plan.init is None:
        plan.recipe.network.check_new(game)
    return plan


class _Run(Worker):
    """The first worker, which also evaluates the policy and writes the folder."""

    def __init__(
        self,
        learner: Learner,
        workers: Workers,
        rivals: dict[str, Agent],
        folder: files.RunFolder,
        watch: Callable[[Progress], object],
    ) -> None:
        super().__init__(learner, workers)
        self.rivals, self.folder, self.watch, self.evaluating = rivals, folder, watch, 0.0
        _, self.sample_seed, self.evaluation_seed = self.plan.seeds(3, 0)
        self.metrics, self.has_played = Metrics(), False

    def start(self, fingerprint: Fingerprint) -> None:
        self.update(fingerprint=fingerprint)
        if self.folder.has_checkpoint:
            self._resume()
        else:
            self.learner.begin(self.sample_seed)
        self._save()

    def _resume(self) -> None:
        """Go back to the checkpoint, and drop what a killed run wrote after it."""
        self.progress, arrays = checkpoint.read_checkpoint(self.folder.path, self.progress)
        subject = checkpoint.CHECKPOINT_FILE.subject(self.folder.path / files.CHECKPOINT)
        self.learner.restore(arrays, self.progress.snapshots, subject)
        if self.progress.done < 1:
            self.folder.set_model_aside()
        self.folder.remove_snapshots_after(self.progress.steps)
        if self.folder.made(files.METRICS):
            self.metrics = Metrics.read(self.folder.path / files.METRICS, self.progress.steps)
        self._save_curve()

    def open_log(self) -> SummaryWriter:
        """From `purge_step` on, TensorBoard drops the events of earlier starts."""
        logs = str(self.folder.path / files.LOGS)
        self.log = SummaryWriter(logs, purge_step=self.progress.steps + 1)
        return self.log

    def after_round(
        self, before: float, figures: dict[str, float], stop: Callable[[], bool]
    ) -> None:
        if not self.has_played:
            self._forget_logs()
        if self.passed(before, KEPT_SNAPSHOTS):
            self._save_policy(files.snapshot_name(self.progress.steps))
        figures = figures | {"time/fps": self.progress.steps / self.progress.seconds}
        is_due = self.passed(before, EVALUATIONS)
        self.metrics.add(self.progress, figures, always=is_due)
        if is_due and self._can_afford_evaluation() and not stop():
            self._evaluate()
        self._log(figures)
        if time.monotonic() - self.saved >= CHECKPOINT_SECONDS:
            self._save()
        self.watch(self.progress)

    def finish(self) -> None:
        evaluated = [evaluation.steps for evaluation in self.progress.evaluations]
        if self.progress.done == 1 and self.progress.steps not in evaluated:
            self._evaluate()  # resumed with a budget that was already spent
        self._save()

    def play_round(self, has_time: Callable[[], bool]) -> Round:
        try:
            return super().play_round(has_time)
        except DivergenceError as cause:
            self._save_policy(files.POLICY)
            steps, policy = self.progress.steps, str(self.folder.path / files.POLICY)
            raise DivergenceError(
                f"training diverged after {steps:,} steps: {cause}. The last good policy is "
                f"{policy!r}; start from it with a lower learning_rate"
            ) from None

    def _forget_logs(self) -> None:
        """A file that a program's command names is its own log if that has changed by now."""
        self.has_played, now = True, _program_files(self.plan)
        kept = {k: v for k, v in self.progress.fingerprint.items() if now.get(k, v) == v}
        self.update(fingerprint=kept)

    def _can_afford_evaluation(self) -> bool:
        """A young policy can drag its games out to many times their usual length."""
        affordable = self.evaluating <= MOST_EVALUATING * self.progress.seconds
        return affordable or self.plan.minutes is None or self.progress.done == 1

    def _evaluate(self) -> None:
        policy = self.learner.algorithm.policy()
        games, progress = self.plan.evaluation_games, self.progress
        evaluating = stopwatch(time.monotonic, self.evaluating)
        scores = tuple(
            evaluate(self.game, policy, name, rival, games, self.evaluation_seed)
            for name, rival in self.rivals.items()
        )
        self.evaluating = evaluating()
        latest = Evaluation(steps=progress.steps, seconds=progress.seconds, scores=scores)
        self.update(evaluations=(*progress.evaluations, latest))
        self._save()  # so that no score is shown which a kill could take back
        self._log({f"score/{score.opponent}": score.score for score in scores})
        self._save_curve()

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
        policy = self.learner.algorithm.policy().with_objective(self.plan.objective)
        self.folder.write(name, policy.packed(origin, path))

    def _save(self) -> None:
        """The policy comes first, so that a network too large for its file leaves nothing.

        The metrics come before the checkpoint, as a resumed run can drop rows but not make them.
        """
        self._save_policy(files.POLICY)
        self.folder.write_record(files.METRICS, self.metrics.text(self.progress))
        path = self.folder.path / files.CHECKPOINT
        checkpoint.CHECKPOINT_FILE.write(path, self.progress, self.learner.state())
        self.saved = time.monotonic()
