"""Accuracy, against mpmath's values to 120 bits."""

import math

import mpmath
import numpy as np
import pytest

from tests.same_bits import evaluated, uniform
from touchline.envs.core.compiled.portable_math import cos_sin

EVEN, OTHER = uniform(0, 500), uniform(1, 500)
TINY = EVEN * np.ldexp(1.0, -(np.arange(500) % 52))
RIGHT_ANGLES = np.arange(-250, 250) * math.pi / 2
ANGLES = [7 * EVEN, 1e5 * EVEN, TINY, RIGHT_ANGLES]


@pytest.mark.parametrize(
    ("name", "arguments", "last_places"),
    [
        ("log", [abs(EVEN), 1 + TINY, np.ldexp(2 + EVEN, np.arange(-1000, 1000, 4))], 1),
        ("exp", [708 * EVEN, 3 * EVEN, TINY], 0.51),
        ("cos", ANGLES, 1),
        ("sin", ANGLES, 1),
        ("atan2", [EVEN, TINY, 1 / TINY], 2),
        ("asin", [EVEN, TINY, 1 - abs(TINY)], 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_is_within_so_many_units_of_the_last_place(name, arguments, last_places):
    ys, xs = np.concatenate(arguments), np.tile(OTHER, len(arguments))
    with mpmath.workprec(120):
        for y, x, found in zip(ys, xs, evaluated(ys, xs)[name], strict=True):
            exact = mpmath.atan2(y, x) if name == "atan2" else getattr(mpmath, name)(y)
            assert abs(exact - found) <= last_places * math.ulp(exact), (y, x)


@pytest.mark.parametrize(
    ("name", "argument", "exact"),
    [
        ("log", 1, 0),
        ("exp", 0, 1),
        ("exp", -709, 0),
        ("exp", -math.inf, 0),
        ("exp", 710, math.inf),
        ("cos", 0, 1),
        ("sin", 0, 0),
        ("cos", math.pi, -1),
        ("asin", 1, math.pi / 2),
        ("asin", -1, -math.pi / 2),
    ],
)
def test_the_plain_cases_are_exact(name, argument, exact):
    assert evaluated([argument], [1])[name][0] == exact


def test_atan2_on_the_axes_minds_the_signs_of_zeros():
    points = [(y, x) for y in (0.0, -0.0, 2.0, -2.0) for x in (0.0, -0.0, 2.0, -2.0)]
    found = evaluated(*zip(*points, strict=True))["atan2"]
    assert [*map(float.hex, found)] == [math.atan2(*point).hex() for point in points]


def test_nan_stays_nan():
    results = evaluated([math.nan, 1.0], [1.0, math.nan])
    assert np.isnan([results["exp"][0], *results["atan2"]]).all()


def test_python_gets_the_bits_of_compiled_code_from_cos_sin():
    compiled = evaluated(7 * EVEN, OTHER)
    assert np.array_equal(
        np.transpose([*map(cos_sin, 7 * EVEN)]), [compiled["cos"], compiled["sin"]]
    )
