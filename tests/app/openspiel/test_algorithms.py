"""OpenSpiel's algorithms run unchanged."""

import numpy as np
import pytest
import torch
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr
from open_spiel.python.pytorch import nfsp

from tests.app.openspiel.helpers import every_game, play


@every_game
def test_ismcts_visits_legal_actions(game):
    rng = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 12, random_state=rng)
    state = play(game.new_initial_state(), rng, 2)
    policy = dict(bot.get_policy(state))
    assert sorted(policy) == state.legal_actions()
    assert sum(policy.values()) == pytest.approx(1)


@every_game
def test_outcome_sampling_mccfr_fills_its_tables(game, monkeypatch):
    monkeypatch.setattr(np.random, "choice", np.random.RandomState(0).choice)
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(4):
        solver.iteration()
    tables = [table for pair in solver._infostates.values() for table in pair]
    assert all(np.isfinite(table).all() for table in tables)
    assert max(table.max() for table in tables) > 1e-3


@every_game
def test_nfsp_learns_from_its_episodes(game):
    env = rl_environment.Environment(game)
    env.seed(0)
    size = env.observation_spec()["info_state"][0]
    settings = {"batch_size": 2, "min_buffer_size_to_learn": 2, "learn_every": 6}
    agents = [
        nfsp.NFSP(seat, size, game.num_distinct_actions(), [8], 64, 1.0, **settings)
        for seat in range(game.num_players())
    ]
    before = [weights.clone() for weights in agents[0]._avg_network.parameters()]
    for _ in range(8):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    after = [*agents[0]._avg_network.parameters()]
    assert all(torch.isfinite(weights).all() for weights in after)
    assert not all(map(torch.equal, before, after))
