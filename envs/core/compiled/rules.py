"""What a game supplies in compiled code, and the stubs through which generic code calls it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from touchline.envs.core.compiled.c_math import C_MATH
from touchline.envs.core.compiled.cache import compile_entry
from touchline.envs.core.compiled.fingerprint import Bindings
from touchline.envs.core.compiled.jit import Array, Function, Record, State, inline_stub, stub
from touchline.envs.core.compiled.memory import prefetch

_NO_OPENING = np.dtype([("nothing", "?")])


def _no_vectors(state: State, vector: Array) -> None:
    pass


def _no_secrets(state: State, row: Array) -> None:
    pass


def _nothing_open(state: State, opening: Record) -> None:
    pass


def _prefetch_whole(state: State, coming: State) -> None:
    prefetch(coming)


@dataclass(frozen=True, eq=False)
class Rules:
    """A game's record type and kernels. Each kernel takes the record, `state`, first.

    Args:
        name: Labels the game's files in the compile cache.
        record: The dtype from `game_record`.
        reset: Deals a new game.
        legal_actions: Adds the actions open to `state.seat` to the bit set `state.legal`.
        apply: Plays a legal action, up to the next decision or to `finish`.
        observe: Writes every number of one seat's observation.
        determinize: Deals again all that one seat cannot see.
        apply_vector: Plays a continuous action, if the game has such a form.
        secrets: Writes what no seat sees, such as a pile's order, for `state()`.
        prefetch_game: Starts loading the parts of a coming record that a step will read.
        deal_open: Deals what a position of the option `start` leaves open.
        opening: The dtype of the record that tells `deal_open` what that is.
    """

    name: str
    record: np.dtype[np.void]
    reset: Callable[[Record], None]
    legal_actions: Callable[[Record], None]
    apply: Callable[[Record, int], None]
    observe: Callable[[Record, int, Array], None]
    determinize: Callable[[Record, int], None]
    apply_vector: Callable[[Record, Array], None] = _no_vectors
    secrets: Callable[[State, Array], None] = _no_secrets
    prefetch_game: Callable[[State, State], None] = _prefetch_whole
    deal_open: Callable[[State, Record], None] = _nothing_open
    opening: np.dtype[np.void] = _NO_OPENING
    _entries: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    _math: Bindings = field(default_factory=dict, init=False, repr=False)

    @property
    def deals_open(self) -> bool:
        return self.deal_open is not _nothing_open

    @cached_property
    def with_c_math(self) -> "Rules":
        """These rules, and all that is compiled with them, on the C library's functions."""
        twin = replace(self)
        vars(twin)["_math"] = C_MATH
        return twin

    def compiled(self, driver: Function, more: Bindings | None = None) -> Function:
        """A generic driver as an entry point for this game. `more` binds stubs beside the rules."""
        key = (driver, *more.items()) if more else driver
        if key not in self._entries:
            stubs = reset, legal_actions, apply, observe, determinize, apply_vector, secrets
            own = {
                rule: getattr(self, rule.__name__) for rule in (*stubs, prefetch_game, deal_open)
            }
            bindings: dict[Any, Any] = {**own, **self._math, **(more or {})}
            self._entries[key] = compile_entry(driver, self.name, bindings)
        return self._entries[key]  # type: ignore[no-any-return]


@stub
def reset(state: State) -> None:
    """Start a new game in a record that holds the options and whatever the last game left."""


@stub
def deal_open(state: State, opening: Record) -> None:
    """Complete a start from `state.rng`, where `Game.leave_open` has taken something out."""


@stub
def legal_actions(state: State) -> None:
    """Add the actions open to `state.seat` to the empty bit set `state.legal`.

    A game that is played with vectors adds none.
    """


@stub
def apply(state: State, action: int) -> None:
    """Play a legal action, up to the next decision (setting `state.seat`) or to `finish`."""


@stub
def apply_vector(state: State, vector: Array) -> None:
    """Play a `float32` vector in [-1, 1], for a game with a continuous form."""


@inline_stub
def observe(state: State, seat: int, row: Array) -> None:
    """Write every number of `row` with what `seat`, or the `SPECTATOR`, knows."""


@stub
def determinize(state: State, seat: int) -> None:
    """Deal again all that `seat` cannot see, from its view and `state.rng` alone."""


@stub
def secrets(state: State, row: Array) -> None:
    """Write what no seat sees, such as a pile's order, into `Game.num_secrets` zeroed places."""


@inline_stub
def prefetch_game(state: State, coming: State) -> None:
    """Start loading what a step will read of `coming`, a game with the options of `state`."""
