"""From a game's entities to the features, as a `Program` for the kernel.

A move is told by the row that it names, and by the sums over the groups that this row is in. The
view has the sums over each kind and, for each attribute, the products of the groups' sums. Those
say how alike two things are, such as the hand and the top card, without naming any group.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from touchline.agents.policy.entity_features import channels as sets
from touchline.agents.policy.entity_features.channels import Channel, Mix
from touchline.agents.policy.entity_features.kernel import HOLDER, LINK, RUN, TABLE, TERM, Program
from touchline.envs.core.entities import NONE, SEATS, EntitySet, Indices
from touchline.envs.core.game import AnyGame

Term = tuple[int, int, float, float]
_CAPS = (1, 2, 4)
"""A count is also given with these as its cap, as the first few often matter most."""


class Built(NamedTuple):
    program: Program
    view_size: int
    move_size: int


class _Table(NamedTuple):
    groups: list[Indices]
    channels: list[Channel]


class _Held(NamedTuple):
    rows: EntitySet
    columns: list[int]
    groupings: list[list[Indices]]
    totals: dict[tuple[int, int], int]
    """For each two groupings that cross, the view's count of held rows with company in both."""


class _Builder:
    def __init__(self, game: AnyGame) -> None:
        self.one = game.layout.size(game.seats)
        """The place of the 1 in the room, after the observation."""
        self.used, self.move_size = self.one + 1, 0
        self.terms: list[list[Term]] = [[] for _ in range(self.one)]
        self.terms += [[] for _ in range(2 * len(game.vector) or game.actions.total)]
        is_whole = np.issubdtype(game.layout.dtype, np.integer)
        self.highs = game.observation_scale * is_whole
        self.needed = set(game.action_needs.values())
        self.holders: list[tuple[int, float, int, int]] = []
        self.links: list[tuple[int, int, int, int]] = []
        self.roles = sets.roles(game.seats, game.config.sides)

    def reserve(self, size: int) -> int:
        self.used += size
        return self.used - size

    def add(self, target: int, mix: Mix, factor: float = 1, most: float = math.inf) -> None:
        for column, weight in mix:
            self.terms[column].append((column, target, weight * factor, most))

    def add_capped(self, mix: Mix, high: float, caps: int = len(_CAPS)) -> None:
        for cap in _CAPS[:caps]:
            if cap < high:
                self.add(self.reserve(1), mix, most=cap)

    def move_feature(self, mixes: Iterable[tuple[int, Mix | None]]) -> None:
        """A feature that is the given mix of the room for each of some actions."""
        for action, mix in mixes:
            own = ((source, self.move_size, weight, math.inf) for source, weight in mix or ())
            self.terms[self.one + action] += [term for term in own if term[2]]
        self.move_size += 1

    def constant(self, value: float = 1) -> Mix:
        return ((self.one, value),)

    def row_feature(self, rows: EntitySet, mixes: Iterable[Mix | None]) -> None:
        """A feature of all the actions that name a row, with a mix for each row."""
        pairs = zip(rows.actions.tolist(), mixes, strict=True)
        self.move_feature((one, mix) for own, mix in pairs for one in own if one != NONE)

    def name_actions(self, game: AnyGame) -> None:
        """An action that names no card or disk has a feature of its own, and its place in order."""
        named = [rows.actions for name, rows in game.entities.items() if name != SEATS]
        unnamed = np.setdiff1d(
            range(len(self.terms) - self.one), [a for n in named for a in n.flat]
        )
        for action in unnamed.tolist():
            self.move_feature([(action, self.constant())])
        for group in () if game.vector else game.actions.groups:
            actions = range(first := getattr(game.actions, group.name), first + group.size)
            self.move_feature((action, self.constant()) for action in actions)
            places = zip(actions, np.linspace(-1, 1, group.size).tolist(), strict=True)
            self.move_feature((one, self.constant(at)) for one, at in places if one in unnamed)

    def describe_rows(self, rows: EntitySet, channels: list[Channel]) -> None:
        for actions in rows.actions.T.tolist():
            self.move_feature((one, self.constant()) for one in actions if one != NONE)
        for channel in channels:
            self.row_feature(rows, channel.rows)

    def add_seats(self, seats: EntitySet) -> None:
        self.describe_rows(seats, channels := sets.channels_of(seats, self.roles))
        for role, weights in enumerate(self.roles):
            self.row_feature(seats, map(self.constant, weights))
            for channel in channels:
                pairs = zip(channel.rows, weights, strict=True)
                mix = tuple((c, w * by) for own, by in pairs if by for c, w in own or ())
                self.add(self.reserve(1), mix)
                if role < sets.USUAL_ROLES and channel.rows[0]:
                    self.add_capped(mix, self.highs[channel.columns[0]], 2)

    def add_set(self, rows: EntitySet) -> list[_Table]:
        """Gives the tables that it needs, which can be laid out only after the view."""
        self.describe_rows(rows, channels := sets.channels_of(rows, self.roles))
        limits = sets.limits_of(rows)
        for members in sets.kinds_of(rows):
            self.row_feature(rows, (self.constant(row in members) for row in range(len(rows))))
            for summed in filter(None, (channel.over(members) for channel in channels)):
                self.add_sum(self.reserve(1), summed, limits)
            for name in sorted(self.needed & {*rows.channels}) if len(members) == 1 else ():
                column = rows.columns[members[0], rows.channels.index(name)]
                self.add_capped(((column, 1),), self.highs[column], 2)
        for shares in sets.quantities_of(rows):
            self.row_feature(rows, map(self.constant, shares))
            for channel in (one for one in channels if one.is_usual and not one.is_shared):
                target = self.reserve(1)
                for mix, share, most in zip(channel.rows, shares, limits, strict=True):
                    self.add(target, mix if mix and share else (), share, most)
        tables = []
        for groups in sets.groupings_of(rows):
            sums = [(one, [one.over(members) for members in groups]) for one in channels]
            kept = [one for one, each in sums if one.is_usual and any(each) and None not in each]
            tables += [_Table(groups, kept)] if kept else []
        return tables

    def held_of(self, rows: EntitySet) -> Iterator[_Held]:
        """For each channel that an action needs, such as the hand."""
        groupings = list(sets.groupings_of(rows))
        pairs = combinations(range(len(groupings)), 2)
        crossing = [(a, b) for a, b in pairs if sets.cross(groupings[a], groupings[b])]
        for name in sorted(self.needed & {*rows.channels}) if crossing else ():
            columns = rows.columns[:, rows.channels.index(name)].tolist()
            yield _Held(rows, columns, groupings, {pair: self.reserve(1) for pair in crossing})

    def add_links(self, held: _Held) -> None:
        """For each group that a row is in: how many of its held rows lead on by another attribute.

        That tells a card that begins a run from one that ends it.
        """
        rows, columns, groupings, totals = held
        limits, sums = sets.limits_of(rows), [self.by_group(groups) for groups in groupings]
        for places in sums:
            for row, place in places.items():
                self.add(place, ((columns[row], 1),), most=limits[row])
        links: list[list[tuple[int, int, int, int]]] = [[] for _ in columns]
        for pair, total in totals.items():
            for along, across in pair, pair[::-1]:
                targets = self.by_group(groupings[along])
                mixes = {row: ((target, 1),) for row, target in targets.items()}
                self.row_feature(rows, map(mixes.get, range(len(rows))))
                for row in targets.keys() & sums[across].keys():
                    links[row].append((sums[along][row], sums[across][row], targets[row], total))
        for column, limit, own in zip(columns, limits, links, strict=True):
            self.holders.append((column, limit, len(self.links), len(self.links) + len(own)))
            self.links += own

    def by_group(self, groups: list[Indices]) -> dict[int, int]:
        """A new place for each group, by its rows."""
        first = self.reserve(len(groups))
        return {row: first + n for n, members in enumerate(groups) for row in members.tolist()}

    def add_sum(self, target: int, summed: list[tuple[int, Mix]], limits: list[float]) -> None:
        for row, mix in summed:
            self.add(target, mix, most=limits[row] if len(summed) > 1 else math.inf)

    def add_table(self, rows: EntitySet, table: _Table, products: int) -> tuple[int, ...]:
        (groups, channels), limits = table, sets.limits_of(rows)
        step = len(channels) + -len(channels) % RUN
        first = self.reserve(len(groups) * step)
        for index, channel in enumerate(channels):
            of_row: list[Mix | None] = [None] * len(rows)
            for number, members in enumerate(groups):
                self.add_sum(
                    place := first + number * step + index, channel.over(members) or [], limits
                )
                for row in members:
                    of_row[row] = ((place, 1),)
            if not channel.is_shared:  # a row has that one itself
                self.row_feature(rows, of_row)
        return first, len(groups), len(channels), step, products


