"""What the single-seat envs tell their opponents, and what they keep from their users."""

import gymnasium
import numpy as np
import pytest

from tests.play import play, start
from tests.toy import high_card
from touchline.agents import make_vec_env
from touchline.agents.single_seat.gymnasium import SingleSeatEnv, SingleSeatVectorEnv
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OrderError

GAME = high_card.GAME.with_options(players=3)
HANDS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


class Remembering:
    """Plays its lowest legal action, and keeps each decision's `first` and history by episode."""

    def __init__(self):
        self.episodes = {}

    def __call__(self, views):
        for row, episode in enumerate(views.episode.tolist()):
            decision = bool(views.first[row]), views.history(row)
            self.episodes.setdefault(episode, []).append(decision)
        return views.action_mask.argmax(axis=1)


def expected_episodes(env, learner):
    """What `Remembering` must have kept of the game in an AEC env, if all play as it does."""
    episodes = {}
    while not env.over:
        agent = env.agent_selection
        if agent != f"player_{learner}":
            decisions = episodes.setdefault(agent, [])
            decisions.append((not decisions, env.history(agent)))
        env.step(env.last()[0]["action_mask"].argmax())
    return list(episodes.values())


@pytest.mark.parametrize("seat", [None, 0, 2])
def test_an_opponent_recalls_each_game_as_an_aec_env_does(seat):
    opponent, expected = Remembering(), []
    env = SingleSeatVectorEnv(GAME, 2, opponent, seat, autoreset_mode="Disabled")
    mirrors = [high_card.env(players=3) for _ in range(2)]
    late = {"position": play(start(high_card, {"hands": HANDS}, players=3), "play 0").position()}
    for seed, options in [(4, None), (None, None), (4, None), (5, late), (5, late), (None, None)]:
        _, info = env.reset(seed=seed, options=options)
        for row, mirror in enumerate(mirrors):
            mirror.reset(None if seed is None else seed + row, options)
            expected += expected_episodes(mirror, info["seat"][row])
        for slot in env.envs:
            while not slot.step(slot.action_masks().argmax())[2]:
                pass
    assert len(expected) == 24
    assert sorted(opponent.episodes.values()) == sorted(expected)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_an_opponent_recalls_long_games_across_restarts(mode):
    opponent, expected = Remembering(), []
    env = gymnasium.make_vec("touchline/CardBattler-v0", 1, opponent=opponent, autoreset_mode=mode)
    mirror, games = card_battler_v0.env(), 0
    env.reset(seed=2)
    while games < 3:
        games += env.step(env.action_masks().argmax(axis=1))[2].sum()
    for game in range(3):
        mirror.reset(None if game else 2)
        expected += expected_episodes(mirror, game % 2)
    assert list(opponent.episodes.values())[:3] == expected


def test_views_of_an_earlier_game_never_tell_the_history_of_a_position():
    kept = []

    def opponent(views):
        kept.append(views)
        return views.action_mask.argmax(axis=1)

    env = SingleSeatEnv(GAME, opponent, seat=2)
    env.reset(seed=0)
    env.reset(options={"position": {"hands": HANDS}})
    with pytest.raises(OrderError, match="history is gone"):
        kept[0].history(0)


def test_after_an_opponent_fails_its_mask_is_not_shown_and_its_move_not_taken():
    def opponent(views):
        if views.first.all():
            return views.action_mask.argmax(axis=1)
        raise KeyError

    env = SingleSeatEnv(GAME, opponent, seat=2)
    first, info = env.reset(seed=0)
    with pytest.raises(KeyError):
        env.step(info["action_mask"].argmax())
    for call in (env.action_masks, lambda: env.step(0)):
        with pytest.raises(OrderError, match="reset"):
            call()
    assert np.array_equal(env.reset(seed=0)[0], first)


def public(owner):
    return [name for name in vars(owner) if not name.startswith("_")]


@pytest.mark.parametrize(
    "make",
    [
        lambda: SingleSeatVectorEnv(GAME, 2, "random"),
        lambda: make_vec_env(GAME, 2, "random", seed=0),
    ],
    ids=["gymnasium", "sb3"],
)
@pytest.mark.parametrize("value", [1, 10**6, None])
def test_no_public_attribute_or_returned_array_steers_the_games(make, value):
    env, twin = make(), make()
    seeds = {"seed": 0} if isinstance(env, SingleSeatVectorEnv) else {}
    env.reset(**seeds)
    twin.reset(**seeds)
    for change in (lambda: setattr(env, "game", None), lambda: env.set_attr("game", None)):
        with pytest.raises(AttributeError):
            change()
    for name in ("seat", "seats", "num_envs"):
        env.set_attr(name, value)
    for name in {*public(env), "seat", "seats"} - {"reset_infos"}:
        setattr(env, name, value)
    for _ in range(8):
        actions = twin.action_masks().argmax(axis=1)
        (*arrays, infos), (*wanted, _) = env.step(actions), twin.step(actions)
        assert all(map(np.array_equal, arrays, wanted))
        for array in (*arrays, env.action_masks(), *(infos.values() if seeds else ())):
            array[:] = 1
