"""Positions: their format, and writing a record as one."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from touchline.envs.champion.actions import FACES, PILES
from touchline.envs.champion.cards import (
    BACKS,
    KINDS,
    MAX_CARDS,
    NO_CARD,
    PLAYER_CARDS,
    TEAM_SIZE,
    listed,
)
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.rules.trail import OLD, PLACES
from touchline.envs.champion.state import MAX_STEPS, NO_OFFER, NOBODY, Phase, Sight, memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.support.validation import Model

Names = Annotated[list[str], Field(max_length=MAX_CARDS)]
Count = Annotated[int, Field(ge=0, le=MAX_CARDS)]
Back = Annotated[int, Field(ge=0, lt=BACKS)]
if TYPE_CHECKING:
    PhaseName = str
else:
    PhaseName = Literal[*(phase.name.lower() for phase in Phase if phase != Phase.OVER)]


class Offer(Model):
    to: Seat
    face: Literal["up", "down"]


class Knowledge(Model):
    """What a viewer knows of hands other than its own."""

    located: Names = Field(default_factory=list)
    in_hands: Names = Field(default_factory=list)


class TrailStep(Model):
    """A card that changed hands, as `rules/trail.py` keeps it. It has a `card` or a `back`."""

    card: str | None = None
    back: Back | None = None
    old: bool = False
    giver: Seat | None = None
    taker: Seat | None = None
    sight: Literal["open", "face_down", "glimpse", "by_giver", "by_taker"] = "open"


class Trail(Model):
    old: list[Annotated[list[Back], Field(max_length=MAX_CARDS - 1)]] = Field(
        default_factory=list, max_length=MAX_SEATS
    )
    steps: list[TrailStep] = Field(default_factory=list, max_length=MAX_STEPS)


class Position(Model):
    phase: PhaseName = "turn"
    to_act: Seat = 0
    turn: Seat | None = None
    dealer: Seat | None = None
    direction: Literal["left", "right"] = "left"
    wins: list[Count] = Field(default_factory=list, max_length=MAX_SEATS)
    hands: list[Names | None] = Field(default_factory=list, max_length=MAX_SEATS)
    placed: list[Names] = Field(default_factory=list, max_length=MAX_SEATS)
    top: str | None = None
    discards: Names = Field(default_factory=list)
    piles: list[Names] = Field(default_factory=list, max_length=PILES)
    rest: Literal["piles", "discards"] | Seat = "piles"
    debt: Count = 0
    skips: Count = 0
    gifts: Count = 0
    offer: Offer | None = None
    passes: Count = 0
    knowledge: list[Knowledge] = Field(default_factory=list, max_length=MAX_SEATS)
    public: Knowledge = Field(default_factory=Knowledge)
    trail: Trail | None = None


def dump(state: State, deck: CardList) -> dict[str, Any]:
    managers = state.managers[: state.seats]
    return {
        "phase": Phase(state.phase).name.lower(),
        "to_act": seat_name(state.seat),
        "turn": seat_name(state.turn),
        "dealer": seat_name(state.dealer),
        "direction": "right" if state.rightward else "left",
        "wins": managers["wins"].tolist(),
        "hands": [deck.names(listed(manager["hand"])) for manager in managers],
        "placed": [deck.names(placed_cards(manager)) for manager in managers],
        "top": None if state.top == NO_CARD else deck.name(int(state.top)),
        "discards": deck.names(listed(state.discards)),
        "piles": [deck.names(pile_cards(state, pile)) for pile in range(PILES)],
        **{name: int(state[name]) for name in ("debt", "skips", "gifts", "passes")},
        "offer": _offer(state),
        "knowledge": [_knowledge(state, deck, seat) for seat in range(state.seats)],
        "public": _knowledge(state, deck, SPECTATOR),
        **(_trail(state, deck) if state.seats > 2 else {}),
    }


def placed_cards(manager: Record) -> list[int]:
    return [int(manager["team"]) * TEAM_SIZE + player for player in bits.members(manager["placed"])]


def pile_cards(state: State, pile: int) -> list[int]:
    """A pile from the top down."""
    return [int(card) for card in state.piles[pile, : state.pile_sizes[pile]][::-1]]


def held_by_others(state: State, viewer: int) -> list[int]:
    hands = [state.managers[seat]["hand"] for seat in range(state.seats) if seat != viewer]
    return sorted(card for hand in hands for card in listed(hand))


def _offer(state: State) -> dict[str, str] | None:
    if state.offer == NO_OFFER:
        return None
    places, face_down = divmod(int(state.offer), FACES)
    recipient = (state.seat + 1 + places) % state.seats
    return {"to": seat_name(recipient), "face": "down" if face_down else "up"}


def sightings(state: State) -> list[tuple[int, int, int, int]]:
    """The steps that put each located card in its hand."""
    steps = []
    public = set(bits.members(memory_of(state, SPECTATOR)["located"]))
    for holder in range(state.seats):
        hand = set(listed(state.managers[holder]["hand"]))
        steps += [(card, holder, holder, int(Sight.OPEN)) for card in sorted(hand & public)]
        for viewer in range(state.seats):
            private = hand.intersection(bits.members(memory_of(state, viewer)["located"])) - public
            steps += [(card, holder, viewer, int(Sight.GLIMPSE)) for card in sorted(private)]
    return steps


def has_lost_cards(state: State) -> bool:
    """Whether anyone knows of a card in a hand, and not in which."""
    for viewer in range(SPECTATOR, state.seats):
        memory = memory_of(state, viewer)
        lost = bits.members(memory["in_hands"] & ~memory["located"])
        if memory["specials"].any() or set(lost) & set(held_by_others(state, viewer)):
            return True
    return False


def _trail(state: State, deck: CardList) -> dict[str, Any]:
    """The key `trail`, unless it is what a position without one gets."""
    most_old = state.trail["most_old"].clip(0)  # an edited trail can take it below 0
    steps = state.trail["steps"][: state.trail["length"]].tolist()
    usual = [(card, a + PLACES * (b + PLACES * sight)) for card, a, b, sight in sightings(state)]
    if steps == usual and (most_old == state.managers["backs"] * has_lost_cards(state)).all():
        return {}
    old = [np.repeat(np.arange(BACKS), counts).tolist() for counts in most_old[: state.seats]]
    return {"trail": {"old": old, "steps": [_step(card, route, deck) for card, route in steps]}}


def _step(marked: int, route: int, deck: CardList) -> dict[str, Any]:
    old, card = divmod(marked, OLD)
    sight, (taker, giver) = Sight(route // PLACES**2), divmod(route % PLACES**2, PLACES)
    seats = {"giver": giver, "taker": taker}
    return {
        **({"card": deck.name(card), "old": bool(old)} if card < KINDS else {"back": card - KINDS}),
        **{key: seat_name(seat) for key, seat in seats.items() if seat != NOBODY},
        "sight": sight.name.lower(),
    }


def _knowledge(state: State, deck: CardList, viewer: int) -> dict[str, list[str]]:
    memory, held = memory_of(state, viewer), set(held_by_others(state, viewer))
    located = held.intersection(bits.members(memory["located"]))
    players = held.intersection(bits.members(memory["in_hands"])) - located
    specials = [
        PLAYER_CARDS + kind for kind, count in enumerate(memory["specials"]) for _ in range(count)
    ]
    return {
        "located": deck.names(sorted(located)),
        "in_hands": deck.names(sorted(players) + specials),
    }
