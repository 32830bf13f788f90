"""A start's open cards, which are dealt afresh for every game."""

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import DECK_SIZE, KINDS
from touchline.envs.card_battler.positions import schema
from touchline.envs.card_battler.positions.schema import Position
from touchline.envs.card_battler.rules.piles import add_card
from touchline.envs.card_battler.state import SEATS, Period, Phase
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.opening import list_open, open_cards
from touchline.envs.core.position import require

OPENING = open_cards(DECK_SIZE, ("save", "?"))
_DISCARDS, _PILE = SEATS, SEATS + 1
"""A place is a seat, the discards, or so far above the bottom of the pile."""


def leave_open(state: State, position: Position, opening: Record) -> None:
    if state.period == Period.SHOOTOUT:
        opening.save = state.phase == Phase.KICK and position.save is None
        return
    list_open(opening, [*_from_hands(state, position), *_from_table(state, position)])


def _from_hands(state: State, position: Position) -> list[tuple[int, int]]:
    taken = []
    for seat, given in enumerate(position.hands or [None] * state.seats):
        if given is None:
            is_traced = any(seat in (step.holder, step.by) for step in position.trail or ())
            require(
                not state.known[:, seat].any() and not is_traced,
                f"known and trail may speak of the hand of seat {seat} only if it is given",
            )
            hand = state.hands[seat]
            taken += [(seat, card) for card in range(KINDS) for _ in range(hand.cards[card])]
            hand.cards, hand.held, hand.kinds = 0, 0, 0
    return taken


def _from_table(state: State, position: Position) -> list[tuple[int, int]]:
    taken, top = [], int(state.pile_size)
    for given, size in (
        (position.pile, int(state.drawable)),
        (position.under_half_time, schema.cards_under(state)),
        (position.set_aside, schema.cards_aside(state)),
    ):
        taken += [(_PILE + at, state.pile[at]) for at in range(top - size, top - len(given))]
        top -= size
    for card, count in enumerate(state.spent - schema.cards_in_play(state)):
        unnamed = count - position.discards.count(card)
        taken += [(_DISCARDS, card)] * unnamed
        state.spent[card] -= unnamed
    return taken


@kernel
def deal_open(state: State, opening: Record) -> None:
    cards = scratch(OPENING).cards
    copy(cards, opening.cards)
    rng.shuffle(state, cards, opening.count)
    for index in range(opening.count):
        place, card = opening.places[index], cards[index]
        if place >= _PILE:
            state.pile[place - _PILE] = card
        elif place == _DISCARDS:
            state.spent[card] += 1
        else:
            add_card(state.hands[place], card)
    if opening.save:
        state.save_spot = 1 << rng.below(state, SPOTS)
