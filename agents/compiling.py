"""What there is to compile for a game, in jobs that can run side by side."""

import contextlib
from collections.abc import Iterable
from functools import partial

import numpy as np

from touchline.agents.loading import VERSIONED, load_agent
from touchline.agents.network.turn import CompiledTurn, plays_compiled
from touchline.agents.policy import PolicyAgent
from touchline.agents.runner import Runner
from touchline.agents.search.agent import Search
from touchline.agents.views import Agent, Views
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.side_by_side import Job
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame

_NO_ROWS = np.empty(0, np.int64)


def _matches(game: AnyGame) -> None:
    runner = Runner(game, [], 0)
    runner.run()
    runner.illegal(_NO_ROWS, _NO_ROWS)
    runner.seeds_to_act(_NO_ROWS)


def _turn(game: AnyGame, agent: Agent) -> None:
    if isinstance(agent, PolicyAgent):
        CompiledTurn(agent, 0, Runner(game, [agent], 0).arrays)
    else:
        agent(Views(game, game.new_records(0), _NO_ROWS, np.empty(0, np.uint64)))


def match_jobs(game: AnyGame, agents: Iterable[tuple[str, Agent]]) -> list[Job]:
    """For a match of these named agents. It plays no move, and calls no code of a user's."""
    own = {}
    for name, agent in agents:
        if isinstance(agent, Search) and agent.parts.are_compiled(game):
            own[name] = agent
        elif plays_compiled(agent, game):
            own = {name: agent} | own  # last in line, as it shares the least with the others
    turns = [Job(name, partial(_turn, game, agent)) for name, agent in reversed(own.items())]
    return [Job("matches", partial(_matches, game)), *turns]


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
    agents = {}
    for name in VERSIONED:
        with contextlib.suppress(OptionError):
            agents[name] = load_agent(name, game)
    quick = [agent for agent in agents.values() if not isinstance(agent, Search)]
    return [
        *match_jobs(game, agents.items()),
        Job("batch", partial(_batch, game)),
        Job("env", partial(_env, game)),
        Job("agents", partial(_direct_calls, game, quick)),
    ]
