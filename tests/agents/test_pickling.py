"""Envs, batches, views and agents go on alike after the standard pickle, in another process too."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import VectorEnv

from tests.games import NAMES
from touchline.agents import Views, load_agent, make_vec_env
from touchline.agents.policy.pretrained import pretrained_path
from touchline.arena import Match
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch

pytestmark = pytest.mark.slow

AGENTS = [
    "random",
    "heuristic",
    "search,simulations=8",
    "pretrained_v0",
    "pretrained_v0,temperature=0",
    "expert,simulations=8",
]
ID = "touchline:touchline/CardBattler-v0"


def views_of(game):
    batch = Batch(game, 3, seed=0, history=True)
    batch.reset()
    for _ in range(12):
        batch.step(batch.sample())
    return Views.of(batch, 0)


def go_on(thing):
    """Use it, and return what that showed."""
    if isinstance(thing, tuple):
        return thing[0](thing[1])
    if isinstance(thing, Views):
        world = thing.determinize(0, seed=1).position()
        return thing.history(0), thing.episode, thing.batch().state(), world
    if isinstance(thing, Match):
        return thing.play(2).as_json()
    if isinstance(thing, Batch):
        return [[array.copy() for array in thing.step(thing.sample())[:6]] for _ in range(40)]
    if isinstance(thing, GameEnv):
        for seed in range(10):
            thing.step(load_agent("random", thing.game)(Views.of(thing, seed))[0])
        return thing.position(), thing.history("player_0")
    if isinstance(thing, gymnasium.Env):
        return [thing.step(0) for _ in range(3)], thing.render(), thing.reset()
    steps = [thing.step(thing.action_masks().argmax(axis=1)) for _ in range(12)]
    return steps if isinstance(thing, VectorEnv) else [step[:3] for step in steps]


def core_things(game):
    env, batch, views = GameEnv(game), Batch(game, 3, seed=0, threads=2), views_of(game)
    env.reset(seed=0)
    batch.reset()
    names = [*AGENTS, f"{pretrained_path(game)},temperature=2.5,any_options=true"]
    agents = [(load_agent(name, game), views) for name in names]
    return [env, batch, views, Views.of(env, 0), *agents]


def single_seat_things():
    opponent = ["pretrained_v0", "search,simulations=4"]
    single = gymnasium.make(ID, opponent=opponent, render_mode="ansi")
    many = gymnasium.make_vec(ID, 2, opponent=opponent, max_episode_steps=5)
    vec_env = make_vec_env("card_battler", 2, opponent, max_episode_steps=5)
    single.np_random = np.random.default_rng(0)
    for env in (single, many, vec_env):
        env.reset()
    return [single, many, vec_env, Match("card_battler", opponent)]


def assert_copies_go_on_alike(things):
    for thing in things:
        go_on(thing)
        twin = pickle.loads(pickle.dumps(thing))
        assert data_equivalence(go_on(twin), go_on(thing), exact=True), thing


@pytest.mark.parametrize("name", NAMES)
def test_envs_batches_views_and_agents_go_on_alike(name):
    assert_copies_go_on_alike(core_things(find_game(name).with_options()))


def test_single_seat_envs_and_matches_go_on_alike():
    assert_copies_go_on_alike(single_seat_things())


def test_the_views_of_a_match_keep_their_history():
    def agent(views):
        assert_copies_go_on_alike([views])
        return views.action_mask.argmax(axis=1)

    game = find_game("card_battler").with_options(max_steps=4)
    assert Match(game, [agent, agent]).play(1).decisions == 4


def test_all_go_on_alike_in_a_spawned_process():
    things = core_things(find_game("card_battler").with_options()) + single_seat_things()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        elsewhere = list(pool.map(go_on, things))
    assert data_equivalence(elsewhere, list(map(go_on, things)), exact=True)
