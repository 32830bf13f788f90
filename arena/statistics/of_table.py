"""A tournament's statistics for results from anywhere. SciPy is slow to import, so that waits."""

from typing import NamedTuple

from touchline.arena.statistics.table import Table, name_of, read_table
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.seeding import checked_seed


class Rating(NamedTuple):
    """An agent's rating on the Elo scale.

    Attributes:
        name: The agent, as text.
        rating: The estimate.
        low: The lower end of its 95% interval.
        high: The upper end.
        first: The share of the resamples in which it is rated highest.
    """

    name: str
    rating: float
    low: float
    high: float
    first: float


def rate_agents(results: Table, anchor: str | None = None, seed: int = 0) -> list[Rating]:
    """Fit Elo ratings with 95% intervals to a table of results, as a tournament does.

    Args:
        results: A list of dicts, a dict of columns or a `DataFrame`, with the columns of
            `games.csv`: `player_0`, `player_1`, ... and `score_0`, `score_1`, ... Rows with the
            same agents and `seed` are one sample. A row with `games` holds their mean scores.
        anchor: The agent that is rated 0. By default the mean is.
        seed: Fixes the resamples, which give the intervals.

    Returns:
        A `Rating` for each agent, the best first.
    """
    from touchline.arena.statistics.ratings import rate

    names, pairings = read_table(results)
    if anchor is not None and (anchor := name_of(anchor)) not in names:
        raise OptionError(f"the anchor {quoted(anchor)} is no agent; {suggestion(anchor, names)}")
    anchored = None if anchor is None else names.index(anchor)
    fit = rate(pairings, len(names), checked_seed(seed), anchored)
    rows = map(Rating._make, zip(names, *(column.tolist() for column in fit), strict=True))
    return sorted(rows, key=lambda row: -row.rating)


def nash_mixture(results: Table) -> dict[str, float]:
    """Find the mixture of agents that no single agent beats, as a tournament does.

    Args:
        results: A table as for `rate_agents`. The ratings stand in for two agents that never met.

    Returns:
        Each agent's share by its name, in the order of the table. The shares add up to 1.
    """
    from touchline.arena.statistics.pairwise import head_to_head, mixture_of
    from touchline.arena.statistics.ratings import rate

    names, pairings = read_table(results)
    ratings = rate(pairings, len(names), seed=0, resamples=1).rating
    shares = mixture_of(head_to_head(pairings), ratings)
    return dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
