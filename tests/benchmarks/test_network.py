import numpy as np

from touchline.agents.policy.features import LegalFeatures
from touchline.benchmarks import network
from touchline.envs import champion_v0


def test_only_inputs_that_are_not_zero_count():
    view = ((np.float32([[1, -1], [0, 0]]), np.zeros(2)),)
    moves = (np.zeros((3, 2)), np.zeros(2)), (np.ones((2, 1)), np.zeros(1))
    views, each = np.float32([[1, 0], [0, 0]]), np.float32([[1, 1, 0], [0, 0, 0], [0, 0, 1]])
    features = LegalFeatures(views, each, np.array([0, 0, 1]), None, None)
    assert network.multiply_adds(view, moves, features) == (1 * 2 + 3 * 2 + 2 * 1) / 2


def test_the_weights_are_those_that_score_a_move():
    figures = network.figures(champion_v0.GAME.with_options(), rounds=1)
    assert figures["bytes of weights"] == "53.0k"
