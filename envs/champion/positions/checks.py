"""Whether a position's phase, counters and cards fit together."""

from touchline.envs.champion.cards import (
    FULL_TEAM,
    NO_CARD,
    PLAYER_CARDS,
    Symbol,
    listed,
    symbol_cards,
)
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.positions.schema import Position
from touchline.envs.champion.state import GOOOAL_DRAWS, Phase
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.config import seat_name

OPENING = (Phase.DIRECTION, Phase.TURN_UP)
ANSWERING = (Phase.ANSWER_REFEREE, Phase.ANSWER_GOOOAL)

# For each counter: the card that raises it, by how much, and the phases in which it can stand.
_EFFECTS = {
    "debt": (Symbol.GOOOAL, GOOOAL_DRAWS, (Phase.COMBINE, Phase.ANSWER_GOOOAL, Phase.DRAW_DEBT)),
    "skips": (Symbol.REFEREE, 1, (Phase.COMBINE, Phase.ANSWER_REFEREE)),
    "gifts": (Symbol.AGENT, 1, (Phase.COMBINE, Phase.GIVE)),
}


def check(record: Record, position: Position, deck: CardList) -> None:
    """`record` holds the position's cards, seats and phase, and none of its counters yet."""
    _check_seats(record, position)
    _check_opening(record)
    _check_effects(record, position, deck)
    _check_asked_seat(record, position)
    _check_offer(record, position)
    _check_drawing(record, position)
    _check_history(record, position)


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _check_seats(record: Record, position: Position) -> None:
    for seat in range(record.seats):
        hand = listed(record.managers[seat]["hand"])
        _require(hand, f"{seat_name(seat)} has no cards, so the round would be over")
    _require(
        max(position.wins, default=0) < record.rounds_to_win,
        f"with {record.rounds_to_win} round wins the match would be over",
    )
    _require(
        record.seats > 2 or not (record.rightward or record.phase == Phase.DIRECTION),
        "two players have no direction to choose",
    )
    _require(
        record.phase != Phase.PLACE or record.managers[record.seat]["placed"],
        "the phase place follows a placed player",
    )


def _check_opening(record: Record) -> None:
    if record.phase not in OPENING:
        return
    _require(
        record.top == NO_CARD and not listed(record.discards),
        "there is no top card or discard before the turn-up",
    )
    _require(record.pile_sizes.all(), "a round opens with two piles")
    _require(record.seat == record.dealer, "the dealer opens the round")
    _require(
        FULL_TEAM not in record.managers["placed"], "a full team returns to the deck at the deal"
    )


def _check_history(record: Record, position: Position) -> None:
    """What must have happened for the game to be here."""
    _require(
        any(position.wins) or FULL_TEAM not in record.managers["placed"],
        "the first full team has earned a round win, so wins cannot all be 0",
    )
    _require(
        record.phase != Phase.MUST_PLAY or int(record.top) in symbol_cards(Symbol.GOOOAL),
        "the phase must_play needs the top card to be a Goooal",
    )
    _require(
        record.phase != Phase.DRAW_ONE or not listed(record.discards),
        "the phase draw_one follows a reshuffle, which leaves no discards",
    )
    _require(
        record.phase != Phase.DIRECTION or not record.rightward,
        "the phase direction comes before play can go right",
    )


def _check_effects(record: Record, position: Position, deck: CardList) -> None:
    for key, (symbol, step, phases) in _EFFECTS.items():
        count, title = getattr(position, key), symbol.name.title()
        on_top = int(record.top) in symbol_cards(symbol)
        if record.phase != Phase.COMBINE and record.phase in phases:
            _require(on_top, f"the phase {position.phase} needs the top card to be a {title}")
        if not (on_top and record.phase in phases):
            _require(not count, f"{key} must be 0 in the phase {position.phase} on this top card")
            continue
        _require(count or record.phase == Phase.GIVE, f"the {title} on top needs {key} above 0")
        if record.phase == Phase.DRAW_DEBT:  # a reshuffle may have taken the cards laid
            laid = deck.count(symbol)
        else:
            laid = 1 + sum(card in symbol_cards(symbol) for card in listed(record.discards))
            _require(count % step == 0, f"{key} must be a multiple of {step} until it is accepted")
        _require(
            count <= step * laid,
            f"{key} of {count} needs more {title} cards on top and among the discards",
        )
    _require(position.skips < record.seats, "skips cannot be more than the opponents")


def _check_asked_seat(record: Record, position: Position) -> None:
    turns = (record.seat - record.turn) * (-1 if record.rightward else 1) % record.seats
    if record.phase in ANSWERING:
        _require(
            1 <= turns <= max(position.skips, 1),
            f"{seat_name(record.seat)} is no victim of the cards of {seat_name(record.turn)}",
        )
    else:
        _require(turns == 0, "turn differs from to_act only while a card is being answered")


def _check_offer(record: Record, position: Position) -> None:
    if position.offer is None:
        return
    _require(position.gifts, "an offer needs an unused Agent: gifts above 0")
    _require(position.offer.to != record.seat, "a card is offered to another seat")
    _require(
        listed(record.managers[record.seat]["hand"])[0] < PLAYER_CARDS,
        "an offer needs a player card to give",
    )


def _check_drawing(record: Record, position: Position) -> None:
    in_piles = record.pile_sizes.any()
    _require(in_piles or record.phase != Phase.DRAW_ONE, "the phase draw_one needs a pile")
    _require(position.passes < record.seats, "when every seat has passed the round is void")
    _require(
        not position.passes
        or (record.phase == Phase.TURN and not in_piles and not listed(record.discards)),
        "passes are counted only in the phase turn, with nothing to draw",
    )
