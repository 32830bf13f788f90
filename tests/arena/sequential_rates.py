"""`python -m tests.arena.sequential_rates` prints how the sequential test with a margin ends."""

from collections import Counter

import numpy as np

from touchline.arena.statistics.results import PairingResults
from touchline.arena.statistics.sequential import verdicts

MARGIN, MOST_DEALS, TRIALS = 0.05, 10_000, 1000
POINTS = np.array([[2.0, 0], [1, 1], [0, 2]])


def ending(rng, score, one_sided):
    """The verdict and the games of a pairing whose games are independent."""
    chances = [score**2, 2 * score * (1 - score), (1 - score) ** 2]
    deals, verdict = np.zeros(3, dtype=np.int64), None
    while verdict is None and deals.sum() < MOST_DEALS:
        deals += rng.multinomial(max(8, deals.sum() // 8), chances)
        verdict = verdicts(PairingResults(((0,), (1,)), POINTS, deals), MARGIN, one_sided)[0, 1]
    return verdict, 2 * deals.sum()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("gauntlet, true score: verdicts, median games")
    for case in [(True, 0.45), (True, 0.5), (True, 0.55), (False, 0.45), (False, 0.5)]:
        found, games = zip(*(ending(rng, case[1], case[0]) for _ in range(TRIALS)), strict=True)
        print(case, dict(Counter(found)), np.median(games))
