"""A seed and the actions fix a game, whichever env, process or thread plays it."""

import hashlib
import os
import pickle
import subprocess
import sys
from typing import Any

import numpy as np
import pytest

from touchline.envs.core.batch import Batch
from touchline.testing.tables import Table, default_table, every_table, main_tables, tagged


def digest(batch: Batch, games: int = 4, steps: int = 300) -> str:
    """A hash of all that the first `games` of a batch show in random play."""
    total, step = hashlib.sha256(), batch.reset()
    for _ in range(steps):
        step = batch.step(batch.sample())
        ended = (step.terminated | step.truncated)[:games]
        for name, array in step._asdict().items():
            rows = array[:games][ended] if name == "final_observation" else array[:games]
            total.update(rows.tobytes())
    return total.hexdigest()


def flat(observed: Any) -> Any:
    return observed["observation"] if isinstance(observed, dict) else observed


@tagged("quick")
@every_table
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_aec_and_batch_play_the_same_games(table: Table, reward: str) -> None:
    batch = table.batch(3, seed=5, reward=reward)
    env = table.started(seed=batch.seeds[2], reward=reward)
    step, finished = batch.reset(), 0
    while finished < 2:
        observed = env.observe(env.agent_selection)
        assert env.agent_selection == f"player_{step.seat[2]}"
        assert flat(observed).tobytes() == step.observation[2].tobytes()
        if not env.game.vector:
            assert observed["action_mask"].tobytes() == step.action_mask[2].tobytes()
        actions = batch.sample()
        env.step(actions[2])
        step = batch.step(actions)
        assert list(env.rewards.values()) == step.rewards[2].tolist()
        assert env.terminations["player_0"] == step.terminated[2]
        assert env.truncations["player_0"] == step.truncated[2]
        if env.over:
            for seat, agent in enumerate(env.agents):
                assert np.array_equal(flat(env.observe(agent)), step.final_observation[2, seat])
            finished += 1
            env.reset()


@main_tables
def test_threads_and_batch_size_change_no_game(table: Table) -> None:
    expected = digest(table.batch(37), games=37)
    for size, threads in ((37, 2), (37, 5), (100, 3)):
        with table.batch(size, threads=threads) as batch:
            assert digest(batch, games=37) == expected
    assert digest(table.batch(37, seed=1), games=37) != expected


_REPLAY = """
import pickle, sys
from touchline.testing.same_game import Batch, digest
print(*(digest(Batch(game, 4, seed=range(4))) for game in pickle.load(sys.stdin.buffer)))
"""


@tagged("quick")
@default_table
def test_another_process_plays_the_same_games(table: Table) -> None:
    tables = table.contract.main_tables
    expected, games = [digest(one.batch(4)) for one in tables], [one.game for one in tables]
    environment = os.environ | {"PYTHONHASHSEED": "123", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", _REPLAY]
    printed = subprocess.check_output(command, input=pickle.dumps(games), env=environment)
    assert printed.decode().splitlines()[-1].split() == expected


@main_tables
@pytest.mark.parametrize("threads", [1, 2])
def test_a_playout_is_random_steps_without_the_observations(table: Table, threads: int) -> None:
    stepped, unobserved = table.batch(5, max_steps=150), table.batch(5, 0, threads, max_steps=150)
    stepped.reset()
    reached, ended = unobserved.reset(), 0
    for _ in range(400):
        step = stepped.step(stepped.sample())
        ended += (step.terminated | step.truncated).sum()
    assert unobserved.playout(400) == ended > 0
    assert np.array_equal(reached.observation, step.observation)
    assert unobserved.env(4).position() == stepped.env(4).position()


@main_tables
def test_nothing_of_an_earlier_game_shows_in_the_next(table: Table) -> None:
    used = table.batch(8)
    used.reset()
    used.playout(333)
    step, fresh = used.reset(seed=range(9, 17)), table.batch(8, seed=9)
    expected = fresh.reset()
    for _ in range(600):
        assert np.array_equal(step.observation, expected.observation)
        assert np.array_equal(step.rewards, expected.rewards)
        step, expected = used.step(used.sample()), fresh.step(fresh.sample())
    assert used.env(0).position() == fresh.env(0).position()
