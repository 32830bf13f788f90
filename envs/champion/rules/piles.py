"""Moving cards between the piles and the hands."""

from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import (
    PLAYER_CARDS,
    PLAYERS,
    SPECIAL_KINDS,
    WORDS,
    add_card,
    remove_card,
)
from touchline.envs.champion.rules import knowledge, trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.state import STACK, News
from touchline.envs.core.compiled import bits, rng, simd
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, scratch
from touchline.envs.core.compiled.record import announce


@inline_kernel
def add_to_hand(state: State, seat: int, card: int) -> None:
    manager = state.managers[seat]
    add_card(manager.hand, card)
    manager.backs[deck_of(state).faces[card].back] += 1
    manager.held += 1


@inline_kernel
def remove_from_hand(state: State, seat: int, card: int) -> None:
    manager = state.managers[seat]
    remove_card(manager.hand, card)
    manager.backs[deck_of(state).faces[card].back] -= 1
    manager.held -= 1


@inline_kernel
def empty_hand(manager: Record) -> None:
    clear(manager.hand)
    clear(manager.backs)
    manager.held = 0


@inline_kernel
def pop(stack: Record) -> int:
    stack.height -= 1
    return int(stack.cards[stack.height])


@inline_kernel
def push_players(stack: Record, cards: Record) -> None:
    height = int(stack.height)
    for word in range(WORDS):
        players = cards.kinds[word] & PLAYERS[word]
        while players:
            stack.cards[height] = 64 * word + bits.lowest(players)
            height, players = height + 1, bits.without_lowest(players)
    stack.height = height


@inline_kernel
def push_specials(stack: Record, cards: Record) -> None:
    height = int(stack.height)
    for kind in range(SPECIAL_KINDS):
        simd.repeat(stack.cards, height, PLAYER_CARDS + kind)
        height += cards.copies[kind]
    stack.height = height


@kernel
def shuffle_into(state: State, stack: Record, cards: Record) -> None:
    """Make `stack` hold `cards` in a random order."""
    stack.height = 0
    push_players(stack, cards)
    push_specials(stack, cards)
    rng.shuffle(state, stack.cards, stack.height)


@inline_kernel
def show_back(state: State, pile: int) -> None:
    """The back of a pile's top card is in everyone's sight (H1)."""
    size = state.pile_sizes[pile]
    state.pile_backs[pile] = deck_of(state).faces[state.piles[pile, size - 1]].back if size else 0


@kernel
def split_into_piles(state: State, stack: Record) -> None:
    """Two piles that differ by at most one card (H3)."""
    for pile in range(PILES):
        size = (stack.height + 1) // 2 if pile == 0 else stack.height
        for depth in range(size):
            state.piles[pile, depth] = pop(stack)
        state.pile_sizes[pile] = size
        show_back(state, pile)


@inline_kernel
def take_top(state: State, pile: int) -> int:
    state.pile_sizes[pile] -= 1
    card = int(state.piles[pile, state.pile_sizes[pile]])
    show_back(state, pile)
    return card


@inline_kernel
def stocked_piles(state: State) -> int:
    """The piles that can be drawn from, a bit each (H17)."""
    return int(state.pile_sizes[0] > 0) | int(state.pile_sizes[1] > 0) << 1


@kernel
def reshuffle(state: State) -> None:
    """The discards under the top card become two new piles (H17)."""
    knowledge.see_reshuffle(state)
    trail.note_reshuffle(state)
    stack = scratch(STACK)
    shuffle_into(state, stack, state.discards)
    split_into_piles(state, stack)
    clear(state.discards)
    announce(state, News.RESHUFFLED, state.seat, 0, 0)
