"""The cards, seats and disks that an observation holds, as index arrays for a network.

A game lists one `Entity` for each, and the arrays follow from that list and from its layout.
The arrays are writable only because torch warns about those that are not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.layout import Layout, Section, View

Indices = NDArray[np.int64]
Numbers = TypeVar("Numbers")
"""A NumPy array or a torch tensor."""
NONE = -1
SEATS = "seats"


@dataclass(frozen=True)
class Entity:
    """Declares one card, seat or disk. It leaves out any key that does not apply to it."""

    name: str
    """Unlike that of any other entity in its set."""
    attributes: Mapping[str, str | int] = field(default_factory=dict)
    """What the options fix: a label, such as a colour, or a whole number from 0."""
    columns: Mapping[str, Any] = field(default_factory=dict)
    """For each channel, a column of the observation, or an array with a column for each seat."""
    actions: Mapping[str, int] = field(default_factory=dict)
    """For each kind of action, the action that names it."""

    @classmethod
    def seat(cls, place: int, **parts: Any) -> Self:
        """The seat `place` to the viewer's left, with any `columns` or `actions` of its own."""
        return cls(f"left {place}" if place else "you", **parts)


@dataclass(frozen=True, eq=False)
class Channels:
    """Channels that an entity may lack. `read` gives their values."""

    names: tuple[str, ...]
    """The name of each channel."""
    columns: Indices
    """Their columns. Where one is lacking, it is the first index past the observation."""
    present: NDArray[np.bool_]
    """Which of `columns` are in the observation."""

    def read(self, observation: Numbers) -> Numbers:
        """Indexes a NumPy array or a torch tensor by `columns`, with 0 for those that lack."""
        values = observation[..., self.columns * self.present]  # type: ignore[index]
        values[(..., *np.nonzero(~self.present))] = 0  # torch misplaces a NumPy mask here
        return values  # type: ignore[no-any-return]


class EntitySet:
    """The cards, the seats or the disks of a game under its options, with a row for each."""

    names: tuple[str, ...]
    """The name of each row."""
    attributes: dict[str, Indices]
    """For each attribute, a number for each row, or -1 where the row has none."""
    labels: dict[str, tuple[str, ...]]
    """The names of an attribute's numbers, unless it is a quantity."""
    channels: tuple[str, ...]
    """The names of the channels that every row has."""
    columns: Indices
    """Their columns: `observation[..., columns]` has the shape (..., rows, channels)."""
    partial: Channels
    """The channels that only some rows have, in the shape (rows, channels)."""
    by_seat: Channels
    """The channels that a row has for each seat, in the shape (rows, seats, channels)."""
    action_kinds: tuple[str, ...]
    """The names of the kinds of action that name a row."""
    actions: Indices
    """The action of each kind that names each row, or -1, in the shape (rows, kinds)."""

    def __init__(self, rows: Sequence[Entity], size: int, seats: int, actions: int) -> None:
        if not rows:
            raise ValueError("a set needs at least one entity")
        self.names = tuple(row.name for row in rows)
        _refuse_repeats("the name", self.names)
        self._set_attributes([row.attributes for row in rows])
        self._set_channels([row.columns for row in rows], size, seats)
        # With continuous actions there are no discrete ones to name a row.
        named = [row.actions if actions else {} for row in rows]
        self.action_kinds = _keys(named)
        self.actions = _stacked(named, self.action_kinds, (), actions, NONE)
        _refuse_repeats("the action", self.actions[self.actions != NONE].tolist())

    def _set_attributes(self, rows: Sequence[Mapping[str, str | int]]) -> None:
        self.attributes, self.labels = {}, {}
        for name in _keys(rows):
            values = dict.fromkeys(row[name] for row in rows if name in row)
            if all(isinstance(value, str) for value in values):
                self.labels[name] = tuple(map(str, values))
                numbers = {value: number for number, value in enumerate(values)}
            elif all(isinstance(value, int | np.integer) and value >= 0 for value in values):
                numbers = {value: int(value) for value in values}
            else:
                raise ValueError(f"{name} must be a label in all rows, or a whole number from 0")
            each = [numbers[row[name]] if name in row else NONE for row in rows]
            self.attributes[name] = np.array(each, np.int64)

    def _set_channels(self, rows: Sequence[Mapping[str, Any]], size: int, seats: int) -> None:
        def channels(names: Sequence[str], shape: tuple[int, ...]) -> Channels:
            columns = _stacked(rows, names, shape, size, size)
            return Channels(tuple(names), columns, columns < size)

        by_seat = _keys({name: 0 for name in row if np.ndim(row[name])} for row in rows)
        single = [name for name in _keys(rows) if name not in by_seat]
        self.channels = tuple(name for name in single if all(name in row for row in rows))
        self.columns = channels(self.channels, ()).columns
        self.partial = channels([name for name in single if name not in self.channels], ())
        self.by_seat = channels(by_seat, (seats,))

    def groups(self, attribute: str) -> NDArray[np.float32]:
        """Which rows share each value of an attribute, from the lowest value up.

        Returns:
            Ones and zeros in the shape (groups, rows), so that `groups @ x` sums each group.
        """
        values = self.attributes[attribute]
        return np.asarray(np.unique(values[values != NONE])[:, None] == values, np.float32)

    def __len__(self) -> int:
        return len(self.names)


