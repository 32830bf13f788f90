"""Histories, information states and episodes recall all that a seat saw, and leak nothing."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest

from touchline.agents import Views, load_agent
from touchline.agents.views import Agent
from touchline.arena import Match
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import NEWS_KEPT
from touchline.envs.core.game import copy_of
from touchline.testing.moments import numbers_seen_by
from touchline.testing.play import play_randomly, random_action
from touchline.testing.tables import Table, every_table, hidden_card_tables, main_tables

Channel = Callable[[GameEnv, str], object]
CHANNELS: dict[str, Channel] = {
    "history": lambda env, agent: env.history(agent),
    "information_state": lambda env, agent: env.information_state(agent),
    "news": lambda env, agent: env.describe(agent, since_last_decision=True),
}


def stages(table: Table, seed: int = 0) -> Iterator[GameEnv]:
    env, rng = table.started(seed), np.random.default_rng(seed)
    for decisions in (0, 1, 2, 5, 20, 30):
        play_randomly(env, rng, decisions)
        yield env


def assert_blind_to_hidden_cards(table: Table, channel: Channel) -> None:
    """The copies have other hidden cards; nor do they tell the other seats what was true."""
    for seed, env in enumerate(stages(table)):
        for agent in env.agents:
            twin = env.determinize(agent, seed)
            assert channel(twin, agent) == channel(env, agent)
            again = twin.determinize(agent, seed + 99).determinize(agent, seed)
            assert all(channel(twin, other) == channel(again, other) for other in env.agents)


def assert_blind_to_the_deal(table: Table, channel: Channel) -> None:
    """Two real games that start with other hidden cards, for as long as they look alike."""
    rng = np.random.default_rng(0)
    for seed in range(6):
        start = table.started(seed)
        agent = start.possible_agents[seed % table.game.seats]
        one, other = table.env(), table.env()
        for copy, env in enumerate((one, other)):
            position = start.determinize(agent, 2 * seed + copy).position()
            env.reset(options={"position": position | {"rng": start.position()["rng"]}})
        for _ in range(20):
            if one.over or _looks(one, agent) != _looks(other, agent):
                break
            assert channel(one, agent) == channel(other, agent)
            action = random_action(one, rng)
            legal = table.game.vector or other.last()[0]["action_mask"][action]
            if one.agent_selection != other.agent_selection or not legal:
                break
            one.step(action)
            other.step(action)


def _looks(env: GameEnv, agent: str) -> object:
    return numbers_seen_by(env, agent), env.describe(agent), env.history()


@main_tables
@pytest.mark.parametrize("channel", CHANNELS)
def test_recall_gives_no_hidden_card_away(table: Table, channel: str) -> None:
    assert_blind_to_hidden_cards(table, CHANNELS[channel])
    assert_blind_to_the_deal(table, CHANNELS[channel])


@hidden_card_tables
@pytest.mark.parametrize("channel", CHANNELS)
def test_a_leak_planted_in_recall_is_caught(table: Table, channel: str) -> None:
    def leaky(env: GameEnv, agent: str) -> object:
        neighbour = env.possible_agents[env.possible_agents.index(agent) - 1]
        return CHANNELS[channel](env, agent), CHANNELS[channel](env, neighbour)

    for check in (assert_blind_to_hidden_cards, assert_blind_to_the_deal):
        with pytest.raises(AssertionError):
            check(table, leaky)


@main_tables
def test_a_pickled_determinized_copy_holds_nothing_of_the_true_game(table: Table) -> None:
    env = table.started()
    play_randomly(env, np.random.default_rng(0), 3)
    true_stream, twin = env._history._start.states["rng"].tobytes(), env.determinize("player_0", 1)
    assert true_stream in pickle.dumps(env)
    assert true_stream not in (content := pickle.dumps(twin))
    assert pickle.loads(content).history("player_0") == env.history("player_0")


@main_tables
def test_a_history_only_grows_and_holds_every_event_and_own_move(table: Table) -> None:
    env, rng = table.started(), np.random.default_rng(0)
    told: dict[str, list[str]] = {agent: [] for agent in env.agents}
    chosen: dict[str, list[str]] = {agent: [] for agent in env.agents}
    keys, since = set[str](), dict.fromkeys(env.agents, 0)
    while not env.over and len(keys) < 120:
        agent, events = env.agent_selection, env.history()
        for other, earlier in told.items():
            told[other] = env.history(other)
            assert told[other][: len(earlier)] == earlier
        assert [line for line in told[agent] if line in set(events)] == events
        assert [line for line in told[agent] if line.startswith("You choose")] == chosen[agent]
        assert "".join(f"\n  {line}" for line in events[-NEWS_KEPT:]) in env.describe(agent)
        missed = "".join(f"\n  {line}" for line in events[since[agent] :])
        heading = "\nSince your last decision:" if missed else ""
        assert f"{heading}{missed}\n" in env.describe(agent, since_last_decision=True)
        assert env.information_state(agent) not in keys
        keys.add(env.information_state(agent))
        action, since[agent] = random_action(env, rng), len(events)
        chosen[agent].append(f"You choose: {env.action_name(action)}")
        env.step(action)


@every_table
def test_no_single_move_announces_more_events_than_a_record_keeps(table: Table) -> None:
    """A history would lose the earlier ones. A ring that has gone round has no empty place."""
    env, rng = table.started(), np.random.default_rng(0)
    act_once = table.game.rules.compiled(single_step.act_once)
    states, no_vector = copy_of(env.records), np.empty(0, dtype=np.float32)
    for _ in range(1500):
        if not (legal := members(states["legal"][0])):
            env.reset()
            states = copy_of(env.records)
            if table.game.vector:
                return
            continue
        states["news"], states["next_news"] = 0, 0
        act_once(states, legal[rng.integers(len(legal))], no_vector)
        assert states["next_news"][0] == np.count_nonzero(states["news"]) % NEWS_KEPT


def recorder(game: Any, seen: dict[int, list[Any]]) -> Agent:
    """Plays at random, and notes by episode what it was shown and what it did."""
    agent = load_agent("random", game)

    def act(views: Views) -> Any:
        actions = agent(views)
        for row, episode in enumerate(views.episode.tolist()):
            assert views.first[row] == (episode not in seen)
            shown = int(views.seat[row]), views.information_state(row), views.history(row)
            seen.setdefault(episode, []).append(shown)
        return actions

    return act


@main_tables
def test_agents_in_a_match_get_an_episode_a_seat_and_the_history_that_an_env_gives(
    table: Table,
) -> None:
    game, seen = table.env(max_steps=140).game, dict[int, list[Any]]()
    match = Match(game, [recorder(game, seen), *["random"] * (game.seats - 1)], seed=4)
    match.play(2)
    assert [{seat for seat, *_ in shown} for shown in seen.values()] == [{0}, {1}]
    expected = [
        (0, env.information_state("player_0"), env.history("player_0"))
        for env in match.watch(GameEnv(game))
        if not env.over and env.agent_selection == "player_0"
    ]
    assert next(iter(seen.values())) == expected


@main_tables
def test_a_batch_with_histories_plays_and_recalls_as_an_env_does(table: Table) -> None:
    batch, plain = (table.batch(2, 5, max_steps=12, history=kept) for kept in (True, False))
    env, seen = table.started(6, max_steps=12), dict[int, list[Any]]()
    agent, step = recorder(batch.game, seen), batch.reset()
    plain.reset()
    for seed in range(30):
        views, actor = Views.of(batch, seed), env.agent_selection
        copies = batch.clone([1]).env(0), batch.determinize(2, seed).env(3), views.determinize(1)
        assert all(copy.history(actor) == views.history(1) == env.history(actor) for copy in copies)
        actions = agent(views)
        assert all(map(np.array_equal, batch.step(actions), plain.step(actions)))
        env.step(actions[1])
        if step.terminated[1] or step.truncated[1]:
            env.reset()
    assert len(seen) >= 4
