"""The calls of Gymnasium and stable-baselines3, on their own envs and on ours."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common import env_util
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from tests.play import start
from touchline.agents import make_vec_env
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import ActionError, OptionError, OrderError, PositionError

OURS, CARTPOLE, FITO = "touchline/CardBattler-v0", "CartPole-v1", "touchline/FitoFootball-v0"
both = pytest.mark.parametrize("name", [CARTPOLE, OURS])
every_vector = pytest.mark.parametrize(
    ("name", "mode"), [(name, mode) for name in (CARTPOLE, OURS) for mode in (None, "sync")]
)


def same(one, other):
    return data_equivalence(one, other, exact=True)


def starts(env, count=3):
    return [env.reset()[0].copy() for _ in range(count)]


def position(seed, **options):
    return start(card_battler_v0, seed=seed, **options).position()


@pytest.fixture(params=[gymnasium.make, gymnasium.make_vec], ids=["single", "vector"])
def make(request):
    return request.param


@both
def test_render_without_a_mode_warns(name, make):
    env = make(name)
    env.reset()
    with pytest.warns(UserWarning, match="render.mode"):
        assert env.render() is None


@both
def test_an_unseeded_env_tells_the_seed_that_repeats_it(name, make):
    env, again = make(name), make(name)
    played = starts(env)
    assert same(played, [again.reset(seed=env.np_random_seed)[0].copy(), *starts(again, 2)])


@both
@pytest.mark.parametrize("seed", [5, 2**64 - 1, 2**127 + 5])
def test_a_seed_of_any_size_repeats_the_games_and_np_random(name, make, seed):
    env = make(name)
    first, second = ((env.reset(seed=seed)[0].copy(), env.np_random.random()) for _ in range(2))
    assert same(first, second)
    assert same(first[0], env.reset(seed=env.np_random_seed)[0])


@both
def test_an_assigned_generator_deals_until_the_next_seed(name, make):
    env = make(name)
    env.np_random = np.random.default_rng(3)
    env.reset()
    saved, played = copy.deepcopy(env.np_random), starts(env)
    assert env.np_random_seed == -1
    assert not same(played[0], played[1])
    env.np_random = saved
    assert same(played, starts(env))
    fresh = make(name)
    assert same(env.reset(seed=1)[0], fresh.reset(seed=1)[0])
    assert same(starts(env), starts(fresh))


@every_vector
def test_max_episode_steps_truncates(name, mode):
    env = gymnasium.make_vec(name, 2, mode, max_episode_steps=2)
    env.reset(seed=0, options={"unknown": 1})
    truncated = [env.step(np.zeros(2, int))[3].tolist() for _ in range(5)]
    assert truncated == [[cut] * 2 for cut in (False, True, False, False, True)]


@both
def test_the_common_wrappers_work(name):
    env = wrappers.DtypeObservation(gymnasium.make(name, render_mode="rgb_array_list"), np.float32)
    env = wrappers.FrameStackObservation(wrappers.NormalizeObservation(env), 2)
    env = wrappers.RecordEpisodeStatistics(wrappers.Autoreset(wrappers.TimeLimit(env, 2)))
    env.reset(seed=0)
    infos = [env.step(0)[4] for _ in range(2)]
    assert (infos[1]["episode"]["l"], len(env.render())) == (2, 3)
    many = wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(name, 2, max_episode_steps=2))
    many = wrappers.vector.DictInfoToList(wrappers.vector.NormalizeReward(many))
    many.reset(seed=0)
    infos = [many.step(np.zeros(2, int))[4] for _ in range(2)]
    assert [info["episode"]["l"] for info in infos[1]] == [2, 2]


def test_rescaled_observations_keep_their_values_once_they_are_cast():
    plain = gymnasium.make(OURS)
    cast = wrappers.DtypeObservation(gymnasium.make(OURS), np.float32)
    scaled = wrappers.RescaleObservation(cast, np.float32(0), np.float32(1))
    low, high = (np.float32(b) for b in (plain.observation_space.low, plain.observation_space.high))
    assert np.allclose(scaled.reset(seed=0)[0], (plain.reset(seed=0)[0] - low) / (high - low))


def test_the_ends_of_a_rescaled_action_space_are_played():
    env = gymnasium.make(FITO, actions="continuous")
    scaled = wrappers.RescaleAction(env, np.float32(0.1), np.float32(0.7))
    ends = scaled.action_space.low, scaled.action_space.high
    assert max(abs(scaled.action(end)).max() for end in ends) > 1
    for end in ends:
        scaled.reset(seed=0)
        seen = scaled.step(end)[0]
        env.reset(seed=0)
        assert same(seen, env.step(scaled.action(end).clip(-1, 1))[0])


def marked(info):
    """What a vector env's info says, without the rows that it marks as absent."""
    return {
        key: marked(value) if isinstance(value, dict) else list(value[info[f"_{key}"]])
        for key, value in info.items()
        if not key.startswith("_")
    }


