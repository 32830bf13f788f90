"""A `Runner` plays a policy in compiled code, and on any number of threads."""

import contextlib

import numpy as np
import pytest

from tests.games import NAMES
from touchline.agents import load_agent
from touchline.agents.abilities import abilities
from touchline.agents.running.runner import Runner
from touchline.arena.script import Script
from touchline.envs.catalog import find_game
from touchline.envs.core.thread_pool import Threads


def played(game, agents, size, threads=1):
    """The records at the end, and each game's logged moves."""
    seeds = np.arange(size, dtype=np.uint64)
    with contextlib.closing(Threads(threads)) as pool:
        runner = Runner(game, agents, size, pool)
        runner.keep_moves()
        runner.seed(seeds, seeds)
        runner.deal(slice(None), np.tile(np.arange(game.seats) % len(agents), (size, 1)))
        runner.run()
    return runner.states.tobytes(), [part.tolist() for part in Script.of(runner)]


@pytest.mark.parametrize("name", NAMES)
def test_it_makes_the_moves_that_the_agent_makes_when_it_is_called(name):
    game = find_game(name).with_options(max_steps=300)
    agents = [load_agent(one, game) for one in ("pretrained_v1", "pretrained_v0,temperature=0")]
    called = [lambda views, agent=agent: agent(views) for agent in agents]
    turns = [abilities(agent).compiled_turn(game) for agent in agents + called]
    assert [turn is not None for turn in turns] == [True, True, False, False]
    assert played(game, agents, 6) == played(game, called, 6)


@pytest.mark.parametrize("keeps_histories", [False, True])
def test_threads_change_no_move(keeps_histories):
    game = find_game("card_battler").with_options()
    heuristic = load_agent("heuristic", game)
    agents = [
        load_agent("pretrained_v0", game),
        heuristic.__call__ if keeps_histories else heuristic,
    ]
    assert played(game, agents, 777, threads=3) == played(game, agents, 777)
