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
from touchline.envs.booked.state import ACTIONS_A_TURN, MAX_STACK, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.validation import Model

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


class BookedPosition(Model):
    turn: Seat | None = None
    actions_left: int = Field(ACTIONS_A_TURN, ge=0, le=ACTIONS_A_TURN)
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


def deck_of(record: Record) -> list[int]:
    """The deck without its buried cards, top first."""
    cards: list[int] = record.deck[: record.deck_size].tolist()
    return cards[::-1]


def _manager(cards: Cards, record: Record, manager: Record) -> dict[str, Any]:
    table: dict[str, Any] = {
        "hand": cards.named(bits.members(manager["hand"]) + specials_of(manager["specials"])),
        "pitch": cards.named(bits.members(manager["pitch"])),
        "booked": cards.named(bits.members(manager["pitch"] & record.booked)),
        "known": cards.named(
            bits.members(manager["known"]) + specials_of(manager["known_specials"])
        ),
    }
    if record.second_deck:
        table["pool_specials_drawn"] = cards.named(specials_of(manager["pool_specials_drawn"]))
        table |= {bound: int(manager[bound]) for bound in ("most_old", "most_new")}
    return table


def _pending(cards: Cards, pending: Record) -> dict[str, Any]:
    table = {"move": MOVE_NAMES[pending["move"]], "by": seat_name(pending["seat"])}
    if pending["target"] != NONE:
        table |= {"target": cards.names[pending["target"]], "victim": seat_name(pending["victim"])}
    return table


def dump(cards: Cards, record: Record) -> dict[str, Any]:
    position = {
        "turn": seat_name(record.turn),
        "actions_left": int(record.actions_left),
        "phase": Phase(record.phase).name.lower(),
        "to_act": seat_name(record.seat),
        "stack": [_pending(cards, pending) for pending in record.stack[: record.depth][::-1]],
        "managers": [_manager(cards, record, each) for each in record.managers[: record.seats]],
        "deck": cards.named(deck_of(record)),
        "buried": cards.named(kinds_in(record.buried)[::-1]),
        "discards": cards.named(record.discards[: record.discards_size][::-1]),
        "spent": cards.named(specials_of(record.spent)),
        "second_deck": bool(record.second_deck),
    }
    if record.second_deck:
        position["pool"] = cards.named(
            bits.members(record.pool) + specials_of(record.pool_specials)
        )
    if record.begun != NONE:
        target = cards.names.get(record.begun_target)
        position["begun"] = {"move": MOVE_NAMES[record.begun], "target": target}
    return position
