"""The kernel that computes the features. All that is particular to a game is in its `Program`."""

from typing import NamedTuple

import numpy as np

from touchline.agents.policy.feature_sets import copy_values
from touchline.agents.policy.move_scorer import lanes
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

RUN = 16
"""The rows of a table are padded to a multiple of this, and so is the end of the view."""
TERM = np.dtype([("source", "i4"), ("target", "i4"), ("weight", "f4"), ("most", "f4")])
"""It adds `weight * min(source, most)` to its target."""
TABLE = np.dtype([(name, "i8") for name in ("first", "groups", "channels", "step", "products")])
"""Sums with a row for each group, and the feature at which their products begin."""
HOLDER = np.dtype([("column", "i4"), ("most", "f4"), ("first", "i4"), ("stop", "i4")])
"""A row that may be held, and where its links lie."""
LINK = np.dtype([(name, "u4") for name in ("along", "across", "target", "total")])
"""The sums of two of a row's groups. If the one `across` has another held row, the row counts in
`target`; and if both have, in `total`."""


class Program(NamedTuple):
    """`room` holds the observation, a 1, the view's features, and then the tables."""

    terms: Array
    firsts: Array
    """Where the terms of each column begin, which add to the room; and then those of each action,
    which add to a move's features."""
    tables: Array
    holders: Array
    links: Array
    room: Array


@inline_kernel
def _multiply(table: Record, room: Array) -> None:
    """For each pair of channels, sum their product over the groups. Later runs cover the excess."""
    sums, target = scratch(lanes.LANES_16), table.products
    for channel in range(table.channels):
        for lane in range(0, channel + 1, RUN):
            clear(sums)
            for group in range(table.groups):
                row = table.first + group * table.step
                lanes.add_from(sums, room, row + lane, room[row + channel])
            lanes.store(sums, room, target + lane)
        target += channel + 1


@inline_kernel
def _link(holder: Record, links: Array, room: Array) -> None:
    own, one = min(room[holder.column], holder.most), np.float32(1)
    for index in range(holder.first, holder.stop if own > 0 else 0):
        link = links[index]
        linked = own * min(room[link.across] - own, one)
        room[link.target] += linked
        room[link.total] += linked * min(room[link.along] - own, one)


@kernel
def write(program: Program, row: Array, legal: Array, view: Array, moves: Array) -> None:
    (terms, firsts, tables, holders, links, room), columns = program, len(row)
    clear(room)
    copy_values(room[:columns], row)
    room[columns] = 1
    for first in range(0, columns, 64):
        word = lanes.nonzero_from(room, 0, columns, first)
        while word:
            column, word = first + bits.lowest(word), bits.without_lowest(word)
            value = room[column]
            for index in range(firsts[column], firsts[column + 1]):
                term = terms[index]
                room[np.uint32(term.target)] += term.weight * min(value, term.most)
    for index in range(len(holders)):
        _link(holders[index], links, room)
    for index in range(len(tables)):
        _multiply(tables[index], room)
    copy(view, room[columns + 1 :])
    for place in range(len(legal)):
        move, action = moves[place], columns + legal[place]
        for index in range(firsts[action], firsts[action + 1]):
            term = terms[index]
            move[np.uint32(term.target)] += term.weight * room[np.uint32(term.source)]
