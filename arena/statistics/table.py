"""From a user's table of results, with the columns of `games.csv`, to the results by pairing."""

import contextlib
import numbers
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from touchline.arena.statistics.results import PairingResults
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.validation import composed

Table: TypeAlias = Iterable[Mapping[str, Any]] | Mapping[str, Sequence[Any]]
"""Rows, or columns by name, as which a pandas `DataFrame` also counts."""
MAX_RATED = 256
_MOST_GAMES = 10**12
_ROUNDING = 0.02
"""By which the scores of a row may miss their sum, as 0.33 three times does."""
_Row: TypeAlias = Mapping[str, Any]
_Team: TypeAlias = tuple[int, ...]


def _tidy(row: Any) -> _Row:
    if not isinstance(row, Mapping):
        raise OptionError(f"a row is a dict by column, not {quoted(row)}")
    return {str(key).removeprefix("\ufeff").strip().casefold(): row[key] for key in row}


def _rows(table: Any) -> Iterable[Any]:
    if isinstance(table, str | bytes) or not isinstance(table, Iterable):
        raise OptionError(
            f"results are rows or columns, as from pandas.read_csv, not {quoted(table)}"
        )
    if not hasattr(table, "keys"):
        return table
    columns = dict(table.items())  # type: ignore[attr-defined]
    for key, column in columns.items():
        if isinstance(column, str | Mapping) or not hasattr(column, "__len__"):
            raise OptionError(f"the column {quoted(key)} must be a list, not {quoted(column)}")
    if len({len(column) for column in columns.values()}) > 1:
        raise OptionError("the columns of the results differ in length")
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def _is_empty(cell: Any) -> bool:
    """pandas has a value of its own for that, besides NaN."""
    if isinstance(cell, str):
        return not cell.strip()
    return not isinstance(cell, numbers.Real | np.bool_) or bool(cell != cell)


def _cell(row: _Row, column: str) -> Any:
    if column not in row:
        raise OptionError(f"there is no column {column!r}, only {quoted(list(row))}")
    if _is_empty(row[column]):
        raise OptionError(f"{column} must be text or a number, not {quoted(row[column])}")
    return row[column]


def _number(row: _Row, column: str, least: int, most: int) -> float:
    cell = _cell(row, column)
    with contextlib.suppress(ValueError, OverflowError):
        if least <= float(cell) <= most:
            return float(cell)
    raise OptionError(f"{column} must be a number from {least} to {most:,}, not {quoted(cell)}")


def _scores(row: _Row, seats: int) -> list[float]:
    """Of each side. Two partners both have their side's score."""
    scores = [_number(row, "score_0", 0, 1)]
    if seats == 2 and "score_1" not in row:
        return [scores[0], 1 - scores[0]]
    scores += [_number(row, f"score_{seat}", 0, 1) for seat in range(1, seats)]
    if seats == 4 and scores[:2] == scores[2:] and abs(sum(scores) - 2) <= 2 * _ROUNDING:
        scores = scores[:2]
    if abs((total := sum(scores)) - 1) > _ROUNDING:
        raise OptionError(f"the sides' scores must add up to 1, not {total:g}")
    return [score / total for score in scores]


def name_of(agent: Any) -> str:
    return str(composed(str(agent).strip()))


class _Reader:
    """Counts the samples of each pairing, by the points that its sides won in them."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._shape: tuple[int, int] | None = None
        self._samples = defaultdict[tuple[_Team, ...], Counter[tuple[float, ...]]](Counter)
        self._deals: dict[tuple[tuple[_Team, ...], Hashable], list[float]] = {}

    def _agent(self, cell: Any) -> int:
        number = self.numbers.setdefault(name_of(cell), len(self.numbers))
        if number == MAX_RATED:
            raise OptionError(f"there are more than {MAX_RATED} agents")
        return number

    def add(self, row: _Row) -> None:
        seats = max(2, sum(seat_name(seat) in row for seat in range(MAX_SEATS + 1)))
        if seats > MAX_SEATS:
            raise OptionError(f"there are more than {MAX_SEATS} seats")
        agents = [self._agent(_cell(row, seat_name(seat))) for seat in range(seats)]
        scores = _scores(row, seats)
        shape, self._shape = self._shape, (seats, sides := len(scores))
        if shape not in (None, self._shape):
            raise OptionError("it has other seats or sides than the rows before it")
        by_side = sorted((tuple(sorted(agents[n::sides])), scores[n]) for n in range(sides))
        teams, points = tuple(team for team, _ in by_side), [score for _, score in by_side]
        if "games" in row:
            self._add_summary(teams, points, _number(row, "games", 1, _MOST_GAMES))
        elif "seed" in row:
            before = self._deals.get(deal := (teams, _cell(row, "seed")), [0.0] * sides)
            self._deals[deal] = [a + b for a, b in zip(before, points, strict=True)]
        else:
            self._count(teams, points)

    def _count(self, teams: tuple[_Team, ...], points: Iterable[float], times: Any = 1) -> None:
        self._samples[teams][tuple(round(one, 9) for one in points)] += times

    def _add_summary(self, teams: tuple[_Team, ...], scores: list[float], games: float) -> None:
        """A mean hides the draws. Wins and losses vary more, so no interval is too narrow."""
        if not games.is_integer():
            raise OptionError(f"games must be a whole number, not {games:g}")
        for win, score in zip(np.eye(len(teams)).tolist(), scores, strict=True):
            if score:
                self._count(teams, win, score * games)

    def pairings(self) -> Iterator[PairingResults]:
        while self._deals:
            (teams, _), points = self._deals.popitem()
            self._count(teams, points)
        for teams, samples in self._samples.items():
            outcomes = sorted(samples)
            yield PairingResults(
                teams, np.array(outcomes), np.array([samples[o] for o in outcomes])
            )


def _check_connected(names: list[str], pairings: Sequence[PairingResults]) -> None:
    rivals = defaultdict[int, set[int]](set)
    for one, other in (pair for pairing in pairings for pair in pairing.rivals()):
        rivals[one].add(other)
        rivals[other].add(one)
    reached, edge = set[int](), {0}
    while edge:
        reached |= edge
        edge = {rival for agent in edge for rival in rivals[agent]} - reached
    if apart := [name for agent, name in enumerate(names) if agent not in reached]:
        raise OptionError(
            f"no chain of games links {quoted(names[0])} to {quoted(apart[0])}, "
            "so they cannot be compared; rate each group alone"
        )


def read_table(table: Table) -> tuple[list[str], list[PairingResults]]:
    """The agents' names, and the pairings, in which an agent is its place among those."""
    reader = _Reader()
    for number, row in enumerate(_rows(table)):
        try:
            reader.add(_tidy(row))
        except OptionError as fault:
            raise OptionError(f"row {number} of the results: {fault}") from None
    names, pairings = list(reader.numbers), list(reader.pairings())
    if len(names) < 2:
        raise OptionError(f"the results must hold at least 2 agents, not {len(names)}")
    _check_connected(names, pairings)
    return names, pairings
