"""A start's open cards, which are dealt afresh for every game."""

from collections import Counter

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import BACKS, MAX_CARDS, NO_CARD, PLAYER_CARDS
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.positions.schema import Position, has_lost_cards, held_by_others
from touchline.envs.champion.rules import piles
from touchline.envs.champion.rules.matching import set_top
from touchline.envs.champion.state import MAX_PILE, Phase
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.opening import list_open, open_cards
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR
from touchline.envs.core.position import require
from touchline.envs.core.position_seats import per_seat

OPENING = open_cards(MAX_CARDS, ("all_old", "?"))
"""`all_old` is set where the trail allows for any card in a hand to be from before a reshuffle."""
_TOP, _DISCARDS, _PILES = range(MAX_SEATS, MAX_SEATS + 3)
"""A place is a seat, one of the first two, or so far into `state.piles` from the last."""
_ON_ANY_CARD = (Phase.TURN, Phase.DRAWN, Phase.PLACE, Phase.DRAW_ONE)


def leave_open(state: State, position: Position, deck: CardList, opening: Record) -> None:
    opening.all_old = state.seats > 2 and position.trail is None and has_lost_cards(state)
    held = _from_hands(state, position, deck)
    require(not held or position.trail is None, "a trail needs every hand to be given")
    _check_knowledge(state, position, deck)
    hand = cards.listed(state.managers[state.seat]["hand"])
    require(
        position.offer is None or min(hand, default=PLAYER_CARDS) < PLAYER_CARDS,
        "an offer needs a hand that is given, with a player card in it",
    )
    list_open(opening, held + _from_table(state, position, deck))


def _keep_only(place: Record, names: list[str], deck: CardList) -> list[int]:
    """Returns the other cards that were there."""
    named = list(map(deck.find, names))
    others = Counter(cards.listed(place)) - Counter(named)
    cards.store(place, named)
    return list(others.elements())


def _from_hands(state: State, position: Position, deck: CardList) -> list[tuple[int, int]]:
    taken = []
    for seat, names in enumerate(per_seat(state, "hands", position.hands, None)):
        manager = state.managers[seat]
        taken += [(seat, card) for card in _keep_only(manager["hand"], names or [], deck)]
        backs = state.deck["faces"]["back"][cards.listed(manager["hand"])]
        manager["held"], manager["backs"] = len(backs), np.bincount(backs, minlength=BACKS)
    return taken


def _check_knowledge(state: State, position: Position, deck: CardList) -> None:
    for viewer, known in enumerate([position.public, *position.knowledge], SPECTATOR):
        named = Counter(map(deck.find, known.in_hands)) | Counter(map(deck.find, known.located))
        require(
            named <= Counter(held_by_others(state, viewer)),
            "a card that somebody knows of must be listed in a hand",
        )


def _from_table(state: State, position: Position, deck: CardList) -> list[tuple[int, int]]:
    taken = [(_DISCARDS, card) for card in _keep_only(state.discards, position.discards, deck)]
    if position.top is None and state.top != NO_CARD:
        require(state.phase in _ON_ANY_CARD, f"the phase {position.phase} needs its top card")
        taken.append((_TOP, int(state.top)))
    for pile, names in enumerate([*position.piles, [], []][:PILES]):
        heights = range(state.pile_sizes[pile] - len(names))
        taken += [(_PILES + pile * MAX_PILE + at, state.piles[pile, at]) for at in heights]
    return taken


@kernel
def deal_open(state: State, opening: Record) -> None:
    shuffled = scratch(OPENING).cards
    copy(shuffled, opening.cards)
    rng.shuffle(state, shuffled, opening.count)
    for index in range(opening.count):
        place, card = opening.places[index], shuffled[index]
        if place >= _PILES:
            state.piles[(place - _PILES) // MAX_PILE, (place - _PILES) % MAX_PILE] = card
        elif place == _DISCARDS:
            cards.add_card(state.discards, card)
        elif place == _TOP:
            set_top(state, card)
        else:
            piles.add_to_hand(state, place, card)
    for pile in range(PILES):
        piles.show_back(state, pile)
    for seat in range(state.seats if opening.all_old else 0):
        copy(state.trail.most_old[seat], state.managers[seat].backs)
