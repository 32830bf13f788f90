"""What users wait for: a network that plays itself, the expert's search, and training."""

import contextlib
import importlib.util
import itertools
from collections.abc import Iterator
from typing import cast

from touchline.agents.registry import load_agent
from touchline.agents.search.agent import Search
from touchline.agents.search.likelihood import self_play_states
from touchline.agents.views import Views
from touchline.arena.match import Match
from touchline.benchmarks.timing import Key, Workload
from touchline.envs.catalog import distinct_name
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import exported
from touchline.envs.core.thread_pool import ONE_THREAD

NETWORK, EXPERT, TRAINING = "network self-play", "expert", "training"
POLICY, _GAMES, _DECISIONS = "pretrained_v1", 256, 32


def can_train() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "tensorboard", "matplotlib")))


def self_play(game: AnyGame, seed: int) -> Workload:
    match = Match(game, [POLICY] * game.config.sides, seed)
    return Workload(Key(distinct_name(game), NETWORK), lambda: match.play(_GAMES).decisions)


def _expert(game: AnyGame, seed: int) -> Workload:
    """In positions from its network's games, of which it searches only those in doubt."""
    expert = cast(Search, load_agent("expert_v0", game))
    positions = self_play_states(game, load_agent(POLICY, game), _DECISIONS, seed)
    batch, views = Batch(game, _DECISIONS, seed), []
    for states in itertools.islice(positions, 16):
        batch.resume(exported(game, states))
        views.append(Views.of(batch, seed))
    turns = itertools.cycle(views)
    return Workload(
        Key(distinct_name(game), EXPERT),
        lambda: len(expert(next(turns))),
        totals=lambda: {"simulations": expert.simulations_made},
    )


def _training(game: AnyGame, seed: int) -> Workload:
    """PPO with the game's own settings, in rounds that are cut to one minibatch."""
    import torch

    from touchline.agents.training.learner import Learner
    from touchline.agents.training.plan import Progress, make_plan, training_game
    from touchline.agents.training.worker import computing_on

    usual = make_plan(game, steps=1).settings
    short = {"n_steps": max(usual["batch_size"] // usual["num_envs"], 2)}
    plan = make_plan(game, steps=1, settings=short | {"warm_start": 0})
    learner = Learner(training_game(game), plan, torch.device("cpu"), ONE_THREAD)
    learner.begin(seed)
    learner.games.reset(seed)
    learner.admit(0, learner.algorithm.policy())
    progress = Progress(plan=plan)

    def run() -> int:
        with computing_on(1):
            return learner.algorithm.learn(progress, lambda: True).steps

    return Workload(Key(distinct_name(game), TRAINING), run)


def workloads(game: AnyGame, seed: int, slow_too: bool) -> Iterator[Workload]:
    slow = _expert, *[_training] * can_train()
    for make in (self_play, *slow * slow_too):
        with contextlib.suppress(OptionError):  # no network is shipped for this game or table
            yield make(game, seed)
