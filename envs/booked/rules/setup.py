"""The deal (B1)."""

from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, NONE
from touchline.envs.booked.rules import knowledge, piles
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.rules.turn import start_turn
from touchline.envs.booked.state import News
from touchline.envs.core.compiled.jit import State, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce, first_seat


@kernel
def _clear_cards(state: State) -> None:
    clear(state.managers)
    clear(state.booked)
    clear(state.spent)
    clear(state.buried)
    piles.clear_discards(state)
    state.deck_size = state.buried_size = state.depth = state.nations_fielded = 0
    state.begun = state.begun_target = NONE
    state.second_deck = False


@kernel
def _start_discards(state: State) -> None:
    """Turn cards up, and bury them, until one is a player (B1)."""
    while True:
        card = piles.take_top_of_deck(state)
        knowledge.note_left_deck_openly(state, card)
        if card < MAX_PLAYERS:
            break
        piles.bury(state, card)
        announce(state, News.BURIED, 0, card, 0)
    piles.put_on_discards(state, card)
    announce(state, News.TURNED, 0, card, 0)


@kernel
def reset(state: State) -> None:
    """Shuffle, deal seven each and start the discards (B1)."""
    _clear_cards(state)
    for player in range(box_of(state).players):
        piles.put_on_deck(state, player)
    piles.shuffle_in(state, box_of(state).specials)
    for seat in range(state.seats):
        for _ in range(HAND_LIMIT):
            piles.deal_blind(state, state.managers[seat])
    _start_discards(state)
    state.turns_without_draw = 0
    start_turn(state, first_seat(state))
