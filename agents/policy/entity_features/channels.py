"""A set's channels and groups, in a form that is the same at every table size."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.entities import NONE, EntitySet, Indices

KIND, COPIES = "kind", "copies"
USUAL_ROLES = 2
"""So many of the `roles` are filled at every table size."""
Mix = tuple[tuple[int, float], ...]
"""Columns of the observation, each with its weight."""


def roles(seats: int, sides: int) -> list[list[float]]:
    """Each seat's weight in: the viewer, the opponents' mean and the partners' mean; and in how the
    left and the right seat differ from that of the opponents. At two seats the last three are 0.
    """
    places, own = np.eye(seats), np.arange(seats) % sides == 0
    opponents, partners = (part / max(part.sum(), 1) for part in (1.0 * ~own, own - places[0]))
    weights = places[0], opponents, partners, places[1] - opponents, places[-1] - opponents
    return [each.tolist() for each in weights]


class Channel(NamedTuple):
    rows: list[Mix | None]
    """What each row reads, unless it lacks the channel."""
    columns: Indices
    """A column of each row, by which to tell those that read the same."""
    is_shared: bool
    """Whether several rows do."""
    is_usual: bool = True
    """Whether it is in use at every table size."""

    def over(self, members: Indices) -> list[tuple[int, Mix]] | None:
        """The rows that make up a group's sum. A shared column counts once, if it is the only one.

        Otherwise it is about other groups than this, which then has no sum.
        """
        rows = [(row, mix) for row in members.tolist() if (mix := self.rows[row]) is not None]
        if not self.is_shared:
            return rows
        return rows[:1] if len({self.columns[row] for row, _ in rows}) <= 1 else None


def _channel(
    columns: Indices, present: NDArray[np.bool_], weights: list[float], is_usual: bool
) -> Channel:
    """`columns` is (rows, seats), or (rows, 1) for a channel that is not by seat."""
    mixes = [
        tuple((c, w) for c, w in zip(row, weights, strict=True) if w) for row in columns.tolist()
    ]
    read = columns[present, 0]
    rows = [mix if has else None for mix, has in zip(mixes, present, strict=True)]
    return Channel(rows, columns[:, 0], len(np.unique(read)) < len(read), is_usual)


def channels_of(rows: EntitySet, by_role: list[list[float]]) -> list[Channel]:
    columns = np.hstack([rows.columns, rows.partial.columns]).T
    present = np.hstack([np.ones_like(rows.columns, bool), rows.partial.present]).T
    found = [
        _channel(one[:, None], has, [1], True) for one, has in zip(columns, present, strict=True)
    ]
    for index in range(len(rows.by_seat.names)):
        seats, has = rows.by_seat.columns[..., index], rows.by_seat.present[:, 0, index]
        found += [
            _channel(seats, has, weights, role < USUAL_ROLES)
            for role, weights in enumerate(by_role)
        ]
    return found


def members_of(*attributes: Indices) -> list[Indices]:
    """The rows of each group that agrees in all these attributes, in the order of their first."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for row, values in enumerate(np.transpose(attributes).tolist()):
        if NONE not in values:
            groups.setdefault(tuple(values), []).append(row)
    return [np.array(members) for members in groups.values()]


def kinds_of(rows: EntitySet) -> list[Indices]:
    return members_of(
        rows.attributes.get(KIND, np.zeros(len(rows), np.int64)) + 1
    )  # none is one too


def groupings_of(rows: EntitySet) -> Iterator[list[Indices]]:
    """By each attribute and each pair of labels, unless the groups are single rows or known.

    There are none if each row is a kind of its own, as the view then has every row.
    """
    if len(kinds_of(rows)) == len(rows):
        return
    names = [name for name in rows.attributes if name != COPIES]
    pairs = combinations([name for name in names if name in rows.labels], 2)
    seen = []
    for chosen in (*((name,) for name in names), *pairs):
        groups = members_of(*(rows.attributes[name] for name in chosen))
        if any(len(one) > 1 for one in groups) and (key := list(map(list, groups))) not in seen:
            seen.append(key)
            yield groups


def cross(these: list[Indices], those: list[Indices]) -> bool:
    """Whether neither grouping only splits the other's groups further."""
    sets = [[{*members.tolist()} for members in groups] for groups in (these, those)]
    return all(
        any(a & b and a - b for a in first for b in second) for first, second in (sets, sets[::-1])
    )


def quantities_of(rows: EntitySet) -> list[list[float]]:
    """Each attribute that is a number, as a share of its highest."""
    numbers = (values for name, values in rows.attributes.items() if name not in rows.labels)
    return [(values.clip(0) / max(values.max(), 1)).tolist() for values in numbers]


def limits_of(rows: EntitySet) -> list[float]:
    """The most that a row adds to a sum. A card with one copy counts once, whatever its code."""
    copies = rows.attributes.get(COPIES, np.full(len(rows), NONE))
    return [math.inf if count == NONE else count for count in copies.tolist()]
