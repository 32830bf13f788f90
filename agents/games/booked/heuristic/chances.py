"""Each seat's chance to win. The weights are a softmax fit to the heuristic's self-play."""

import math

from touchline.agents.games.booked.heuristic.players import count, either, players_in
from touchline.envs.booked.cards import MAX_NATIONS, SPECIAL_KINDS, WORDS, Move
from touchline.envs.booked.rules import piles, pitch
from touchline.envs.booked.state import PLAYER_SET
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.portable_math import exp

_PLAYER_AHEAD = 1.6
"""For a typical player's rating, over the root of the seats times the cards still to draw."""
_TRANSFER_HELD = 0.36
_PLACE_IN_REACH = 0.085
"""For a place of a seven that pitch and hand fill together, over the seats."""
_SURE_CALL = 8.0


@inline_kernel
def _cards_to_come(state: State) -> int:
    """The draws before penalties, were the discards to stay as they are."""
    cards = piles.cards_in_deck(state)
    if not state.second_deck:
        cards += state.discards_size
        for kind in range(SPECIAL_KINDS):
            cards += state.spent[kind]
    return cards


@inline_kernel
def _typical_rating(state: State) -> float:
    total, fielded = 0, (0, 0)
    for seat in range(state.seats):
        total += state.managers[seat].rating
        fielded = either(fielded, players_in(state.managers[seat].pitch))
    return max(total, 1) / max(count(fielded), 1)


@inline_kernel
def _places_in_reach(state: State, manager: Record) -> int:
    owned = scratch(PLAYER_SET).players
    for word in range(WORDS):
        owned[word] = manager.hand[word] | manager.pitch[word]
    most = int(manager.progress)
    for nation in range(MAX_NATIONS):
        if manager.nations_held >> nation & 1:
            most = max(most, pitch.places_filled(state, owned, nation))
    return most


@inline_kernel
def _has_sure_call(state: State, seat: int) -> bool:
    """A seven on turn, which nobody holds a Player Transfer to break."""
    sure = seat == state.turn and state.depth == 0 and pitch.has_seven(state.managers[seat])
    for other in range(state.seats):
        sure &= other == seat or state.managers[other].specials[Move.PLAYER_TRANSFER] == 0
    return bool(sure)


@kernel
def estimate(state: State, seat: int) -> float:
    """Ratings weigh more as the decks run down."""
    spread = _typical_rating(state) * math.sqrt(state.seats * (_cards_to_come(state) + 1))
    highest = pitch.highest_rating(state)
    own = total = 0.0
    for other in range(state.seats):
        manager = state.managers[other]
        weight = exp(
            _PLAYER_AHEAD * (manager.rating - highest) / spread
            + _TRANSFER_HELD * manager.specials[Move.PLAYER_TRANSFER]
            + _PLACE_IN_REACH * _places_in_reach(state, manager) / state.seats
            + _SURE_CALL * _has_sure_call(state, other)
        )
        own, total = weight if other == seat else own, total + weight
    return own / total
