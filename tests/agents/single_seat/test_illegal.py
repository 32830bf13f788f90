"""What the single-seat envs do and report when an action is outside the mask."""

import gymnasium
import numpy as np
import pytest

from touchline.agents import make_vec_env
from touchline.agents.single_seat.illegal import WARN_AT
from touchline.envs.core.errors import ActionError

ID = "touchline/CardBattler-v0"
QUIET = {"on_illegal": "random", "max_episode_steps": 5}


def half_legal(masks, rng):
    """An action for each mask, and whether it is outside it."""
    actions = np.where(rng.random(len(masks)) < 0.5, masks.argmax(axis=1), masks.argmin(axis=1))
    return actions, masks[np.arange(len(masks)), actions] == 0


def test_a_single_env_reports_each_illegal_action_and_the_episodes_count():
    env, rng = gymnasium.make("touchline/Booked-v0", **QUIET), np.random.default_rng(0)
    for seed in range(6):
        (_, info), count = env.reset(seed=seed), 0
        assert (info["illegal"], info["illegal_actions"]) == (False, 0)
        for _ in range(5):
            action = rng.choice(np.flatnonzero(info["action_mask"] == (legal := rng.integers(2))))
            info, count = env.step(action)[4], count + 1 - legal
            assert (info["illegal"], info["illegal_actions"]) == (not legal, count)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env_counts_by_episode_and_never_a_placeholder(mode):
    env, rng = gymnasium.make_vec(ID, 8, autoreset_mode=mode, **QUIET), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(3):
        counts = np.zeros(8, int)
        for _ in range(5):
            actions, illegal = half_legal(env.action_masks(), rng)
            info = env.step(actions.astype(np.uint8))[4]
            told, counts = info.get("final_info", info), counts + illegal
            assert np.array_equal(told["illegal"], illegal)
            assert np.array_equal(told["illegal_actions"], counts)
        if mode == "NextStep":
            info = env.step(env.action_masks().argmin(axis=1))[4]
        assert not info["illegal"].any()
        assert not info["illegal_actions"].any()


def test_a_vec_env_reports_them_in_each_episodes_statistics():
    env, rng = make_vec_env("card_battler", 8, seed=0, **QUIET), np.random.default_rng(0)
    env.reset()
    for _ in range(2):
        counts = np.zeros(8, int)
        for _ in range(5):
            actions, illegal = half_legal(env.action_masks(), rng)
            infos, counts = env.step(actions)[3], counts + illegal
            assert [info["illegal"] for info in infos] == illegal.tolist()
        assert [info["episode"]["illegal_actions"] for info in infos] == counts.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda **options: gymnasium.wrappers.Autoreset(gymnasium.make(ID, **options)),
        lambda **options: gymnasium.make_vec(ID, 4, **options),
        lambda **options: make_vec_env("card_battler", 4, **options),
    ],
    ids=["single", "vector", "sb3"],
)
def test_an_env_warns_once_unless_the_replacement_was_chosen(make, recwarn):
    for options, warnings in [({"on_illegal": "random"}, 0), ({}, 1)]:
        env = make(**options)
        env.reset()
        for _ in range(3 * WARN_AT):
            env.step(env.unwrapped.action_masks().argmin(axis=-1))
        assert len(recwarn) == warnings
    assert "MaskablePPO" in str(recwarn[0].message)


def test_a_forfeit_is_reported_and_a_refused_action_is_not():
    forfeiting, strict = (gymnasium.make(ID, on_illegal=way) for way in ("forfeit", "raise"))
    mask = forfeiting.reset(seed=0)[1]["action_mask"]
    *outcome, info = forfeiting.step(mask.argmin())[1:]
    assert (*outcome, info["illegal"]) == (-1, True, False, True)
    strict.reset(seed=0)
    with pytest.raises(ActionError):
        strict.step(mask.argmin())
    assert strict.step(mask.argmax())[4]["illegal_actions"] == 0


@pytest.mark.parametrize(
    "opponent",
    [lambda views: views.action_mask.argmin(axis=1), lambda views: ["Hmm"] * len(views)],
    ids=["illegal", "unreadable"],
)
def test_an_opponents_move_is_replaced_only_on_request(opponent):
    with pytest.raises(ActionError):
        gymnasium.make(ID, opponent=opponent, seat=1).reset(seed=0)
    _, info = gymnasium.make(ID, opponent=opponent, seat=1, on_illegal="random").reset(seed=0)
    assert info["illegal_actions"] == 0
