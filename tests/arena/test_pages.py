import pytest

from touchline.arena.pages.axis import Axis


@pytest.mark.parametrize(("low", "high"), [(0.484, 0.516), (0.5, 0.5), (0, 1), (0.1666, 0.1667)])
def test_an_axis_holds_its_values_with_two_to_four_ticks(low, high):
    ticks = Axis(low, high, 0.001, 4).ticks
    assert 2 <= len(ticks) <= 4
    assert ticks[0] <= low <= high <= ticks[-1]
