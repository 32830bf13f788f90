"""Compile every game, one a process, so that parallel test workers do not each compile it."""

from concurrent.futures import ProcessPoolExecutor

from touchline.arena.match import Match
from touchline.envs.catalog import VERSIONS, find_game
from touchline.envs.core.batch import Batch


def compile_game(name):
    game = find_game(name).with_options()
    batch = Batch(game, 2, seed=0)
    batch.reset()
    batch.step(batch.sample())
    batch.playout(1)
    env = batch.env(0).determinize("player_0")
    env.reset()
    env.last()
    Match(game, ["random"] * game.seats).play(1)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(compile_game, reversed(VERSIONS)))
