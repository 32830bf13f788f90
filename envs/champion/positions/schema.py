"""Positions: their format, and writing a record as one."""

from typing import Annotated, Any, Literal

from pydantic import Field

from touchline.envs.champion.actions import FACES, PILES
from touchline.envs.champion.cards import MAX_CARDS, NO_CARD, PLAYER_CARDS, TEAM_SIZE, listed
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.state import NO_OFFER, Phase, memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR
from touchline.envs.core.config import Seat, seat_name
from touchline.envs.core.validation import Model

Names = Annotated[list[str], Field(max_length=MAX_CARDS)]
Count = Annotated[int, Field(ge=0, le=MAX_CARDS)]
PhaseName = Literal[
    "turn",
    "drawn",
    "must_play",
    "combine",
    "place",
    "give",
    "answer_referee",
    "answer_goooal",
    "draw_debt",
    "draw_one",
    "direction",
    "turn_up",
]


class Offer(Model):
    to: Seat
    face: Literal["up", "down"]


class Knowledge(Model):
    """What a viewer knows of hands other than its own."""

    located: Names = Field(default_factory=list)
    in_hands: Names = Field(default_factory=list)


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
