import itertools
from collections import Counter

import choix
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tests.arena import synthetic
from touchline.arena.statistics.nash import equilibrium
from touchline.arena.statistics.ratings import ELO, rate
from touchline.arena.statistics.results import PairingResults
from touchline.arena.statistics.sequential import verdicts
from touchline.arena.tournament import lineups

TRUTH = np.array([-250.0, -100, -20, 60, 110, 200])


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def duel(won, split, lost):
    points = np.array([[2.0, 0], [1, 1], [0, 2]])
    return PairingResults(((0,), (1,)), points, np.array([won, split, lost]))


@pytest.mark.parametrize(
    ("tables", "sides"),
    [
        (lineups.round_robin(6, 2), 2),
        (lineups.round_robin(6, 4), 4),
        (lineups.gauntlet(6, 3, challengers=[0]), 3),
        (lineups.partnerships(6), 2),
    ],
    ids=["pairs", "tables of 4", "gauntlet", "mixed partners"],
)
def test_known_strengths_are_recovered_in_any_order(tables, sides):
    rng = np.random.default_rng(0)
    results = [synthetic.play(rng, TRUTH, table, sides, 30_000 // len(tables)) for table in tables]
    found = rate(results, 6, seed=0, resamples=20).rating
    assert found == pytest.approx(TRUTH, abs=15)
    assert rate(results[::-1], 6, seed=0, resamples=20).rating == pytest.approx(found, abs=0.01)


def test_ratings_agree_with_choix():
    rng = np.random.default_rng(1)
    tables = [synthetic.play(rng, TRUTH, table, 3, 200) for table in lineups.round_robin(6, 3)]
    wins = [
        (winner, [agent for agent in table.agents() if agent != winner])
        for table in tables
        for winner in table.agents()
        for _ in range(int(table.points_of(winner) @ table.repeats))
    ]
    expected = ELO * choix.ilsr_top1(6, wins)
    assert rate(tables, 6, seed=0, resamples=20).rating == pytest.approx(expected, abs=0.5)


def test_intervals_cover_the_truth_when_a_deals_games_go_together():
    # 500 intervals have a standard error of 0.01. Games taken for samples would give about 0.85.
    share = synthetic.coverage(np.linspace(0, 300, 10), 2, 10, 0.8, trials=50, resamples=400)
    assert 0.92 <= share <= 0.98


@pytest.mark.parametrize("deals", [1, 50, 10**8])
def test_an_unbeaten_agent_has_a_finite_rating_and_a_real_interval(deals):
    found = rate([duel(deals, 0, 0)], 2, seed=0, anchor=1)
    assert found.rating == pytest.approx([400 * np.log10(2 * deals + 1), 0], abs=0.5)
    assert found.low[0] + 100 < found.rating[0] < found.high[0] - 100 < found.rating[0] + 600
    assert (found.low[0] > 0) == (found.first[0] > 0.975) == (deals > 1)


def test_the_nash_mixture_shows_a_cycle_and_ignores_copies():
    margins = np.array([[0, 3, -1, 1], [-3, 0, 2, 1], [1, -2, 0, 1], [-1, -1, -1, 0]])
    for size in (0.1, 1e-6):
        scores = 0.5 + size * margins
        assert equilibrium(scores) == pytest.approx(np.array([2, 1, 3, 0]) / 6, abs=1e-4)
    copied = scores[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])]
    assert equilibrium(copied) == pytest.approx(np.array([1, 1, 1, 3]) / 6, abs=1e-4)
    assert equilibrium(np.full((3, 3), 0.5)) == pytest.approx([1 / 3] * 3)


def test_no_agent_beats_the_nash_mixture():
    noise = np.random.default_rng(0).random((30, 30))
    margins = (noise - noise.T) / 2
    assert (margins @ equilibrium(0.5 + margins)).max() == pytest.approx(0, abs=1e-6)


def first_verdict(wins, deals_a_look, *test):
    looks = (verdicts(duel(w, 0, deals_a_look * n - w), *test) for n, w in enumerate(wins, 1))
    return next((look[0, 1] for look in looks if look[0, 1]), None)


@pytest.mark.parametrize(("chance", "least", "most"), [(0.5, 0, 0.05), (0.65, 0.95, 1)])
def test_the_sequential_test_keeps_its_error_under_constant_looks(chance, least, most):
    rng = np.random.default_rng(0)
    wins = rng.binomial(8, chance, (100, 50)).cumsum(axis=1)
    assert least <= np.mean([first_verdict(run, 8) is not None for run in wins]) <= most


@pytest.mark.parametrize(
    ("chance", "one_sided", "verdict", "least", "most"),
    [
        (0.4, True, "no worse", 0, 0.025),  # worse by the whole margin
        (0.5, True, "no worse", 0.95, 1),
        (0.6, False, "level", 0, 0.025),
        (0.4, False, "level", 0, 0.025),
        (0.5, False, "level", 0.9, 1),
        (0.3, True, "worse", 0.97, 1),
    ],
)
def test_a_margin_ends_even_pairings_and_seldom_a_wrong_one(
    chance, one_sided, verdict, least, most
):
    wins = np.random.default_rng(0).binomial(40, chance, (200, 20)).cumsum(axis=1)
    found = [first_verdict(run, 40, 0.1, one_sided) for run in wins]
    assert least <= found.count(verdict) / len(found) <= most


def test_at_a_large_table_the_margin_is_on_the_head_to_head_score():
    points, teams = 4 * np.eye(4), ((0,), (1,), (1,), (1,))
    for wins, verdict in [(0.45, "no worse"), (0.38, "worse")]:
        repeats = (1e5 * np.array([wins, *[1 - wins] * 3])).astype(int)
        assert verdicts(PairingResults(teams, points, repeats), 0.1, True) == {(0, 1): verdict}


@pytest.mark.parametrize("sides", range(2, 7))
@pytest.mark.parametrize("agents", [2, 3, 5, 8, 13, 20])
def test_tables_are_balanced(agents, sides):
    tables = lineups.round_robin(agents, sides)
    seats = Counter(itertools.chain(*tables))
    pairs = Counter(pair for t in tables for pair in itertools.combinations(sorted(set(t)), 2))
    assert {len(table) for table in tables} == {sides}
    assert {len(set(table)) for table in tables} == {min(agents, sides)}
    assert (len(seats), len(set(seats.values()))) == (agents, 1)
    assert len(pairs) == agents * (agents - 1) // 2
    assert max(pairs.values()) - min(pairs.values()) <= 2
    assert len(tables) <= max(70, len(pairs))


@pytest.mark.parametrize("sides", range(2, 7))
def test_each_newcomer_meets_all_others_equally_often_in_few_tables(sides):
    tables = lineups.round_robin(2, sides)
    for new in range(2, 60):
        added = lineups.round_robin(new + 1, sides, known=new)
        seats = Counter(itertools.chain(*added))
        assert all(new in table and len(table) == sides for table in added)
        assert len({seats[agent] for agent in range(new)}) == 1
        assert seats[0] > 0
        assert len(set(added)) == len(added) <= max(35, new)
        tables += added
    at_once = lineups.round_robin(60, sides, known=sides)
    assert tables[-len(at_once) :] == at_once


def test_the_nash_mixture_takes_a_rounding_error_for_a_tie():
    scores = np.array([[0.5, 0.5 + 2e-16], [0.5 - 2e-16, 0.5]])
    assert equilibrium(scores) == pytest.approx([0.5, 0.5])
