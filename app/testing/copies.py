"""Clone, deepcopy, pickle and position all keep a game in progress."""

import copy
import json
import pickle
from typing import Any

import numpy as np
import pytest

from touchline.envs.core.errors import PositionError
from touchline.testing.moments import future, key_moments, late_moments, snapshot
from touchline.testing.play import play_randomly
from touchline.testing.tables import Table, every_table, main_tables

COPIERS: dict[str, Any] = {
    "clone": lambda env: env.clone(),
    "deepcopy": copy.deepcopy,
    "pickle": lambda env: pickle.loads(pickle.dumps(env)),
}


@main_tables
@pytest.mark.parametrize("how", COPIERS)
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(table: Table, how: str) -> None:
    for env in late_moments(table, 3):
        before, twin = snapshot(env), COPIERS[how](env)
        expected = future(twin)
        assert snapshot(env) == before
        assert future(env) == expected


@main_tables
@pytest.mark.parametrize("how", ["deepcopy", "pickle"])
def test_a_copied_batch_goes_on_alike(table: Table, how: str) -> None:
    batch = table.batch(4, threads=2)
    batch.reset()
    batch.playout(30)
    twin = COPIERS[how](batch)
    for _ in range(50):
        step, twin_step = batch.step(batch.sample()), twin.step(twin.sample())
        assert all(map(np.array_equal, step, twin_step))


@every_table
def test_a_position_restores_the_game_in_every_phase(table: Table) -> None:
    loaded = table.env()
    for env in key_moments(table):
        position = json.loads(json.dumps(env.position(), allow_nan=False))
        loaded.reset(seed=99, options={"position": position})
        assert snapshot(loaded) == snapshot(env)
        assert future(loaded, 25) == future(env, 25)


@main_tables
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"game": "chess_v0"}, "chess_v0"),
        ({"weather": "rain"}, "unknown key 'weather'"),
        ({"rng": "lucky"}, "rng"),
        ({"steps": 2**31}, "max_steps"),
        ({"news": [[127, 0, 0, 0]]}, "no event"),
        ({"ended": "forfeit"}, "already ended"),
    ],
)
def test_a_bad_position_is_refused_and_changes_nothing(
    table: Table, change: dict[str, Any], cause: str
) -> None:
    env = table.started()
    play_randomly(env, np.random.default_rng(0), 3)
    before = snapshot(env)
    with pytest.raises(PositionError, match=cause):
        env.reset(seed=1, options={"position": {**env.position(), **change}})
    assert snapshot(env) == before
