"""Compile all that the tests need of each game, one game a process.

A process lowers a game's rules once for all its entry points, and test workers would each do so.
"""

import gc
import importlib
from concurrent.futures import ProcessPoolExecutor

from docs.refresh import random_games
from tests.games import NAMES
from touchline.agents import Views, load_agent
from touchline.arena.match import Match
from touchline.envs.core.batch import Batch


def compile_game(package):
    gc.set_threshold(100_000)
    contract = importlib.import_module(f"{package}.test_contract").CONTRACT
    game = contract.game.with_options()
    batch = Batch(game, 2, seed=0)
    batch.reset()
    batch.playout(1)
    batch.sample()  # only a second sample has an entry point of its own
    batch.step(batch.sample())
    contract.check_invariants(game, batch.records)
    env = batch.env(0).determinize("player_0")
    env.reset(seed=0)
    env.reset(options={"position": env.position()})
    env.last()
    env.state()
    env.history()
    batch.observe(0)
    batch.determinize()
    load_agent("random", game)(Views.of(env, 0))
    load_agent("search,simulations=1", game)(Views.of(env, 0))
    Match(game, [lambda views: views.action_mask.argmax(axis=1)] * game.seats).play(1)
    if game.name in NAMES:
        random_games(game, 1)
        load_agent("expert,simulations=1", game)(Views.of(env, 0))
        for name in ("pretrained", "pretrained_v1"):
            load_agent(name, game)(Views.of(env, 0))
            Match(game, [name, "random"]).play(1)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(
            pool.map(
                compile_game, [*(f"tests.games.{name}" for name in reversed(NAMES)), "tests.toy"]
            )
        )
