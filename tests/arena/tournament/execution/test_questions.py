"""What an entrant's process is sent depends on nothing that its seat cannot know."""

import pickle

import numpy as np
import pytest

from touchline.agents import load_agent
from touchline.agents.running.runner import Runner
from touchline.arena.tournament.execution.questions import Questions
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import copy_of

ROW, SEED = np.array([0]), np.array([77], dtype=np.uint64)
TABLES = [("card_battler", 2), ("card_battler", 4), ("champion", 3), ("booked", 3)]


def dealt(game, size=1, seed=0):
    seeds = np.arange(size, dtype=np.uint64) + np.uint64(seed)
    runner = Runner.dealt(game, [None], np.zeros((size, game.seats), np.int64), seeds, seeds)
    runner.run()
    return runner


def sent(runner):
    """All that a process can get for this decision, as it goes down the pipe."""
    asked = Questions(runner)
    question = asked.about(ROW, SEED)
    past = asked.unsent_past(0, 0, int(question.episode_keys[0]))
    return pickle.dumps(question._replace(episode_keys=None)), past


def looks(env, agent):
    return env.information_state(agent), env.describe(agent), env.history()


def twins(game, seed):
    """Two real games with other hidden cards, at each decision while they look alike to a seat."""
    start, rng = GameEnv(game), np.random.default_rng(seed)
    start.reset(seed=seed)
    for _ in range(10 * (seed % 4)):
        start.step(rng.choice(start.last()[0]["action_mask"].nonzero()[0]))
    agent, envs, runners = start.agent_selection, [], []
    for copy in range(2):
        envs.append(env := GameEnv(game))
        env.reset(options={"position": start.determinize(agent, 2 * seed + copy).position()})
        runners.append(runner := dealt(game))
        runner.start_at(0, copy_of(env._history._start.states))
        runner.run()
    while not any(env.over for env in envs) and looks(envs[0], agent) == looks(envs[1], agent):
        if envs[0].agent_selection != envs[1].agent_selection:
            return
        if envs[0].agent_selection == agent:
            assert runners[0].states.tobytes() != runners[1].states.tobytes()
            yield runners
        shared = np.logical_and(*(env.last()[0]["action_mask"] for env in envs)).nonzero()[0]
        if not len(shared):
            return
        action = rng.choice(shared)
        for env, runner in zip(envs, runners, strict=True):
            env.step(action)
            runner.submit(ROW, np.array([action]))
            runner.run()


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_two_games_that_a_seat_cannot_tell_apart_are_sent_alike(name, players):
    game, compared = find_game(name).with_options(players=players), 0
    for seed in range(12):
        for one, other in twins(game, seed):
            assert sent(one) == sent(other)
            compared += 1
    assert compared > 12


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_no_byte_is_left_of_the_true_cards_at_any_stage(name, players):
    """Nor of the moves that others made unseen, or of the stream that deals."""
    game, size = find_game(name).with_options(players=players), 32
    runner, other, agent = dealt(game, size), dealt(game, size), load_agent("random", game)
    for _ in range(300):
        if not len(rows := np.flatnonzero(~runner.over)):
            break
        views, seeds = runner.views(rows), rows.astype(np.uint64)
        other._arrays.states[rows] = views._redealt(views.seeds)
        true, made_up = (Questions(one).about(rows, seeds).worlds for one in (runner, other))
        assert np.array_equal(true, made_up)
        runner.submit(rows, agent(views))
        runner.run()


def test_the_stream_that_will_spoil_the_flicks_is_not_sent():
    game = find_game("fito_football").with_options()
    runner, agent = dealt(game), load_agent("random", game)
    while not runner.states["last_shot"]["rng"][0]:
        runner.submit(ROW, agent(runner.views(ROW)))
        runner.run()
    for stream in (runner.states["last_shot"]["rng"], runner.states["rng"]):
        assert stream.tobytes() not in sent(runner)[0]
        assert stream.tobytes() not in runner.views(ROW)._redealt(np.ones(1, np.uint64)).tobytes()


def test_episodes_owe_nothing_to_the_deal_and_link_no_seats():
    runner = dealt(find_game("card_battler").with_options())
    keys = [Questions(runner)._keys for _ in range(2)]
    assert len(np.unique(keys)) == 4


def test_a_process_gets_the_past_only_of_decisions_that_it_was_asked():
    runner = dealt(find_game("card_battler").with_options(), size=2)
    asked = Questions(runner)
    key = int(asked.about(ROW, SEED).episode_keys[0])
    assert asked.unsent_past(0, 0, key)
    for number, index, own in [(1, 0, key), (0, 1, key), (-1, 0, key), (0, 0, key + 1)]:
        assert asked.unsent_past(number, index, own) is None
