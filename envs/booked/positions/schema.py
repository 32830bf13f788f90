"""The format of a position, and writing one. Every pile lists its top card first."""

from typing import Annotated, Any, Literal

from pydantic import Field

from touchline.envs.booked.cards import (
    MAX_CARDS,
    MOVE_NAMES,
    NONE,
    Cards,
    MoveName,
    kinds_in,
    specials_of,
)
from touchline.envs.booked.state import ACTIONS_A_TURN, MAX_STACK, MOST_TURNS_WITHOUT_DRAW, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.support.validation import Model

Names = Annotated[tuple[str, ...], Field(max_length=MAX_CARDS)]


class ManagerPosition(Model):
    hand: Names | None = None
    pitch: Names = ()
    booked: Names = ()
    known: Names = ()
    pool_specials_drawn: Names | None = None
    most_old: int | None = Field(None, ge=0)
    most_new: int | None = Field(None, ge=0)


class PendingPosition(Model):
    move: MoveName
    by: Seat
    target: str | None = None
    victim: Seat | None = None


class BegunPosition(Model):
    move: MoveName
    target: str | None = None


class Position(Model):
    turn: Seat | None = None
    actions_left: int = Field(ACTIONS_A_TURN, ge=0, le=ACTIONS_A_TURN)
    turns_without_draw: int | None = Field(None, ge=0, le=MOST_TURNS_WITHOUT_DRAW + 1)
    phase: Literal["turn", "hand_limit", "window", "call"] = "turn"
    to_act: Seat | None = None
    begun: BegunPosition | None = None
    stack: tuple[PendingPosition, ...] = Field((), max_length=MAX_STACK)
    managers: tuple[ManagerPosition, ...] = Field((), max_length=MAX_SEATS)
    deck: Names = ()
    buried: Names = ()
    discards: Names | None = None
    spent: Names = ()
    rest: Literal["deck", "discards"] = "deck"
    second_deck: bool = False
    pool: Names | None = None


def deck_of(state: State) -> list[int]:
    """The deck without its buried cards, top first."""
    cards: list[int] = state.deck[: state.deck_size].tolist()
    return cards[::-1]


def _manager(cards: Cards, state: State, manager: Record) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "hand": cards.named(bits.members(manager["hand"]) + specials_of(manager["specials"])),
        "pitch": cards.named(bits.members(manager["pitch"])),
        "booked": cards.named(bits.members(manager["pitch"] & state.booked)),
        "known": cards.named(
            bits.members(manager["known"]) + specials_of(manager["known_specials"])
        ),
    }
    if state.second_deck:
        entry["pool_specials_drawn"] = cards.named(specials_of(manager["pool_specials_drawn"]))
        entry |= {bound: int(manager[bound]) for bound in ("most_old", "most_new")}
    return entry


def _pending(cards: Cards, pending: Record) -> dict[str, Any]:
    entry = {"move": MOVE_NAMES[pending["move"]], "by": seat_name(pending["seat"])}
    if pending["target"] != NONE:
        entry |= {"target": cards.names[pending["target"]], "victim": seat_name(pending["victim"])}
    return entry


def dump(state: State, cards: Cards) -> dict[str, Any]:
    position = {
        "turn": seat_name(state.turn),
        "actions_left": int(state.actions_left),
        "phase": Phase(state.phase).name.lower(),
        "to_act": seat_name(state.seat),
        "stack": [_pending(cards, pending) for pending in state.stack[: state.depth][::-1]],
        "managers": [_manager(cards, state, each) for each in state.managers[: state.seats]],
        "deck": cards.named(deck_of(state)),
        "buried": cards.named(kinds_in(state.buried)[::-1]),
        "discards": cards.named(state.discards[: state.discards_size][::-1]),
        "spent": cards.named(specials_of(state.spent)),
        "second_deck": bool(state.second_deck),
    }
    if state.second_deck:
        position["pool"] = cards.named(bits.members(state.pool) + specials_of(state.pool_specials))
    if state.no_feuds:
        position["turns_without_draw"] = int(state.turns_without_draw)
    if state.begun != NONE:
        target = cards.names.get(state.begun_target)
        position["begun"] = {"move": MOVE_NAMES[state.begun], "target": target}
    return position
