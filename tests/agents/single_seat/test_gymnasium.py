"""The Gymnasium envs."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.toy import high_card
from touchline.agents.single_seat.gymnasium import SingleSeatEnv
from touchline.envs import booked_v0
from touchline.envs.core.errors import ActionError, OptionError, OrderError, PositionError

ENVS = [
    ("touchline/CardBattler-v0", {}),
    ("touchline/CardBattler-v0", {"players": 4}),
    ("touchline/Champion-v0", {"players": 3}),
    ("touchline/Booked-v0", {}),
    ("touchline/FitoFootball-v0", {}),
    ("touchline/FitoFootball-v0", {"actions": "continuous"}),
]
every_env = pytest.mark.parametrize(("name", "options"), ENVS, ids=str)


def toy(**arguments):
    return SingleSeatEnv(
        high_card.GAME.with_options(players=3), **{"opponent": "random", **arguments}
    )


def some_action(env, info):
    return env.action_space.sample(*([info["action_mask"]] if "action_mask" in info else []))


@every_env
def test_gymnasiums_checker_passes(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


@every_env
def test_a_vector_slot_plays_as_a_single_env(name, options):
    options = {**options, "max_steps": 90, "reward": "score", "on_illegal": "random"}
    single, many = gymnasium.make(name, **options), gymnasium.make_vec(name, 3, **options)
    assert type(many).__name__ == "SingleSeatVectorEnv"
    (observation, info), (observations, infos) = single.reset(seed=12), many.reset(seed=10)
    ended, games = False, 0
    while games < 3:
        assert np.array_equal(observation, observations[2])
        assert observations in many.observation_space
        assert all(np.array_equal(info[key], infos[key][2]) for key in info)
        action = some_action(single, info)
        observations, rewards, terminations, truncations, infos = many.step([action] * 3)
        if ended:
            (observation, info), outcome = single.reset(), [0, False, False]
        else:
            observation, *outcome, info = single.step(action)
        assert outcome == [rewards[2], terminations[2], truncations[2]]
        ended = outcome[1] or outcome[2]
        games += ended


def test_seats_rotate_unless_one_is_fixed():
    rotating, fixed = toy(), toy(seat=2)
    assert [rotating.reset(seed=seed)[1]["seat"] for seed in (4, None, None, None)] == [1, 2, 0, 1]
    assert [fixed.reset(seed=seed)[1]["seat"] for seed in (4, None)] == [2, 2]


def test_a_result_on_an_opponents_move_is_paid_to_the_learner():
    env, totals = toy(seat=0), []
    for seed in range(30):
        observation, info = env.reset(seed=seed)
        holds_the_highest_card = observation[high_card.CARDS - 1]
        env.step(some_action(env, info))
        _, reward, terminated, _, info = env.step(env.action_masks().argmax())
        assert terminated
        assert info["action_mask"].all()
        assert reward == 1 or not holds_the_highest_card
        totals.append(reward)
    assert set(totals) == {1, -0.5}


def test_each_game_draws_one_opponent_from_a_list():
    asked = []

    def opponent(name):
        def act(views):
            asked.append(name)
            return views.action_mask.argmax(axis=1)

        return act

    env, met = toy(opponent=[opponent("a"), opponent("b")], seat=2), set()
    for seed in range(20):
        asked.clear()
        env.reset(seed=seed)
        met.add(tuple(asked))
    assert met == {("a", "a"), ("b", "b")}


def test_a_position_starts_with_the_learner_to_act():
    source, env = booked_v0.env(first_player=1), gymnasium.make("touchline/Booked-v0")
    source.reset(seed=3)
    observation, info = env.reset(options={"position": source.position()})
    assert info["seat"] == 1
    assert np.array_equal(observation, source.observe("player_1")["observation"])
    with pytest.raises(PositionError, match="format"):
        env.reset(seed=1, options={"position": {"format": 9}})
    assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])


def test_an_illegal_action_is_a_random_one_unless_asked_otherwise():
    lenient, strict = (
        gymnasium.make("touchline/Booked-v0", **o) for o in ({}, {"on_illegal": "raise"})
    )
    before, info = lenient.reset(seed=0)
    strict.reset(seed=0)
    illegal = info["action_mask"].argmin()
    assert not np.array_equal(lenient.step(illegal)[0], before)
    with pytest.raises(ActionError, match="is not legal"):
        strict.step(illegal)
    assert np.array_equal(strict.unwrapped.action_masks(), info["action_mask"])


def test_bad_use_names_the_cause():
    with pytest.raises(OrderError, match="reset"):
        toy().step(0)
    with pytest.raises(OptionError, match="seat must be"):
        toy(seat=3)
    with pytest.raises(OptionError, match="high_card_v0 has no heuristic"):
        toy(opponent="heuristic")
    with pytest.raises(OptionError, match="GiB of memory"):
        gymnasium.make_vec("touchline/Booked-v0", 2**31 - 1)
    with pytest.raises(OptionError, match="max_steps"):
        gymnasium.make("touchline/Booked-v0", max_steps=1, seat=1).reset()
