import numpy as np
import pytest
from scipy import stats

from touchline.arena.analysis.estimates import mean, share

RUNS = 1000


def covers(estimate, truth):
    low, high = estimate.interval()
    return low <= truth <= high


def test_a_mean_of_equal_deals_has_students_interval():
    lengths = np.random.default_rng(0).normal(5000, 800, 12)
    expected = stats.ttest_1samp(lengths, 0).confidence_interval()
    assert mean(2 * lengths, np.full(12, 2)).interval() == pytest.approx(expected)


def test_a_change_has_the_paired_interval():
    rng, ones = np.random.default_rng(0), np.ones(12)
    base = rng.normal(50_000, 8000, 12)
    variant = base + rng.normal(300, 400, 12)
    expected = stats.ttest_rel(variant, base).confidence_interval()
    assert (mean(variant, ones) - mean(base, ones)).interval() == pytest.approx(expected, abs=0.01)


def test_repeating_every_decision_adds_no_certainty():
    rng = np.random.default_rng(0)
    won, counts = rng.integers(0, 2, (2, 40)), rng.integers(1, 9, (2, 40))
    once, often = (
        share(n * won[0] * counts[0], n * counts[0]) - share(n * won[1] * counts[1], n * counts[1])
        for n in (1, 100)
    )
    assert often.interval() == pytest.approx(once.interval())


def test_a_link_is_covered_when_a_games_decisions_share_one_result():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(RUNS):
        won, decisions = rng.random(80) < 0.5, rng.geometric(0.05, 80)
        played = rng.binomial(decisions, np.where(won, 0.6, 0.4))
        passed = decisions - played
        covered += covers(share(won * played, played) - share(won * passed, passed), 0.6 - 0.4)
    assert 0.93 <= covered / RUNS <= 0.995


@pytest.mark.parametrize(("base", "change"), [(0.5, 0.1), (0.0, 0.02)])
def test_a_change_in_a_share_is_covered_even_if_it_is_rare(base, change):
    rng, twos, covered = np.random.default_rng(0), np.full(100, 2), 0
    for _ in range(RUNS):
        luck = rng.random(100)  # both games of a deal end alike
        before, after = (share(2 * (luck < chance), twos) for chance in (base, base + change))
        covered += covers(after - before, change)
    assert covered / RUNS >= 0.94


def test_no_difference_seen_is_no_proof_of_none():
    never = share(np.zeros(100), np.ones(100))
    assert (never - never).interval() == pytest.approx((-0.028, 0.028), abs=0.001)


def test_too_little_gives_no_figure_or_no_interval():
    assert share(np.zeros(3), np.zeros(3)) is None
    assert mean(np.array([9]), np.array([2])).as_json() == {"value": 4.5, "low": None, "high": None}
