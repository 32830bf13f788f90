"""What all seats know of each hand. It changes only by what every seat sees.

A card that was taken face up is *known*; the rest of a hand is *unknown*. The *pool* is what went
into the present deck and has not been seen since, so the deck's cards all come from it. An unknown
card is *new* if it came from the present deck, and *old* if it was held before the reshuffle.

Where a shown player came from is plain, but a shown Yellow may have been old or new. So the state
keeps upper bounds: `most_old` and `most_new` for each hand, and `pool_specials` for the pool. Only
its owner knows `pool_specials_drawn`, the cards among `pool_specials` that it drew itself.
"""

from touchline.envs.booked.cards import MAX_PLAYERS
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear


@kernel
def note_taken_openly(manager: Record, card: int) -> None:
    if card < MAX_PLAYERS:
        bits.add(manager.known, card)
    else:
        manager.known_specials[card - MAX_PLAYERS] += 1


@kernel
def note_taken_blind(manager: Record, card: int) -> None:
    manager.unknown += 1
    manager.most_new += 1
    if card >= MAX_PLAYERS:
        manager.pool_specials_drawn[card - MAX_PLAYERS] += 1


@inline_kernel
def _lose_unknown(manager: Record, cards: int) -> None:
    manager.unknown -= cards
    manager.most_old = min(manager.most_old, manager.unknown)
    manager.most_new = min(manager.most_new, manager.unknown)


@inline_kernel
def note_player_shown(state: State, manager: Record, player: int) -> None:
    """The player was known, new or old; counting all three ways spares a branch."""
    known, new = bits.has(manager.known, player), bits.has(state.pool, player)
    bits.remove(manager.known, player)
    bits.remove(state.pool, player)
    manager.most_new -= new
    manager.most_old -= 1 - known - new
    _lose_unknown(manager, 1 - known)


@kernel
def note_special_shown(state: State, manager: Record, kind: int) -> None:
    """Of several like cards the known one counts as played, for nobody can tell them apart."""
    if manager.known_specials[kind] > 0:
        manager.known_specials[kind] -= 1
        return
    if manager.most_old == 0:
        state.pool_specials[kind] -= 1
        manager.pool_specials_drawn[kind] -= 1
    elif state.pool_specials[kind] == 0:
        manager.most_old -= 1
    _lose_unknown(manager, 1)


@kernel
def note_new_deck(state: State) -> None:
    """All saw which cards make the deck, and every unknown card in a hand is now old."""
    clear(state.pool)
    clear(state.pool_specials)
    for index in range(state.deck_size):
        card = state.deck[index]
        if card < MAX_PLAYERS:
            bits.add(state.pool, card)
        else:
            state.pool_specials[card - MAX_PLAYERS] += 1
    for seat in range(state.seats):
        manager = state.managers[seat]
        manager.most_old, manager.most_new = manager.unknown, 0
        clear(manager.pool_specials_drawn)


@kernel
def note_left_deck_openly(state: State, card: int) -> None:
    if card < MAX_PLAYERS:
        bits.remove(state.pool, card)
    else:
        state.pool_specials[card - MAX_PLAYERS] -= 1
