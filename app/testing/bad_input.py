"""Bad input gets an error that names the cause, and leaves the game as it was."""

import re
from typing import Any

import numpy as np
import pytest

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import ActionError, OptionError, OrderError
from touchline.testing.moments import snapshot
from touchline.testing.play import legal_actions, play_randomly
from touchline.testing.tables import Table, continuous_tables, main_discrete_tables, main_tables


def illegal_action(env: GameEnv) -> int:
    return int(np.argmin(env.observe(env.agent_selection)["action_mask"]))


@main_tables
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_step": 5}, "unknown key 'max_step'; did you mean 'max_steps'"),
        ({"max_steps": 0}, "max_steps: should be greater than or equal to 1"),
        ({"max_steps": float("nan")}, "max_steps"),
        ({"max_steps": True}, "max_steps cannot be true"),
        ({"reward": "goals"}, "reward: should be 'outcome' or 'score'"),
        ({"first_player": 6}, "first_player"),
        ({"render_mode": "video"}, "render_mode 'video'"),
        ({"viewer": "player_9"}, "unknown agent 'player_9'"),
        ({"config": "no/such.toml"}, "cannot read config file 'no/such.toml'"),
    ],
)
def test_bad_options(table: Table, options: dict[str, Any], cause: str) -> None:
    with pytest.raises(OptionError, match=cause):
        table.env(**options)


@main_tables
def test_reset_refuses_options_that_it_would_ignore(table: Table) -> None:
    env = table.started()
    before, position = snapshot(env), env.position()
    mistakes: list[tuple[dict[str, Any], str]] = [
        ({"positon": position}, "did you mean 'position'"),
        ({"Position": position}, "did you mean 'position'"),
        (position, "is a key of a position"),
        ({"scenario": position}, "is a key of a position"),
        ({"start": position}, "For one game, give a position as"),
        ({"options": {"position": position}}, "give a position as"),
        ({"position": position, "max_step": 5}, "'max_steps' is fixed for an env"),
        ({"seed": 1}, r"reset\(seed="),
        *(({key: 1}, "a position") for key in env.game.position_model.model_fields),
        *(({key: 1}, "when you make the env") for key in env.game.config_model.model_fields),
    ]
    for options, cause in mistakes:
        with pytest.raises(OptionError, match=cause):
            env.reset(seed=1, options=options)
    assert snapshot(env) == before


@main_discrete_tables
def test_bad_actions(table: Table) -> None:
    env = table.started()
    before, illegal, total = snapshot(env), illegal_action(env), env.game.actions.total
    names = [re.escape(env.action_name(action)) for action in (illegal, legal_actions(env)[0])]
    for action, cause in [
        (illegal, "{}.* is not legal .*{}".format(*names)),
        *((outside, "outside 0 to") for outside in (-1, -2, total, np.int64(-3), 2**70)),
        *((wrong, "whole number") for wrong in (1.0, np.nan, None, True, "pass", [0], np.ones(2))),
    ]:
        with pytest.raises(ActionError, match=cause):
            env.step(action)
    assert snapshot(env) == before


@continuous_tables
def test_bad_vectors(table: Table) -> None:
    env, batch = table.started(), table.batch(2)
    batch.reset()
    before, records, size = snapshot(env), batch.records.tobytes(), len(env.game.vector)
    for action, cause in [
        (np.full(size, np.nan), "is nan"),
        (np.full(size, -np.inf), "is -inf"),
        (np.full(size, 1.01), "is 1.01"),
        (np.zeros(size + 1), "shape"),
        (0, "shape"),
        (None, "numbers"),
    ]:
        with pytest.raises(ActionError, match=cause):
            env.step(action)
        with pytest.raises(ActionError, match=cause):
            batch.step([action, action])
    assert snapshot(env) == before
    assert batch.records.tobytes() == records


@main_discrete_tables
def test_one_bad_action_changes_no_game_of_a_batch(table: Table) -> None:
    batch = table.batch(4)
    step = batch.reset()
    before, good = batch.records.tobytes(), batch.sample()
    for actions, cause in [
        ([*good[:3], np.argmin(step.action_mask[3])], "game 3: .* is not legal"),
        ([*good[:3], -2], "game 3: action -2 is outside"),
        (np.array([*good[:3], 2**64 - 2], dtype=np.uint64), "game 3: .* is outside"),
        (good[:3], r"shape \(4,\)"),
        (good[:, None], r"shape \(4,\)"),
        (good * np.nan, "whole numbers"),
        ([1, [2]], "shape"),
    ]:
        with pytest.raises(ActionError, match=cause):
            batch.step(actions)
    assert batch.records.tobytes() == before


@main_discrete_tables
def test_an_illegal_action_can_forfeit(table: Table) -> None:
    env, batch = table.started(on_illegal="forfeit"), table.batch(1, on_illegal="forfeit")
    offender, action = env.agent_selection, illegal_action(env)
    batch.reset()
    env.step(action)
    step = batch.step([action])
    assert all(env.terminations.values())
    assert env.rewards[offender] == min(env.rewards.values()) < 0
    assert step.rewards[0].tolist() == list(env.rewards.values())
    assert batch.game.ending_name(step.ending[0]) == "forfeit"


@main_discrete_tables
def test_an_illegal_action_can_become_a_random_one(table: Table) -> None:
    env, batch = table.started(on_illegal="random"), table.batch(1, on_illegal="random")
    batch.reset()
    action = illegal_action(env)
    env.step(action)
    batch.step([action])
    assert env.position()["steps"] == 1
    assert not env.over
    assert batch.env(0).position() == env.position()


@main_tables
def test_calls_out_of_order(table: Table) -> None:
    env, batch = table.env(max_steps=2), table.batch(2)
    for early in (
        lambda: env.step(0),
        lambda: env.observe("player_0"),
        lambda: next(env.agent_iter()),
        env.last,
        env.state,
        env.position,
        env.describe,
        lambda: batch.step([0, 0]),
        batch.sample,
    ):
        with pytest.raises(OrderError, match="reset"):
            early()
    env.reset()
    actions = play_randomly(env, np.random.default_rng(0))
    with pytest.raises(OrderError, match="over"):
        env.step(actions[0])
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(OrderError, match="over"):
        env.step(None)


@main_tables
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 2.5}, "num_envs"),
        ({"num_envs": 2**31 - 1}, "GiB of memory"),
        ({"num_envs": 1, "threads": 0}, "threads"),
        ({"num_envs": 1, "seed": -1}, "seed"),
        ({"num_envs": 1, "seed": "1"}, "seed"),
    ],
)
def test_bad_batches(table: Table, arguments: dict[str, Any], cause: str) -> None:
    with pytest.raises(OptionError, match=cause):
        Batch(table.game, **arguments)
