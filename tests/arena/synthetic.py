"""Players of known strength. `python -m tests.arena.synthetic` prints the intervals' coverage."""

import numpy as np

from touchline.arena.statistics.ratings import ELO, RESAMPLES, rate
from touchline.arena.statistics.results import PairingResults
from touchline.arena.tournament import lineups


def play(rng, ratings, lineup, sides, deals, tied_together=0.0):
    """A deal has a game for each side. With the chance `tied_together`, one draw decides all."""
    teams = tuple(lineup[side::sides] for side in range(sides))
    odds = np.exp(np.asarray(ratings)[np.array(teams)].mean(axis=1) / ELO)
    winners = rng.choice(sides, (deals, sides), p=odds / odds.sum())
    winners = np.where(rng.random((deals, 1)) < tied_together, winners[:, :1], winners)
    points, repeats = np.unique(np.eye(sides)[winners].sum(axis=1), axis=0, return_counts=True)
    return PairingResults(teams, points, repeats)


def coverage(ratings, sides, deals, tied_together, trials, resamples=RESAMPLES):
    rng, truth, covered = np.random.default_rng(0), ratings - np.mean(ratings), []
    for trial in range(trials):
        tables = [
            play(rng, ratings, lineup, sides, deals, tied_together)
            for lineup in lineups.round_robin(len(ratings), sides)
        ]
        found = rate(tables, len(ratings), seed=trial, resamples=resamples)
        covered.append((found.low <= truth) & (truth <= found.high))
    return np.mean(covered)


if __name__ == "__main__":
    print("agents, Elo from first to last, sides, deals a table, tied together: coverage")
    for case in [
        (2, 100, 2, 5, 0.0),
        (2, 100, 2, 50, 0.0),
        (4, 300, 2, 50, 0.0),
        (4, 300, 2, 50, 0.8),
        (4, 1200, 2, 50, 0.0),
        (12, 400, 2, 1, 0.0),
        (6, 300, 4, 10, 0.5),
        (3, 200, 6, 20, 0.5),
    ]:
        agents, spread, *table = case
        print(case, f"{coverage(np.linspace(0, spread, agents), *table, trials=400):.3f}")
