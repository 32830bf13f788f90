"""A policy with continuous actions against an agent with discrete ones, as a line of JSON.

python -m touchline.benchmarks.learning.flicks GAME POLICY AGENT [--games N] [--seed S]

They meet in the discrete form, where the policy's vectors are played as `Freehand` moves.
"""

import argparse
import json

import numpy as np

from touchline.agents import Views, load_agent
from touchline.agents.running.scores import Tally, seat_scores
from touchline.agents.views import Agent
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import AnyGame
from touchline.envs.core.moves import Freehand
from touchline.envs.core.seeding import first_seed


def _views(game: AnyGame, envs: list[GameEnv], rng: np.random.Generator) -> Views:
    """Their decisions as those of `game`. Both forms have the same observation."""
    states = np.concatenate([env.records.view(np.uint8) for env in envs])
    seeds = rng.integers(2**63, size=len(envs)).astype(np.uint64)
    return Views(game, states.view(game.rules.record), np.arange(len(envs)), seeds)


def score(name: str, policy: str, agent: str, games: int, seed: int) -> Tally:
    """The policy has each seat once in each deal."""
    discrete = find_game(name).with_options()
    forms = discrete.with_options(actions="continuous"), discrete
    players: list[Agent] = list(map(load_agent, (policy, agent), forms))
    envs, rng = [GameEnv(discrete) for _ in range(games)], np.random.default_rng(seed)
    for number, env in enumerate(envs):
        env.reset(seed=first_seed(seed) + number // 2)
    while live := [(number, env) for number, env in enumerate(envs) if not env.over]:
        sides = [(env.agents.index(env.agent_selection) + number) % 2 for number, env in live]
        for side, (game, player) in enumerate(zip(forms, players, strict=True)):
            if own := [env for (_, env), one in zip(live, sides, strict=True) if one == side]:
                for env, move in zip(own, player(_views(game, own, rng)), strict=True):
                    env.step(Freehand(move) if game.vector else move)
    points = [seat_scores(discrete, env.records)[0, n % 2] for n, env in enumerate(envs)]
    (tally := Tally()).add(np.reshape(points, (-1, 2)).sum(axis=1), np.full(games // 2, 2))
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for positional in "game", "policy", "agent":
        parser.add_argument(positional)
    parser.add_argument("--games", type=int, default=1000, help="an even number")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    found = score(given.game, given.policy, given.agent, given.games, given.seed)
    print(json.dumps(vars(given) | {"score": found.score, "interval": found.interval()}))
