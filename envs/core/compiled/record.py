"""The fields that every game's record starts with, and the rules that all games share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Code, State, inline_kernel, kernel

MAX_SEATS = 6
MAX_RECORD_BYTES = 2048
NEWS_KEPT = 8
SPECTATOR = -1
"""As the seat to observe for: someone who holds no cards and looks over seat 0's shoulder."""
RANDOM_SEAT = -1


class Status(Code):
    LIVE = 0
    FINISHED = 1
    TRUNCATED = 2


class SharedEnding(Code):
    """How any game can end. A game's own endings count from 0."""

    FORFEIT = -1
    MAX_STEPS = -2


class OnIllegal(Code):
    RAISE = 0
    FORFEIT = 1
    RANDOM = 2


class Event(NamedTuple):
    """Something that every seat saw happen. The game gives `kind`, `a` and `b` their meaning."""

    kind: int
    seat: int
    a: int
    b: int


def game_record(num_actions: int, fields: Sequence[tuple[Any, ...]]) -> np.dtype[np.void]:
    """Returns the dtype of one whole game: the shared header, then the game's NumPy `fields`."""
    header = [
        ("rewards", "f8", (MAX_SEATS,)),
        ("rng", "u8"),
        ("legal", "i8", (-(-num_actions // 64),)),
        ("steps", "i4"),
        ("max_steps", "i4"),
        ("deals", "u4"),  # games that this record has started
        ("checksum", "u4"),  # 0, except in the copies that users get
        ("news", "i4", (NEWS_KEPT,)),
        ("next_news", "i1"),
        ("seats", "i1"),
        ("sides", "i1"),  # seat i plays for side i % sides
        ("seat", "i1"),  # whose decision it is
        ("acted", "i1"),  # the seats that have made a decision, a bit each
        ("status", "i1"),
        ("winners", "i1"),  # a bit a seat
        ("ending", "i1"),
        ("paid", "?"),  # whether `rewards` holds anything
        ("first_player", "i1"),
        ("pays_score", "?"),
        ("on_illegal", "i1"),
    ]
    dtype = np.dtype([*header, *fields], align=True)
    if dtype.itemsize > MAX_RECORD_BYTES:
        raise TypeError(f"a game's record is {dtype.itemsize} bytes, over {MAX_RECORD_BYTES}")
    return dtype


@inline_kernel
def all_seats(state: State) -> int:
    return int((1 << state.seats) - 1)


@inline_kernel
def seat_after(state: State, seat: int, places: int) -> int:
    """The seat `places` to the left of `seat`, for `places` from 0 to the number of seats."""
    other = seat + places
    return int(other - state.seats if other >= state.seats else other)


@inline_kernel
def places_between(state: State, seat: int, other: int) -> int:
    """How far to the left of `seat` the `other` sits."""
    places = other - seat
    return int(places + state.seats if places < 0 else places)


@kernel
def side_seats(state: State, side: int) -> int:
    """The seats of a side, a bit each."""
    seats = 0
    for seat in range(side, state.seats, state.sides):
        seats |= 1 << seat
    return seats


@kernel
def first_seat(state: State) -> int:
    """The seat that the option `first_player` picks."""
    if state.first_player == RANDOM_SEAT:
        return rng.below(state, state.seats)
    return int(state.first_player)


@kernel
def _pay(state: State, gainers: int, amount: float) -> None:
    """Pay each gainer `amount`, and let the other seats share the cost."""
    gaining = bits.popcount(gainers)
    if 0 < gaining < state.seats:
        cost = amount * gaining / (state.seats - gaining)
        for seat in range(state.seats):
            state.rewards[seat] += amount if gainers >> seat & 1 else -cost
        state.paid = True


@inline_kernel
def score(state: State, scorers: int, points: float) -> None:
    """Under `reward="score"`, pay each of the `scorers` (a bit a seat) at the others' cost."""
    if state.pays_score:
        _pay(state, scorers, points)


@kernel
def finish(state: State, winners: int, ending: int) -> None:
    """Ends the game by `ending`. `winners` has a bit for each seat; none, or all, is a draw."""
    state.status = Status.FINISHED
    state.winners = 0 if winners == all_seats(state) else winners
    state.ending = ending
    if not state.pays_score or ending == SharedEnding.FORFEIT:
        _pay(state, winners, 1.0)


@inline_kernel
def announce(state: State, kind: int, seat: int, a: int, b: int) -> None:
    """Tell every seat of an `Event`: `kind` is 1 to 127, the others 0 to 255.

    Every seat reads the news, so it must hold no hidden card and no pass in a reaction window.
    """
    state.news[state.next_news] = kind << 24 | seat << 16 | a << 8 | b
    state.next_news = (state.next_news + 1) & (NEWS_KEPT - 1)


def read_news(state: State) -> list[Event]:
    """For Python: the latest events, oldest first."""
    words = np.roll(state["news"], -int(state["next_news"])).tolist()
    return [Event(*word.to_bytes(4, "big")) for word in words if word]


def write_news(state: State, events: Sequence[Event]) -> None:
    """For Python: make `events` the latest ones."""
    words = [int.from_bytes(bytes(event), "big") for event in events]
    state["news"] = [0] * (NEWS_KEPT - len(words)) + words
    state["next_news"] = 0
