"""Whether a position's phase, counters and cards fit together."""

from touchline.envs.champion import cards
from touchline.envs.champion.cards import FULL_TEAM, NO_CARD, PLAYER_CARDS, Symbol
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.positions.schema import Position
from touchline.envs.champion.state import GOOOAL_DRAWS, Phase
from touchline.envs.core.compiled.jit import State
from touchline.envs.core.config import seat_name
from touchline.envs.core.position import require

OPENING = (Phase.DIRECTION, Phase.TURN_UP)
ANSWERING = (Phase.ANSWER_REFEREE, Phase.ANSWER_GOOOAL)

# For each counter: the card that raises it, by how much, and the phases in which it can stand.
_EFFECTS = {
    "debt": (Symbol.GOOOAL, GOOOAL_DRAWS, (Phase.COMBINE, Phase.ANSWER_GOOOAL, Phase.DRAW_DEBT)),
    "skips": (Symbol.REFEREE, 1, (Phase.COMBINE, Phase.ANSWER_REFEREE)),
    "gifts": (Symbol.AGENT, 1, (Phase.COMBINE, Phase.GIVE)),
}


def check(state: State, position: Position, deck: CardList) -> None:
    """`state` holds the position's cards, seats and phase, and none of its counters yet."""
    _check_seats(state, position)
    _check_opening(state)
    _check_effects(state, position, deck)
    _check_asked_seat(state, position)
    _check_offer(state, position)
    _check_drawing(state, position)
    _check_history(state, position)


def _check_seats(state: State, position: Position) -> None:
    for seat in range(state.seats):
        hand = cards.listed(state.managers[seat]["hand"])
        require(hand, f"{seat_name(seat)} has no cards, so the round would be over")
    require(
        max(position.wins, default=0) < state.rounds_to_win,
        f"with {state.rounds_to_win} round wins the match would be over",
    )
    require(
        state.seats > 2 or not (state.rightward or state.phase == Phase.DIRECTION),
        "two players have no direction to choose",
    )
    require(
        state.phase != Phase.PLACE or state.managers[state.seat]["placed"],
        "the phase place follows a placed player",
    )


def _check_opening(state: State) -> None:
    if state.phase not in OPENING:
        return
    require(
        state.top == NO_CARD and not cards.listed(state.discards),
        "there is no top card or discard before the turn-up",
    )
    require(state.pile_sizes.all(), "a round opens with two piles")
    require(state.seat == state.dealer, "the dealer opens the round")
    require(
        FULL_TEAM not in state.managers["placed"], "a full team returns to the deck at the deal"
    )


def _check_history(state: State, position: Position) -> None:
    """What must have happened for the game to be here."""
    require(
        any(position.wins) or FULL_TEAM not in state.managers["placed"],
        "the first full team has earned a round win, so wins cannot all be 0",
    )
    require(
        state.phase != Phase.MUST_PLAY or int(state.top) in cards.symbol_cards(Symbol.GOOOAL),
        "the phase must_play needs the top card to be a Goooal",
    )
    require(
        state.phase != Phase.DRAW_ONE or not cards.listed(state.discards),
        "the phase draw_one follows a reshuffle, which leaves no discards",
    )
    require(
        state.phase != Phase.DIRECTION or not state.rightward,
        "the phase direction comes before play can go right",
    )


def _check_effects(state: State, position: Position, deck: CardList) -> None:
    for key, (symbol, step, phases) in _EFFECTS.items():
        count, title = getattr(position, key), symbol.name.title()
        on_top = int(state.top) in cards.symbol_cards(symbol)
        if state.phase != Phase.COMBINE and state.phase in phases:
            require(on_top, f"the phase {position.phase} needs the top card to be a {title}")
        if not (on_top and state.phase in phases):
            require(not count, f"{key} must be 0 in the phase {position.phase} on this top card")
            continue
        require(count or state.phase == Phase.GIVE, f"the {title} on top needs {key} above 0")
        if state.phase == Phase.DRAW_DEBT:  # a reshuffle may have taken the cards laid
            laid = deck.count(symbol)
        else:
            laid = 1 + sum(
                card in cards.symbol_cards(symbol) for card in cards.listed(state.discards)
            )
            require(count % step == 0, f"{key} must be a multiple of {step} until it is accepted")
        require(
            count <= step * laid,
            f"{key} of {count} needs more {title} cards on top and among the discards",
        )
    require(position.skips < state.seats, "skips cannot be more than the opponents")


def _check_asked_seat(state: State, position: Position) -> None:
    turns = (state.seat - state.turn) * (-1 if state.rightward else 1) % state.seats
    if state.phase in ANSWERING:
        require(
            1 <= turns <= max(position.skips, 1),
            f"{seat_name(state.seat)} is no victim of the cards of {seat_name(state.turn)}",
        )
    else:
        require(turns == 0, "turn differs from to_act only while a card is being answered")


def _check_offer(state: State, position: Position) -> None:
    if position.offer is None:
        return
    require(position.gifts, "an offer needs an unused Agent: gifts above 0")
    require(position.offer.to != state.seat, "a card is offered to another seat")
    require(
        cards.listed(state.managers[state.seat]["hand"])[0] < PLAYER_CARDS,
        "an offer needs a player card to give",
    )


def _check_drawing(state: State, position: Position) -> None:
    in_piles = state.pile_sizes.any()
    require(in_piles or state.phase != Phase.DRAW_ONE, "the phase draw_one needs a pile")
    require(position.passes < state.seats, "when every seat has passed the round is void")
    require(
        not position.passes
        or (state.phase == Phase.TURN and not in_piles and not cards.listed(state.discards)),
        "passes are counted only in the phase turn, with nothing to draw",
    )