class Entities(Mapping[str, EntitySet]):
    """A game's sets of entities by name, and the columns and actions that belong to none."""

    other_channels: tuple[str, ...]
    """The name of each of `other_columns`."""
    other_columns: Indices
    """The columns of the shared sections that no entity uses."""
    other_actions: Indices
    """The actions that name no entity. Under some options, some of them are never legal."""

    def __init__(
        self,
        declared: Mapping[str, Sequence[Entity]],
        layout: Layout,
        seats: int,
        sides: int,
        actions: int,
    ) -> None:
        at, rows = columns_of(layout, seats), [row for rows in declared.values() for row in rows]
        used = [
            column for row in rows for each in row.columns.values() for column in np.ravel(each)
        ]
        # A section is used as a whole, so the columns that a small deck leaves at 0 are dropped.
        free = {name for name, columns in at.items() if not np.isin(columns, used).any()}
        per_seat = _named_columns(layout.per_seat, at, free)
        sets = {**declared, SEATS: _seats(declared.get(SEATS, ()), per_seat, seats, sides)}
        self._sets = {}
        for name, members in sets.items():
            try:
                self._sets[name] = EntitySet(members, layout.size(seats), seats, actions)
            except ValueError as fault:
                raise ValueError(f"the entities {name!r} are declared wrongly: {fault}") from None
        other = _named_columns(layout.shared, at, free)
        self.other_channels = tuple(other)
        self.other_columns = np.array(list(other.values()), np.int64)
        named = np.concatenate([each.actions.ravel() for each in self.values()])
        self.other_actions = np.setdiff1d(np.arange(actions, dtype=np.int64), named)

    def __getitem__(self, name: str) -> EntitySet:
        if name not in self._sets:
            raise KeyError(f"this game has no entities {name!r}, only {', '.join(self._sets)}")
        return self._sets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self._sets)


def columns_of(layout: Layout, seats: int) -> View:
    """Each section with its columns in place of its values."""
    return layout.decode(np.arange(layout.size(seats)), seats)


def _named_columns(sections: Sequence[Section], at: View, chosen: set[str]) -> dict[str, Any]:
    """The columns of the `chosen` sections, under names such as `phase[2]`."""
    return {
        f"{section.name}{list(index) or ''}": at[section.name][(..., *index)]
        for section in sections
        if section.name in chosen
        for index in np.ndindex(section.dimensions)
    }


def _seats(
    declared: Sequence[Entity], per_seat: Mapping[str, Any], seats: int, sides: int
) -> list[Entity]:
    """Every seat, with its part of the free sections and all that the game declares of it."""
    given, rows = {row.name: row for row in declared}, []
    for place in range(seats):
        row = given.get(Entity.seat(place).name, Entity.seat(place))
        attributes = {"place": place, "side": place % sides, **row.attributes}
        columns = {name: each[place] for name, each in per_seat.items()} | dict(row.columns)
        rows.append(replace(row, attributes=attributes, columns=columns))
    if len(given) < len(declared) or given.keys() - {row.name for row in rows}:
        raise ValueError(f"declare a seat once, with Entity.seat and a place below {seats}")
    return rows


def _keys(rows: Iterable[Mapping[str, Any]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for row in rows for key in row))


def _stacked(
    rows: Sequence[Mapping[str, Any]],
    keys: Sequence[str],
    shape: tuple[int, ...],
    limit: int,
    lacking: int,
) -> Indices:
    """The rows' indices in the shape (rows, *shape, keys)."""
    table = np.full((len(rows), *shape, len(keys)), lacking, np.int64)
    for cells, row in zip(table, rows, strict=True):
        for number, key in enumerate(keys):
            if key not in row:
                continue
            index = np.asarray(row[key])
            if index.shape != shape:
                raise ValueError(f"{key} has the shape {index.shape} in a row, and not {shape}")
            if index.dtype.kind not in "iu" or not ((index >= 0) & (index < limit)).all():
                raise ValueError(f"{key} has {index}, which is no index from 0 to {limit - 1}")
            cells[..., number] = index
    return table


def _refuse_repeats(subject: str, values: Sequence[Any]) -> None:
    if len(set(values)) < len(values):
        raise ValueError(f"{subject} {max(values, key=values.count)!r} is given twice")