def assert_alike(envs, method, *arguments, **keywords):
    (*ours, info), (*theirs, their_info) = (
        getattr(env, method)(*copy.deepcopy(arguments), **copy.deepcopy(keywords)) for env in envs
    )
    assert same(ours, theirs)
    assert same(marked(info), marked(their_info))
    return ours


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limits", [{}, {"max_episode_steps": 7}, {"max_steps": 15}], ids=str)
def test_the_native_vector_env_acts_as_a_sync_vector_env(mode, limits):
    options = {"reward": "score", "render_mode": "ansi", **limits}
    envs = native, sync = (
        gymnasium.make_vec(OURS, 3, autoreset_mode=mode, **options),
        gymnasium.make_vec(OURS, 3, "sync", {"autoreset_mode": mode}, **options),
    )
    assert native.metadata["autoreset_mode"] == mode
    assert_alike(envs, "reset", seed=[7, 3, 2**100])
    assert native.np_random_seed == (7, 3, 0)
    assert_alike(envs, "reset", seed=[None, 4, None])
    assert_alike(envs, "reset", options={"position": position(1)})
    assert_alike(envs, "reset", seed=20, options={"reset_mask": np.array([False, True, True])})
    games = 0
    while games < 6:
        masks = native.action_masks()
        assert same(tuple(masks), sync.call("action_masks"))
        assert masks.any(axis=1).all()
        *_, terminated, truncated = assert_alike(envs, "step", masks.argmax(axis=1))
        games += (ended := terminated | truncated).sum()
        if ended.any() and mode == AutoresetMode.DISABLED:
            with pytest.raises(OrderError, match="reset_mask"):
                native.step([0] * 3)
            assert_alike(envs, "reset", options={"reset_mask": ended})
    for env in envs:
        env.set_attr("label", ["a", "b", "c"])
    for member in ("label", "render", "render_mode", "action_masks"):
        assert same(native.get_attr(member), sync.get_attr(member))


@pytest.mark.parametrize(
    ("name", "options", "good", "placeholders"),
    [
        (OURS, {}, 0, [-1, 10**6, None]),
        (FITO, {"actions": "continuous"}, [0.0] * 5, [[np.nan] * 5, [9.0] * 5, None]),
    ],
)
def test_only_a_game_that_has_ended_takes_a_placeholder(name, options, good, placeholders):
    env = gymnasium.make_vec(name, 2, max_episode_steps=1, **options)

    def step(*actions):
        env.reset(seed=0)
        env.step([good] * 2)
        env.reset(options={"reset_mask": np.array([True, False])})
        return env.step(list(actions) if None in actions else np.array(actions))

    for placeholder in placeholders:
        assert same(step(good, placeholder), step(good, good))
        with pytest.raises(ActionError):
            step(placeholder, good)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"seed": [1]}, OptionError, "must have 2"),
        ({"seed": [1, -1]}, OptionError, "seed must be"),
        ({"seed": 1.5}, OptionError, "seed must be"),
        ({"seed": 1, "options": {"reset_mask": [0, 1]}}, OptionError, "2 booleans"),
        ({"seed": 1, "options": "position"}, OptionError, "must be a dict"),
        ({"seed": 1, "options": {"reset_masks": [True, False]}}, OptionError, "mean 'reset_mask'"),
        ({"seed": 1, "options": {"players": 4}}, OptionError, "when you make the env"),
        ({"seed": 1, "options": {"position": 3}}, PositionError, "must be a dict"),
    ],
)
def test_a_refused_reset_changes_nothing(arguments, error, cause):
    env, twin = (gymnasium.make_vec(OURS, 2) for _ in range(2))
    assert_alike((env, twin), "reset", seed=0)
    with pytest.raises(error, match=cause):
        env.reset(**arguments)
    assert env.np_random_seed == 0
    assert_alike((env, twin), "step", [0, 0])
    assert_alike((env, twin), "reset")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positon": {}}, "did you mean 'position'"),
        ({"hands": [[], []]}, "'hands' is a key of a position"),
        ({"opponent": "random"}, "when you make the env"),
        ({"reset_mask": [True]}, "only a Gymnasium vector env"),
    ],
)
def test_options_that_would_be_ignored_are_refused_and_a_wrappers_pass(options, cause):
    single, vec_env = gymnasium.make(OURS), make_vec_env("card_battler", 2, seed=0)
    for give in (
        lambda own: single.reset(options=own),
        vec_env.set_options,
        lambda own: vec_env.set_options([{}, own]),
    ):
        with pytest.raises(OptionError, match=cause):
            give(options)
        give({"options": 1, "curriculum": {"level": 2}, 3: {}})
    assert same(vec_env.reset()[0], single.reset(seed=0)[0])


