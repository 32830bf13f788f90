"""The compiled layers and the draw."""

import numpy as np
import pytest

from tests.same_bits import random_layers, through, uniform
from touchline.agents.policy.features import NO_ACTION, LegalFeatures
from touchline.agents.policy.move_scorer.inference import MoveScorer, draw

ROWS = np.array([0, 0, 0, 1, 3, 3])
ACTIONS = np.array([[0, 1, 2], [5, -1, -1], [-1, -1, -1], [2, 7, -1]])


def features(view_size, move_size):
    views, moves = (
        np.float32(uniform(8, *shape).round(1)) for shape in [(4, view_size), (6, move_size)]
    )
    return LegalFeatures(views, moves, ROWS, np.flatnonzero(ACTIONS != NO_ACTION), ACTIONS)


def in_order(layers, signal, offsets=0):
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
    layers, inputs = random_layers(*widths), np.float32(uniform(8, 20, widths[0]).round(1))
    assert np.array_equal(through(layers, inputs), in_order(layers, inputs))


@pytest.mark.parametrize("width", [1, 7, 40, 105])
def test_each_move_is_scored_in_the_context_of_its_view_and_the_value_reads_the_view(width):
    view, moves = random_layers(70, 9, width), random_layers(5, width, 12, 1)
    value, seen = random_layers(9, 33, 1), features(70, 5)
    logits, values = MoveScorer.of(view, moves, value, 3).evaluate(seen, with_values=True)
    expected = in_order(moves, seen.moves, in_order(view, seen.views)[ROWS])
    assert np.array_equal(logits[ACTIONS != NO_ACTION], expected[:, 0])
    assert (logits[ACTIONS == NO_ACTION] == -np.inf).all()
    assert np.array_equal(values, in_order(view[:1] + value, seen.views)[:, 0])


def test_arrays_that_do_not_fit_are_refused():
    view, moves = random_layers(3, 4), random_layers(2, 4, 1)
    for layers in [(view * 2, moves, ()), (view, moves[:1], ()), (view, moves, moves)]:
        with pytest.raises(ValueError, match="outputs of the one before"):
            MoveScorer.of(*layers, 3)
    for most_moves, sizes in [(3, (2, 2)), (3, (3, 3)), (2, (3, 2))]:
        with pytest.raises(ValueError, match="do not fit"):
            MoveScorer.of(view, moves, (), most_moves).evaluate(features(*sizes), with_values=False)
    with pytest.raises(ValueError, match="one seed"):
        draw(np.zeros((2, 3), np.float32), 1.0, np.zeros(1, np.uint64))


def test_the_lowest_and_the_highest_seed_draw_no_column_without_a_chance():
    logits = np.tile(np.float32([-np.inf, 0, 1, 2, -np.inf]), (2, 1))
    assert draw(logits, 1.0, np.array([0, 2**64 - 1], np.uint64)).tolist() == [1, 3]
