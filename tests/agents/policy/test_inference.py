"""The compiled layers and the draw."""

import numpy as np
import pytest

from tests.same_bits import near_ties, random_layers, through, uniform
from touchline.agents.policy.features import NO_ACTION, LegalFeatures
from touchline.agents.policy.move_scorer.inference import MoveScorer, draw
from touchline.envs.core.compiled import rng

ROWS = np.array([0, 0, 0, 1, 3, 3])
ACTIONS = np.array([[0, 1, 2], [5, -1, -1], [-1, -1, -1], [2, 7, -1]])


def features(view_size, move_size):
    views, moves = (
        np.float32(uniform(8, *shape).round(1)) for shape in [(4, view_size), (6, move_size)]
    )
    return LegalFeatures(views, moves, ROWS, np.flatnonzero(ACTIONS != NO_ACTION), ACTIONS)


def in_order(layers, signal, offsets=0):
    """Input after input, with one rounding to `float32` for each product and its sum."""
    for number, (weights, biases) in enumerate(layers):
        sums = np.tile(biases, (len(signal), 1)) + (0 if number else offsets)
        for inputs, row in zip(
            (np.maximum(signal, 0) if number else signal).T, weights, strict=True
        ):
            sums = np.float32(sums + np.float64(inputs[:, None]) * row)
        signal = sums
    return signal


@pytest.mark.parametrize(
    "widths", [(1, 2), (75, 33, 64, 7), (31, 200, 2, 123), (3000, 16)], ids=str
)
@pytest.mark.parametrize("rows", [1, 2, 131])
def test_the_layers_add_their_inputs_in_order(widths, rows):
    layers, inputs = random_layers(*widths), np.float32(uniform(8, rows, widths[0]).round(1))
    assert np.array_equal(through(layers, inputs), in_order(layers, inputs))


def test_a_product_and_its_sum_are_rounded_once():
    sums, biases = near_ties()
    assert np.array_equal(sums, biases)


@pytest.mark.parametrize("width", [1, 7, 40, 105])
def test_each_move_is_scored_in_the_context_of_its_view_and_the_value_reads_the_view(width):
    view, moves = random_layers(70, 9, width), random_layers(5, width, 12, 1)
    value, seen = random_layers(9, 33, 1), features(70, 5)
    logits, values = MoveScorer.of(view, moves, value, 3).evaluate(seen, with_values=True)
    expected = in_order(moves, seen.moves, in_order(view, seen.views)[ROWS])
    assert logits[ACTIONS != NO_ACTION] == pytest.approx(expected[:, 0], abs=1e-4)
    assert (logits[ACTIONS == NO_ACTION] == -np.inf).all()
    assert values == pytest.approx(in_order(view[:1] + value, seen.views)[:, 0], abs=1e-4)


def test_a_decision_gets_the_same_bits_alone_as_among_others():
    counts = np.tile([0, 1, 150, 3, 3, 1, 90], 6).tolist() + [2] * 70
    layers = random_layers(70, 40, 48), random_layers(21, 48, 17, 1), random_layers(40, 1)
    scorer, actions = MoveScorer.of(*layers, 150), np.full((len(counts), 150), NO_ACTION)
    actions[np.arange(150) < np.c_[counts]] = 0
    views, moves = (
        np.float32(uniform(3, *n).round()) for n in [(len(counts), 70), (sum(counts), 21)]
    )
    together = scorer.evaluate(LegalFeatures(views, moves, None, None, actions), with_values=True)
    for row, own in enumerate(np.split(moves, np.cumsum(counts)[:-1])):
        alone = LegalFeatures(views[[row]], own, None, None, actions[[row]])
        for one, every in zip(scorer.evaluate(alone, with_values=True), together, strict=True):
            assert np.array_equal(one[0], every[row])


@pytest.mark.parametrize("spread", [1, 8, 60])
def test_a_seed_draws_the_move_at_its_share_of_the_softmax(spread):
    logits, seeds = np.float32(spread * uniform(4, 5000, 6)), rng.streams(1, 5000)
    sums = np.exp(np.float64(logits) / 0.5).cumsum(axis=1)
    expected = (sums <= (seeds / 2**64 * sums[:, -1])[:, None]).sum(axis=1)
    assert np.array_equal(draw(logits, 0.5, seeds), expected)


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
