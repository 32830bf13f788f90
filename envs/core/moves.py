"""Actions from outside: checking them and naming them."""

import operator
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import ActionError, quoted
from touchline.envs.core.game import AnyGame

_ROUNDING = 1e-6
"""How far past 1 a component counts as 1: rescaling in `float32` overshoots by a few steps."""


class Freehand(NamedTuple):
    """A vector of the continuous form, which a game with discrete actions takes as well.

    It lets a person move with full precision against an agent that chooses among discrete actions.
    """

    vector: Any


def unpacked(game: AnyGame, action: Any) -> Any:
    """A stored action as `step` takes it. A `Freehand` is stored as a plain tuple."""
    return Freehand(action) if type(action) is tuple and game.components else action


def checked_index(game: AnyGame, action: Any) -> int:
    """A discrete action as an `int` inside the action space."""
    try:
        index = operator.index(action)
    except TypeError:
        index = None
    if index is None or isinstance(action, bool):
        hint = "; parse_action reads words" if isinstance(action, str) else ""
        raise ActionError(f"an action must be one whole number, not {quoted(action)}{hint}")
    if not 0 <= index < game.actions.total:
        raise ActionError(f"action {quoted(index)} is outside 0 to {game.actions.total - 1}")
    return index


def as_array(actions: Any, shape: tuple[int, ...], whole: bool) -> NDArray[Any]:
    """`actions` as an array of numbers in the given shape."""
    try:
        array = np.asarray(actions)
    except (TypeError, ValueError):
        raise ActionError(f"actions must form an array of shape {shape}") from None
    except RuntimeError as refusal:  # as from a tensor that requires grad
        raise ActionError(f"actions cannot be read as numbers: {refusal}") from None
    if array.dtype.kind not in ("iu" if whole else "iuf"):
        wanted = "whole numbers" if whole else "numbers"
        raise ActionError(f"actions must be {wanted}, not {array.dtype}: {quoted(actions)}")
    if array.shape != shape:
        raise ActionError(f"actions must have shape {shape}, not {array.shape}")
    return array


def checked_vectors(game: AnyGame, actions: Any, *games: int, where: Any = ()) -> NDArray[Any]:
    """One continuous action, or one for each of a number of `games`, inside the action space.

    The rows that a `where` leaves out may hold any numbers.
    """
    if len(where):
        actions = np.where(where[:, None], as_array(actions, (*games, len(game.vector)), False), 0)
    return checked_components(game.vector, actions, *games)


def checked_freehand(game: AnyGame, action: Freehand) -> NDArray[Any]:
    if not game.components:
        raise ActionError(f"{game.name} has no continuous form to play {quoted(action.vector)} in")
    return checked_components(game.vector or game.components, action.vector)


def checked_components(components: Collection[str], actions: Any, *games: int) -> NDArray[Any]:
    array = as_array(actions, (*games, len(components)), whole=False)
    if array.min() >= -1 and array.max() <= 1:  # NaN fails both
        return array
    if not (inside := (array >= -1 - _ROUNDING) & (array <= 1 + _ROUNDING)).all():
        place = tuple(np.argwhere(~inside)[0])
        where = f"game {place[0]}: " if games else ""
        component = list(components)[place[-1]]
        raise ActionError(f"{where}action component {component} is {array[place]}, not in [-1, 1]")
    return array.clip(-1, 1)


def legal_in_words(game: AnyGame, record: Record) -> str:
    return ", ".join(f"{game.action_names[index]} ({index})" for index in members(record["legal"]))


def illegal_in_words(game: AnyGame, record: Record, action: int) -> str:
    return (
        f"{game.action_names[action]} ({action}) is not legal for {seat_name(record['seat'])} now; "
        f"the legal actions are: {legal_in_words(game, record)}"
    )


def action_name(game: AnyGame, action: Any) -> str:
    action = unpacked(game, action)
    if isinstance(action, Freehand):
        return _vector_name(game.vector or game.components, checked_freehand(game, action))
    if game.vector:
        return _vector_name(game.vector, checked_vectors(game, action))
    return game.action_names[checked_index(game, action)]


def _vector_name(components: Collection[str], vector: NDArray[Any]) -> str:
    pairs = zip(components, vector.astype(np.float32), strict=True)
    return " ".join(f"{name}={value!s}" for name, value in pairs)