def native_and_dummy(**options):
    dummy = env_util.make_vec_env(
        OURS,
        3,
        seed=4,
        env_kwargs={"render_mode": None, **options},
        monitor_kwargs={"info_keywords": ("illegal_actions",)},
    )
    return make_vec_env("card_battler", 3, seed=4, **options), dummy


@pytest.mark.parametrize("limits", [{}, {"max_episode_steps": 7}, {"max_steps": 15}], ids=str)
def test_the_native_vec_env_acts_as_a_dummy_vec_env(limits):
    envs = native, dummy = native_and_dummy(reward="score", **limits)

    def alike(call):
        ours, theirs = map(call, envs)
        assert same(ours, theirs)
        assert same(native.reset_infos, dummy.reset_infos)
        return ours

    def step(env):
        *outcome, infos = env.step(np.argmax(env.env_method("action_masks"), axis=1))
        for info in infos:
            info.get("episode", {}).pop("t", None)
        return *outcome, infos

    alike(lambda env: env.reset())
    alike(lambda env: env.seed(9))
    alike(lambda env: env.set_options([{"position": position(1)}, {}, {"position": position(2)}]))
    placed = alike(lambda env: env.reset())
    assert same(placed[2], start(card_battler_v0, seed=2).last()[0]["observation"])
    assert not same(placed[2], alike(lambda env: env.reset())[2])
    alike(lambda env: env.set_options({"position": position(3, first_player=1)}))
    alike(lambda env: env.reset())
    assert [info["seat"] for info in native.reset_infos] == [1, 1, 1]
    games = 0
    while games < 6:
        games += alike(step)[2].sum()
    alike(lambda env: env.env_method("reset", seed=5, indices=1))
    alike(lambda env: env.env_method("step", 0, indices=[1]))
    alike(step)
    alike(lambda env: env.set_attr("label", "last", indices=[-1]))
    alike(lambda env: [env.get_attr("label", 2), env.has_attr("label"), env.has_attr("reset")])
    alike(lambda env: [env.get_attr("np_random_seed"), env.metadata, env.render_mode])
    alike(lambda env: [env.env_is_wrapped(kind, 0) for kind in (Monitor, wrappers.Autoreset)])


@pytest.mark.parametrize(
    "make",
    [lambda: env_util.make_vec_env(CARTPOLE, 2), lambda: make_vec_env("card_battler", 2)],
    ids=["cartpole", "ours"],
)
def test_set_random_seed_decides_an_unseeded_vec_env(make):
    def first_views(seed):
        set_random_seed(seed)
        env = VecNormalize(VecFrameStack(make(), 2), norm_obs=False)
        return [env.reset(), env.step(np.zeros(2, int))[0]]

    assert same(first_views(0), first_views(0))
    assert not same(first_views(0), first_views(1))


def test_a_vec_env_renders_as_a_dummy_vec_env():
    envs = native_and_dummy(render_mode="rgb_array")
    assert same(*([env.reset(), env.render()] for env in envs))
    for env in native_and_dummy():
        env.reset()
        with pytest.warns(UserWarning, match="rgb_array"):
            assert env.get_images() == [None] * 3
        with pytest.warns(UserWarning, match="render_mode"):
            assert env.render() is None
        env.close()


def test_the_id_with_the_module_works_where_nothing_was_imported():
    code = f"import gymnasium as g; assert {OURS!r} not in g.registry; g.make('touchline:{OURS}')"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_vec_env_in_human_mode_shows_the_learners_view(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown, drawn = (
        make_vec_env("card_battler", seed=0, render_mode=mode) for mode in ("human", "rgb_array")
    )
    for env in (shown, drawn):
        env.reset()
        env.step([0])
    window = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(window, drawn.render())
    shown.close()
    assert not pygame.display.get_init()
