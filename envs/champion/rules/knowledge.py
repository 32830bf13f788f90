"""What each seat, and a spectator, learns and loses track of as cards move.

Every update depends only on what its viewer saw, so that knowledge itself leaks nothing.
"""

from touchline.envs.champion.cards import PLAYER_CARDS, PLAYERS, SPECIAL_KINDS, WORDS
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.state import memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import SPECTATOR


@inline_kernel
def see_special_laid(state: State, card: int) -> None:
    """It may have been the copy that was known to be in a hand, so count one fewer."""
    for viewer in range(SPECTATOR, state.seats):
        specials = memory_of(state, viewer).specials
        specials[card - PLAYER_CARDS] -= (specials[card - PLAYER_CARDS] > 0) & (
            viewer != state.seat
        )


@kernel
def see_gift(state: State, card: int, recipient: int, face_up: bool) -> None:
    """Call before `card` leaves the hand of `state.seat` (H11)."""
    giver, back = state.managers[state.seat], deck_of(state).faces[card].back
    for viewer in range(SPECTATOR, state.seats):
        memory = memory_of(state, viewer)
        if face_up or viewer == state.seat or viewer == recipient:
            bits.add(memory.located, card)
            bits.add(memory.in_hands, card)
        elif giver.backs[back] > 1:
            _lose_track(state, memory, giver, back)


@kernel
def _lose_track(state: State, memory: Record, giver: Record, back: int) -> None:
    """Any of the giver's cards with that back may have moved, though all are still in a hand."""
    for word in range(WORDS):
        known = memory.located[word] & giver.hand.kinds[word]
        while known:
            card = 64 * word + bits.lowest(known)
            if deck_of(state).faces[card].back == back:
                bits.remove(memory.located, card)
            known = bits.without_lowest(known)


@kernel
def see_reshuffle(state: State) -> None:
    """With both piles empty, each card that a viewer cannot see is in a hand (H17)."""
    for viewer in range(SPECTATOR, state.seats):
        memory = memory_of(state, viewer)
        clear(memory.specials)
        for word in range(WORDS):
            in_hands = 0
            for holder in range(state.seats):
                in_hands |= state.managers[holder].hand.kinds[word] & PLAYERS[word]
            memory.in_hands[word] = in_hands
            memory.located[word] &= in_hands
        for holder in range(state.seats):
            if holder != viewer:
                for kind in range(SPECIAL_KINDS):
                    memory.specials[kind] += state.managers[holder].hand.copies[kind]
                _locate_by_backs(state, viewer, holder)


@kernel
def _locate_by_backs(state: State, viewer: int, holder: int) -> None:
    """A card known to be in a hand is in the only one that shows its back (H1)."""
    for word in range(WORDS):
        held = state.managers[holder].hand.kinds[word] & PLAYERS[word]
        while held:
            card = 64 * word + bits.lowest(held)
            back, elsewhere = deck_of(state).faces[card].back, 0
            for other in range(state.seats):
                if other != holder and other != viewer:
                    elsewhere += state.managers[other].backs[back]
            if elsewhere == 0:
                bits.add(memory_of(state, viewer).located, card)
            held = bits.without_lowest(held)
