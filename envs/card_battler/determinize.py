"""Dealing again all that one seat cannot see."""

import numpy as np

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import COPIES, DECK_SIZE, KINDS
from touchline.envs.card_battler.observation import knows_save_spot
from touchline.envs.card_battler.rules.hands import add_card
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, kernel
from touchline.envs.core.compiled.memory import clear, scratch

POOL = np.dtype([("cards", "i1", (DECK_SIZE,))])


@kernel
def _unseen_copies(game: Record, seat: int, card: int, hidden_in_pile: int) -> int:
    copies = COPIES[card] - game.spent[card] - game.hands[seat].cards[card]
    for holder in range(game.seats):
        copies -= game.known[seat, holder, card]
    for place in range(hidden_in_pile, game.pile_size):
        copies -= game.pile[place] == card
    return int(copies)


@kernel
def _keep_known(game: Record, seat: int, holder: int) -> None:
    """Leave only what `seat` knows in a hand. What third seats knew of it is dropped."""
    clear(game.hands[holder])
    for card in range(KINDS):
        for _ in range(game.known[seat, holder, card]):
            add_card(game.hands[holder], card)
    for viewer in range(game.seats):
        if viewer != seat:
            clear(game.known[viewer, holder])


@kernel
def determinize(game: Record, seat: int) -> None:
    hidden_in_pile = game.pile_size - (game.peeked if seat == game.peeker else 0)
    pool, left = scratch(POOL).cards, 0
    for card in range(KINDS):
        for _ in range(_unseen_copies(game, seat, card, hidden_in_pile)):
            pool[left] = card
            left += 1
    rng.shuffle(game, pool, left)
    for holder in range(game.seats):
        if holder != seat:
            held = game.hands[holder].held
            _keep_known(game, seat, holder)
            while game.hands[holder].held < held:
                left -= 1
                add_card(game.hands[holder], pool[left])
    for place in range(hidden_in_pile):
        game.pile[place] = pool[place]
    if game.save_spot and not knows_save_spot(game, seat):
        game.save_spot = 1 << rng.below(game, SPOTS)