def built(game: AnyGame) -> Built:
    builder, entities = _Builder(game), game.entities
    for name, column in zip(entities.other_channels, entities.other_columns.tolist(), strict=True):
        builder.add(builder.reserve(1), ((column, 1),))
        if not name.endswith("]"):  # the numbers in a list are often codes
            builder.add_capped(((column, 1),), builder.highs[column])
    builder.name_actions(game)
    builder.add_seats(entities[SEATS])
    others = [rows for name, rows in entities.items() if name != SEATS]
    tables = [(rows, table) for rows in others for table in builder.add_set(rows)]
    held = [one for rows in others for one in builder.held_of(rows)]
    products = [builder.reserve(math.comb(len(table.channels) + 1, 2)) for _, table in tables]
    view_size = builder.reserve(RUN) - builder.one - 1
    laid_out = [builder.add_table(*one, at) for one, at in zip(tables, products, strict=True)]
    for one in held:
        builder.add_links(one)
    program = Program(
        np.array([term for terms in builder.terms for term in terms], TERM),
        np.cumsum([0, *map(len, builder.terms)]),
        np.array(laid_out, TABLE),
        np.array(builder.holders, HOLDER),
        np.array(builder.links, LINK),
        np.zeros(builder.used, np.float32),
    )
    return Built(program, view_size, builder.move_size)
