"""A ladder's ratings, as figures and as the rows of a table."""

from typing import NamedTuple

import numpy as np

from touchline.arena.ladder.results import DEAL_POINTS, Ladder, Pairing, Response
from touchline.arena.statistics.results import PairingResults

COLUMNS = ("Agent", "Rating", "95% interval", "Time a decision", "Best response")


class Standing(NamedTuple):
    name: str
    rating: float
    low: float
    high: float
    milliseconds: float | None
    response: Response | None

    def cells(self) -> tuple[str, ...]:
        """Under `COLUMNS`."""
        spent, found = self.milliseconds, self.response
        time = "" if spent is None else _in_units(spent)
        bound = "" if found is None else with_interval(found.score, found.low, found.high)
        bound += "" if found is None else f" by {found.by}"
        return self.name, f"{self.rating:z.0f}", f"{self.low:z.0f} to {self.high:z.0f}", time, bound


def _in_units(milliseconds: float) -> str:
    """To two digits."""
    rounded = float(f"{milliseconds:.2g}")
    return f"{rounded:,g} ms" if rounded >= 0.1 else f"{1000 * rounded:g} µs"


def with_interval(score: float, low: float, high: float) -> str:
    return f"{score:.3f} ({low:.3f}–{high:.3f})"


def score_of(pairing: Pairing) -> str:
    return with_interval(pairing.tally().score, *pairing.tally().interval())


def _results(pairing: Pairing, names: list[str]) -> PairingResults:
    teams = (names.index(pairing.agent),), (names.index(pairing.opponent),)
    points, repeats = np.column_stack([DEAL_POINTS, 2 - DEAL_POINTS]), np.array(pairing.deals)
    return PairingResults(teams, points[repeats > 0], repeats[repeats > 0])


def standings(ladder: Ladder) -> list[Standing]:
    """Elo ratings from all the pairings together, the highest first."""
    from touchline.arena.statistics.ratings import rate  # SciPy would slow every command's start

    names = [*ladder.rungs]
    fit = rate([_results(one, names) for one in ladder.pairings], len(names), seed=0, anchor=0)
    rated = zip(ladder.rungs.items(), np.transpose(fit[:3]).tolist(), strict=True)
    rows = [
        Standing(name, rating, low, high, rung.milliseconds, ladder.best_response(name))
        for (name, rung), (rating, low, high) in rated
    ]
    return sorted(rows, key=lambda row: -row.rating)
