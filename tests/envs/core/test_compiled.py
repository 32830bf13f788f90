"""The bit sets, block moves and random numbers that the kernels stand on."""

import math

import numpy as np
import pytest

from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import game_record

LENGTHS = (1, 7, 31, 32, 64, 75, 191)
FLAGS = np.dtype([(f"of_{n}", "i1", (n,)) for n in LENGTHS] + [("floats", "f4", (70,))])
SET = np.dtype([("words", "i8", (3,))])


@entry
def list_members(words, found):
    own = scratch(SET)
    clear(own)
    copy(own.words, words)
    for rank in range(bits.count(own.words)):
        found[rank] = bits.nth(own.words, rank)
    return bits.first(own.words)


@entry
def spread_all(words, out):
    flags = out[0]
    bits.spread(flags.floats, words)
    bits.spread(flags.of_191, words)
    bits.spread(flags.of_75, words)
    bits.spread(flags.of_64, words[0])
    bits.spread(flags.of_32, words[0])
    bits.spread(flags.of_31, words)
    bits.spread(flags.of_7, words[0])
    bits.spread(flags.of_1, words[0])


@entry
def spread_both(words, others, out):
    bits.spread_sum(out[0].of_191, words, others)


@entry
def add_at(words, first, word):
    bits.add_word(words, first, word)


@entry
def draw(streams, integers, normals, orders):
    for index in range(len(integers)):
        integers[index] = rng.below(streams[0], 6)
        normals[index, 0], normals[index, 1] = rng.normal_pair(streams[0])
        rng.shuffle(streams[0], orders[index], 3)


@entry
def shuffle_quickly(streams, orders, size):
    for index in range(len(orders)):
        rng.quick_shuffle(streams[0], orders[index], size)


@pytest.mark.parametrize("density", [0.02, 0.5, 1.0])
def test_sets_list_and_spread_their_members(density):
    chance = np.random.default_rng(0)
    for _ in range(50):
        flags = chance.random(192) < density
        chosen = np.flatnonzero(flags).tolist()
        words, found = bits.words_of(chosen, 3), np.zeros(len(chosen), dtype=np.int64)
        assert list_members(words, found) == min(chosen, default=0)
        assert found.tolist() == bits.members(words) == chosen
        out = np.zeros(1, dtype=FLAGS)
        spread_all(words, out)
        for name in FLAGS.names:
            assert out[name][0].tolist() == flags[: len(out[name][0])].tolist()


def test_two_sets_spread_as_their_sum():
    out = np.zeros(1, dtype=FLAGS)
    spread_both(bits.words_of([0, 70, 190], 3), bits.words_of([70, 159], 3), out)
    assert {i: n for i, n in enumerate(out["of_191"][0]) if n} == {0: 1, 70: 2, 159: 1, 190: 1}


@pytest.mark.parametrize("first", [0, 1, 63, 64, 100])
def test_a_word_is_added_across_the_border_of_two(first):
    words = bits.words_of([], 3)
    add_at(words, first, bits.words_of([0, 5, 63], 1).item())
    assert bits.members(words) == [first, first + 5, first + 63]


def test_random_numbers_have_their_distributions():
    size = 60_000
    streams = rng.streams(0, 1).view(rng.STREAM)
    integers, normals = np.zeros(size, dtype=np.int64), np.zeros((size, 2))
    orders = np.tile(np.arange(3), (size, 1))
    draw(streams, integers, normals, orders)
    for outcomes in (integers, orders @ [9, 3, 1]):
        assert np.unique(outcomes, return_counts=True)[1] == pytest.approx([size / 6] * 6, rel=0.04)
    assert normals.mean() == pytest.approx(0, abs=0.01)
    assert np.cov(normals.T) == pytest.approx(np.eye(2), abs=0.02)


@pytest.mark.parametrize("size", [0, 1, 2, 5, 6])
def test_a_quick_shuffle_gives_every_order_as_often_and_leaves_the_rest(size):
    count = math.factorial(size)
    orders = np.tile(np.arange(7), (400 * count, 1))
    shuffle_quickly(rng.streams(0, 1).view(rng.STREAM), orders, size)
    assert (np.sort(orders[:, :size]) == np.arange(size)).all()
    assert (orders[:, size:] == np.arange(size, 7)).all()
    times = np.unique(orders @ 7 ** np.arange(7), return_counts=True)[1]
    assert times == pytest.approx([400] * count, abs=90)


def test_a_layout_decodes_what_its_record_holds():
    layout = Layout(
        np.int8, [Section("a", (2, 3), ""), Section("b", (), "")], [Section("c", 2, "")]
    )
    row = np.arange(layout.record.itemsize, dtype=np.int8)
    record, view = row.view(layout.record)[0], layout.decode(row[: layout.size(3)], seats=3)
    assert view["a"].tolist() == record["a"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert view["b"] == record["b"] == 6
    assert view["c"].tolist() == record["seats"]["c"][:3].tolist() == [[7, 8], [9, 10], [11, 12]]
    assert layout.decode(np.zeros((5, layout.size(3))), seats=3)["c"].shape == (5, 3, 2)


def test_a_record_over_two_kilobytes_is_refused():
    assert game_record(1, [("cards", "i1", (1900,))]).itemsize <= 2048
    with pytest.raises(TypeError, match="over 2048"):
        game_record(1, [("cards", "i1", (2000,))])
