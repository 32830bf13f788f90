"""A batch does all that one env does, row by row."""

import numpy as np
import pytest

from touchline.agents import Views, load_agent
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.testing.same_game import flat
from touchline.testing.tables import Table, every_table, main_tables


def under_way(table: Table, size: int = 6, threads: int = 1, autoreset: bool = True) -> Batch:
    """Games at different stages."""
    batch = table.batch(size, 3, threads, autoreset=autoreset)
    batch.reset()
    for stage in range(24):
        batch.step(batch.sample(), where=np.arange(size) % 6 * 4 >= stage)
    return batch


def positions(batch: Batch) -> list[object]:
    return [batch.env(row).position() for row in range(batch.num_envs)]


@every_table
def test_states_and_views_are_those_of_each_games_env(table: Table) -> None:
    batch, game = under_way(table), table.game
    seats, states = np.arange(6) % game.seats, batch.state()
    mixed, last = batch.observe(seats), batch.observe(game.seats - 1)
    for row in range(6):
        env = batch.env(row)
        views = [flat(env.observe(agent)) for agent in env.possible_agents]
        to_act = [agent == env.agent_selection for agent in env.possible_agents]
        assert np.array_equal(states[row], env.state())
        assert np.array_equal(states[row, : -game.num_secrets or None], np.hstack([*views, to_act]))
        assert np.array_equal([mixed[row], last[row]], [views[seats[row]], views[-1]])
    assert all(state in batch.state_space for state in states)
    assert np.abs(states / game.state_scale).max() <= 1
    assert np.abs(mixed / game.observation_scale).max() <= 1


@main_tables
def test_a_game_that_is_held_is_not_changed_by_the_wait(table: Table) -> None:
    held, plain, rng = table.batch(4), table.batch(4), np.random.default_rng(0)
    held.reset()
    plain.reset()
    for _ in range(150):
        actions, some = plain.sample(), rng.random(4) < 0.5
        expected, paid, ended = plain.step(actions), np.zeros((4, table.game.seats)), np.zeros(4)
        for where in (some, ~some):
            ignored = actions.copy()
            ignored[~where] = -99
            step = held.step(ignored, where=where)
            paid, ended = paid + step.rewards, ended + step.terminated
        assert np.array_equal(step.observation, expected.observation)
        assert paid.tolist() == expected.rewards.tolist()
        assert ended.tolist() == expected.terminated.tolist()
    assert positions(held) == positions(plain)


@main_tables
def test_without_autoreset_a_game_waits_at_its_end_while_any_agent_plays_on(table: Table) -> None:
    batch, agent = table.batch(4, autoreset=False), load_agent("random", table.game)
    step, paid = batch.reset(), np.zeros((4, table.game.seats))
    envs = [table.started(seed) for seed in range(4)]
    for seed in range(table.game.config.max_steps + 1):
        actions = agent(Views.of(batch, seed))
        for env, action in zip(envs, actions, strict=True):
            if not env.over:
                env.step(action)
        step = batch.step(actions)
        paid += step.rewards
        assert (step.terminated | step.truncated).tolist() == [env.over for env in envs]
        if all(env.over for env in envs):
            break
    assert positions(batch) == [env.position() for env in envs]
    assert paid.tolist() == [list(env.rewards.values()) for env in envs]
    assert step.action_mask.all()
    for copy in (batch.clone(), batch.determinize(seed=0)):
        assert np.array_equal(copy.last().winners, step.winners)
        assert np.array_equal(copy.step(copy.sample()).terminated, step.terminated)
    step = batch.reset(where=np.array([True, False, False, False]))
    envs[0].reset()
    assert (step.terminated | step.truncated).tolist() == [False, True, True, True]
    assert positions(batch) == [env.position() for env in envs]


@main_tables
def test_without_autoreset_a_playout_stops_at_each_games_end(table: Table) -> None:
    batch = table.batch(8, autoreset=False)
    step = batch.reset()
    assert batch.playout(table.game.config.max_steps) == 8
    assert (step.terminated | step.truncated).all()
    assert np.array_equal(step.rewards > 0, step.winners)
    assert batch.playout(5) == 0


@main_tables
def test_a_clone_has_the_same_future_and_leaves_the_original_alone(table: Table) -> None:
    batch, rows = under_way(table), [5, 0, 5, 2]
    twin, before = batch.clone(rows), positions(batch)
    assert np.array_equal(twin.last().observation, batch.last().observation[rows])
    assert np.array_equal(twin.last().action_mask, batch.last().action_mask[rows])
    twin.playout(60)
    assert positions(batch) == before
    batch.playout(60)
    assert positions(twin) == [positions(batch)[row] for row in rows]


@every_table
def test_determinized_copies_lie_side_by_side_and_are_those_of_an_env(table: Table) -> None:
    batch = under_way(table)
    for copies in (batch.determinize(copies=3, seed=10), Views.of(batch).batch(copies=3, seed=10)):
        assert np.array_equal(copies.last().observation, batch.last().observation.repeat(3, axis=0))
        assert np.array_equal(copies.last().action_mask, batch.last().action_mask.repeat(3, axis=0))
        for row, position in enumerate(positions(copies)):
            env = batch.env(row // 3)
            assert position == env.determinize(env.agent_selection, copies.seeds[row]).position()


@main_tables
def test_threads_change_no_state_view_or_copy(table: Table) -> None:
    def results(batch: Batch) -> list[bytes]:
        with batch, batch.determinize(2, seed=0) as copies, batch.clone() as twin:
            arrays = batch.state(), batch.observe(1), copies.records, twin.records
            return [array.tobytes() for array in arrays]

    assert results(under_way(table, 800, threads=3)) == results(under_way(table, 800))


@main_tables
def test_only_untouched_records_of_the_same_options_are_taken_over(table: Table) -> None:
    batch, records = under_way(table), under_way(table).records
    edited, before = records.copy(), positions(batch)
    edited["seat"][4] = 100
    longer = table.started(max_steps=table.game.config.max_steps + 1)
    for wrong, cause in [
        (edited, "record 4 .* was edited"),
        (longer.records, "another max_steps"),
        (table.started(reward="score").records, "other options"),
        (table.batch(2).records, "no game yet"),
        (np.zeros(3), "not records of"),
        *(
            (shaped, r"shape \(N,\)")
            for shaped in (records[0], records[:0], records[:, None], [records])
        ),
    ]:
        for taker in (batch, table.env()):
            with pytest.raises(OptionError, match=cause):
                taker.resume(wrong)  # type: ignore[arg-type]
    assert positions(batch) == before
    joined = np.concatenate([records[::-2].copy(), Views.of(batch).worlds()[:3]])
    expected = batch.last().observation[[5, 3, 1]]
    assert np.array_equal(batch.resume(joined).observation[:3], expected)
