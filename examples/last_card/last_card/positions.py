"""A game in progress as JSON. Kernels check no bounds, so loading refuses what cannot arise."""

from typing import Any

from last_card.state import ALL_CARDS, CARD_NAMES
from touchline.authoring import Model, Seat, State, bits, require


class Position(Model):
    hands: list[list[str]]
    top: str
    under: list[str] = []  # noqa: RUF012
    to_act: Seat = 0


def _names(cards: int) -> list[str]:
    return [CARD_NAMES[card] for card in bits.members(cards)]


def _cards(names: list[str]) -> int:
    return sum(1 << CARD_NAMES.index(name) for name in names)


def dump(state: State) -> dict[str, Any]:
    return {
        "hands": [_names(hand) for hand in state.hands[: state.seats]],
        "top": CARD_NAMES[state.top],
        "under": _names(state.played & ~(1 << int(state.top))),
        "to_act": int(state.seat),
    }


def load(state: State, position: Position) -> None:
    face_up = [position.top, *position.under]
    named = face_up + [name for hand in position.hands for name in hand]
    for name in named:
        require(name in CARD_NAMES, f"there is no card {name!r}")
        require(named.count(name) == 1, f"{name} is in two places")
    require(len(position.hands) == state.seats, f"give {state.seats} hands")
    require(position.to_act < state.seats, f"to_act must be below {state.seats}")
    state.deck = ALL_CARDS & ~_cards(named)
    require(state.deck and all(position.hands), "with an empty hand or deck the game is over")
    state.hands[: state.seats] = [_cards(hand) for hand in position.hands]
    state.played, state.top = _cards(face_up), CARD_NAMES.index(position.top)
    state.seat = position.to_act
