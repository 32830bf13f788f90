import numpy as np

from touchline.agents.running.runner import Runner
from touchline.arena import Replay
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.envs import fito_football_v0
from touchline.envs.core.position import dump_position


def test_continuous_games_are_stored_exactly():
    game = fito_football_v0.GAME.with_options(actions="continuous", max_steps=30)
    runner, seed = Runner(game, [lambda views: rng.uniform(-1, 1, (len(views), 5))], 3), 5
    rng = np.random.default_rng(0)
    runner.seed(np.full(3, seed, dtype=np.uint64), np.zeros(3, dtype=np.uint64))
    runner.deal(slice(None), np.zeros((3, 2), dtype=np.int64))
    runner.run()
    *_, env = Replay.of(game, seed, Outcome.of(runner, {}).script(game).of_game(2).actions).steps()
    assert env.position() == dump_position(game, runner.states[2:])
