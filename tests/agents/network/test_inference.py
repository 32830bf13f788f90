"""The compiled layers and the draw."""

import numpy as np
import pytest

from tests.same_bits import random_layers, uniform
from touchline.agents.network.inference import Perceptron, draw


def in_order(layers, signal, offsets):
    """Each product and each sum rounded to `float32`, input after input."""
    for number, (weights, biases) in enumerate(layers):
        sums = np.tile(biases, (len(signal), 1))
        for inputs, row in zip(
            (np.maximum(signal, 0) if number else signal).T, weights, strict=True
        ):
            sums += inputs[:, None] * row
        signal = sums if number else sums + offsets
    return signal


@pytest.mark.parametrize("widths", [(1, 1), (5, 32, 1), (75, 33, 64, 7), (31, 200, 2, 97)], ids=str)
def test_the_layers_add_their_inputs_in_order(widths):
    layers, rows = random_layers(*widths), np.arange(20) // 7
    inputs = np.float32(uniform(8, 20, widths[0]).round(1))  # some are zero
    offsets, network = np.float32(uniform(9, 3, widths[1])), Perceptron(layers)
    assert np.array_equal(network(inputs), in_order(layers, inputs, 0))
    assert np.array_equal(network(inputs, offsets, rows), in_order(layers, inputs, offsets[rows]))
    assert network(inputs[:0]).shape == (0, widths[-1])


def test_arrays_that_do_not_fit_are_refused():
    network, inputs = Perceptron(random_layers(3, 4)), np.zeros((2, 3), np.float32)
    with pytest.raises(ValueError, match="outputs of the one before"):
        Perceptron(random_layers(3, 4) * 2)
    with pytest.raises(ValueError, match="do not fit"):
        network(inputs[:, :2])
    with pytest.raises(ValueError, match="do not fit"):
        network(inputs, inputs, np.arange(2))
    with pytest.raises(IndexError, match="no offsets"):
        network(inputs, np.zeros((1, 4), np.float32), np.arange(2))
    with pytest.raises(ValueError, match="one seed"):
        draw(inputs, 1.0, np.zeros(1, np.uint64))


def test_the_lowest_and_the_highest_seed_draw_no_column_without_a_chance():
    logits = np.tile(np.float32([-np.inf, 0, 1, 2, -np.inf]), (2, 1))
    assert draw(logits, 1.0, np.array([0, 2**64 - 1], np.uint64)).tolist() == [1, 3]
