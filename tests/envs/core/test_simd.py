"""Vectors in kernels give the bits that NumPy gives, lane by lane."""

import math

import numpy as np
import pytest

from touchline.envs.core.compiled import simd
from touchline.envs.core.compiled.cache import entry


@entry
def operate(a, b, chosen, out):
    x, y = simd.quad(a), simd.load(b, 1, 4)
    simd.store(out[0], 0, (x + y) * 0.3 - 2 / -y)
    simd.store(out[1], 0, math.copysign(math.sqrt(abs(x)), y))
    simd.store(out[2], 0, min(max(math.floor(x), -1), y))
    simd.store(out[3], 0, simd.where(chosen, x, simd.like(x, simd.largest(y))))
    simd.store(out[4], 0, simd.converted(simd.converted(x, np.float32) * 0.3, np.float64))
    return x < y, x <= y, x > y, x >= y, simd.argmax(a, chosen)


def test_each_operation_agrees_with_numpy():
    draws, out = np.random.default_rng(0), np.empty((5, 4))
    for chosen in draws.integers(0, 1 << 12, 200):
        a, b = draws.choice(draws.normal(0, 2, 6), 12), draws.normal(0, 2, 5)
        b[1] = a[0]
        *comparisons, best = operate(a, b, chosen, out)
        x, y, allowed = a[:4], b[1:], chosen >> np.arange(12) & 1 == 1
        expected = [
            (x + y) * 0.3 - 2 / -y,
            np.copysign(np.sqrt(abs(x)), y),
            np.minimum(np.maximum(np.floor(x), -1), y),
            np.where(allowed[:4], x, y.max()),
            x.astype(np.float32) * np.float32(0.3),
        ]
        assert np.array_equal(out, expected)
        assert comparisons == [flags @ [1, 2, 4, 8] for flags in (x < y, x <= y, x > y, x >= y)]
        assert best == np.where(allowed, a, -np.inf).argmax()
    assert operate(a, b, 0, out)[-1] == 0


@entry
def widen(source, out):
    simd.store(out, 0, simd.load_singles(source, 1, 4))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_whole_numbers_load_with_their_sign(dtype):
    source, out = np.array([9, 0, 1, 127, 255]).astype(dtype), np.empty(4, np.float32)
    widen(source, out)
    assert np.array_equal(out, source[1:])


@entry
def operate_on_bytes(a, b, out):
    x, y = simd.load(a, 0, 16), simd.load(b, 0, 16)
    simd.store(out, 0, min(max(x - y, -3), x + y * -x))
    simd.repeat(out, 16, 7)
    return x < y


def test_whole_numbers_are_signed_and_keep_their_width():
    a, b = np.random.default_rng(0).integers(-128, 128, (2, 16), dtype=np.int8)
    out = np.zeros(25, dtype=np.int8)
    assert operate_on_bytes(a, b, out) == (a < b) @ (1 << np.arange(16))
    assert out.tolist() == [*np.minimum(np.maximum(a - b, -3), a + b * -a), *[7] * 8, 0]
