"""What a training loop relies on from reset to the last reward."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from pydantic import BaseModel

from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.record import SPECTATOR
from touchline.testing.moments import key_moments
from touchline.testing.play import legal_actions, play_randomly, random_action
from touchline.testing.tables import Table, default_table, every_table, main_tables, tagged


@every_table
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_every_seat_gets_its_final_reward(table: Table, reward: str) -> None:
    env, rng = table.started(reward=reward), np.random.default_rng(1)
    paid, received = (dict.fromkeys(env.agents, 0.0) for _ in range(2))
    retired = []
    for agent in env.agent_iter():
        _, since_last, terminated, truncated, _ = env.last(observe=False)
        received[agent] += since_last
        if terminated or truncated:
            retired.append(agent)
        env.step(None if terminated or truncated else random_action(env, rng))
        for other, amount in env.rewards.items():
            paid[other] += amount
    assert retired == env.possible_agents
    assert received == pytest.approx(paid)
    assert sum(received.values()) == pytest.approx(0, abs=1e-9)
    if reward == "outcome":
        assert max(received.values()) == (1 if " win" in env.describe().splitlines()[-1] else 0)


@every_table
@pytest.mark.parametrize("end", ["first", "last"])
def test_always_the_first_or_last_action_ends_by_the_rules_or_stalls_as_declared(
    table: Table, end: str
) -> None:
    env, decisions, limit = table.started(), 0, table.game.config.max_steps
    while not env.over and decisions < limit:
        if env.game.vector:
            env.step(np.full(len(env.game.vector), -1.0 if end == "first" else 1.0))
        else:
            env.step(legal_actions(env)[0 if end == "first" else -1])
        decisions += 1
    if end in table.contract.stalling_policies and table.contract.can_stall(table.game):
        assert (decisions, all(env.truncations.values())) == (limit, True)
    else:
        assert all(env.terminations.values())


@main_tables
def test_options_survive_a_reset(table: Table) -> None:
    env = table.env(max_steps=2)
    for seed in (0, None, 5):
        env.reset(seed=seed, options={"unknown to us": 1})
        assert len(play_randomly(env, np.random.default_rng(0))) == 2
        assert all(env.truncations.values())
        assert not any(env.terminations.values())
        assert not any(env.rewards.values())


@main_tables
def test_returned_arrays_are_the_callers(table: Table) -> None:
    env, rng = table.started(), np.random.default_rng(0)
    observed = env.observe(env.agent_selection)
    arrays = [*(observed.values() if isinstance(observed, dict) else [observed]), env.state()]
    kept = [array.copy() for array in arrays]
    play_randomly(env, rng, 3)
    env.last()
    assert all(map(np.array_equal, arrays, kept))


@every_table
def test_every_view_is_in_its_space_and_only_the_seat_to_act_has_moves(table: Table) -> None:
    spaces = table.env()  # each env would build its own
    for env in key_moments(table):
        assert env.state() in spaces.state_space
        for agent in env.agents:
            observed = env.observe(agent)
            assert observed in spaces.observation_space(agent)
            if not env.game.vector:
                assert observed["action_mask"].any() == (agent == env.agent_selection)


@tagged("bounds")
@every_table
def test_observe_writes_its_whole_row_and_nothing_past_it(table: Table) -> None:
    game, batch = table.game, table.batch(8)
    batch.reset()
    batch.playout(25)
    size, look = game.layout.size(game.seats), game.rules.compiled(single_step.look)
    low, high = game.layout.bounds(game.seats)
    for index in range(8):
        for seat in range(SPECTATOR, game.seats):
            rows = np.array([[fill] * (size + 4096) for fill in (77, 99)], dtype=game.layout.dtype)
            for row in rows:
                record = batch.records[index : index + 1].copy()
                look(record, seat, row[:size], np.empty(1, dtype=game.mask_dtype))
            assert np.array_equal(rows[0, :size], rows[1, :size])
            assert ((low <= rows[0, :size]) & (rows[0, :size] <= high)).all()
            assert (rows[0, size:] == 77).all()


@every_table
def test_action_names_read_back(table: Table) -> None:
    env = table.started()
    if env.game.vector:
        action = random_action(env, np.random.default_rng(0))
        assert np.array_equal(env.parse_action(env.action_name(action)), action)
        return
    for action in range(env.game.actions.total):
        assert env.parse_action(f" {env.action_name(action).upper()} ") == action


@main_tables
def test_pictures_keep_one_size_and_follow_the_game(table: Table) -> None:
    env: Any = table.started(render_mode="rgb_array", viewer="player_1")
    first = env.render()
    assert np.array_equal(first, env.picture("player_1"))
    play_randomly(env, np.random.default_rng(0))
    *_, last = env.frames()
    assert np.array_equal(last, env.render())
    assert last.shape == first.shape == env.picture().shape
    assert not np.array_equal(first, last)


def _undescribed(options: BaseModel) -> Iterator[str]:
    for name, field in type(options).model_fields.items():
        if isinstance(inner := getattr(options, name), BaseModel):
            yield from _undescribed(inner)
        elif not field.description:
            yield name


@default_table
def test_every_option_section_and_group_of_actions_is_described(table: Table) -> None:
    game = table.game
    sections = (*game.layout.shared, *game.layout.per_seat)
    assert [*_undescribed(game.config)] == []
    assert [section.name for section in sections if not section.meaning] == []
    assert [group.name for group in game.actions.groups if not group.meaning] == []
    assert [section.name for section in sections if section.low >= section.high] == []


@default_table
def test_the_contract_starts_with_the_default_and_has_every_table_size(table: Table) -> None:
    assert table.options == {}
    assert {other.game.seats for other in table.contract.tables} == set(table.game.table_sizes)
