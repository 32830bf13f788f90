"""What there is to compile for a game, in jobs that can run side by side."""

import contextlib
from collections.abc import Callable, Hashable, Iterable
from functools import partial

import numpy as np

from touchline.agents.abilities import abilities
from touchline.agents.registry import VERSIONED, load_agent
from touchline.agents.running.runner import Runner
from touchline.agents.views import Agent, Views
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.cache import added_to
from touchline.envs.core.compiled.side_by_side import Job
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

_NO_ROWS = np.empty(0, np.int64)
Builder = Callable[[list[Job]], object]
_builders: list[Builder] = []


def built_by(builder: Builder) -> contextlib.AbstractContextManager[None]:
    """Within the block, `builder` gets the jobs of each match before it is played.

    Only the command line has one, as a library should not fork its caller.
    """
    return added_to(_builders, builder)


def prepare_match(game: AnyGame, agents: Iterable[Agent]) -> None:
    if _builders:
        _builders[-1](match_jobs(game, agents))


def _matches(game: AnyGame) -> None:
    runner = Runner(game, [], 0)
    runner.run()
    runner.illegal(_NO_ROWS, _NO_ROWS)
    runner.seeds_to_act(_NO_ROWS)


def match_jobs(game: AnyGame, agents: Iterable[Agent]) -> list[Job]:
    """One for each entry point that they need. No move is played, and no user's code called."""
    jobs: dict[Hashable, Job] = {None: Job(f"{game.name} matches", partial(_matches, game))}
    for agent in agents:
        jobs |= abilities(agent).compile_jobs(game)
    return list(jobs.values())


def _env(game: AnyGame) -> None:
    env = GameEnv(game)
    env.reset(seed=0)
    env.last()
    env.state()
    env.history()
    env.determinize(env.agent_selection)
    with contextlib.suppress(OptionError):  # a game need not have positions
        env.reset(options={"position": env.position()})


def _batch(game: AnyGame) -> None:
    batch = Batch(game, 2, seed=0)
    batch.reset()
    batch.playout(1)
    batch.sample()  # only a second sample has an entry point of its own
    batch.step(batch.sample())
    batch.observe(0)
    batch.state()
    batch.determinize()


def _direct_calls(game: AnyGame, agents: list[Agent]) -> None:
    """An agent that is called with views, as in training, plays by other entry points."""
    env = GameEnv(game)
    env.reset(seed=0)
    for agent in agents:
        agent(Views.of(env, 0))


def all_jobs(game: AnyGame) -> list[Job]:
    """The first lowers the rules, which the others then find on disk."""
    agents = []
    for name in VERSIONED:
        with contextlib.suppress(OptionError):
            agents.append(load_agent(name, game))
    quick = [agent for agent in agents if not abilities(agent).is_slow]
    return [
        *match_jobs(game, agents),
        Job(f"{game.name} batch", partial(_batch, game)),
        Job(f"{game.name} env", partial(_env, game)),
        Job(f"{game.name} agents", partial(_direct_calls, game, quick)),
    ]
