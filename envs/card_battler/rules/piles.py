"""Cards moving between the pile, the hands and the table, and what each seat learns from it.

`state.known` holds lower bounds by kind, so it never depends on which of two like cards moved.
"""

from touchline.envs.card_battler.cards import DECK, DECK_SIZE, KINDS
from touchline.envs.card_battler.rules import trail
from touchline.envs.card_battler.rules.seating import has_partners, partner
from touchline.envs.card_battler.state import Deed
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear


@inline_kernel
def starting_hand(state: State) -> int:
    """C1, C26."""
    return 3 if has_partners(state) else 5


@inline_kernel
def hand_limit(state: State) -> int:
    """C4, C26."""
    return 5 if has_partners(state) else 7


@inline_kernel
def add_card(hand: Record, card: int) -> None:
    hand.cards[card] += 1
    hand.held += 1
    hand.kinds |= 1 << card


@inline_kernel
def remove_card(hand: Record, card: int) -> None:
    hand.cards[card] -= 1
    hand.held -= 1
    hand.kinds ^= (hand.cards[card] == 0) << card


@inline_kernel
def forget(state: State, viewer: int, holder: int, card: int) -> None:
    """A card of this kind has left the holder's hand, or may have."""
    state.known[viewer, holder, card] -= state.known[viewer, holder, card] > 0


@kernel
def spend(state: State, seat: int, card: int) -> None:
    """Put a card from a hand face up (C4)."""
    forget(state, seat ^ 1, seat, card)
    if has_partners(state):
        forget(state, seat ^ 2, seat, card)
        forget(state, seat ^ 3, seat, card)
        trail.note(state, Deed.SPENT, seat, seat, card)
    remove_card(state.hands[seat], card)
    state.spent[card] += 1


@kernel
def draw(state: State, seat: int, wanted: int) -> int:
    """Draw until drawing stops (C20); returns how many. VAR's cards stay known (C19)."""
    drawn = min(wanted, state.drawable)
    for _ in range(drawn):
        state.pile_size -= 1
        card = state.pile[state.pile_size]
        add_card(state.hands[seat], card)
        if state.peeked:
            state.peeked -= 1
            state.known[state.peeker, seat, card] += seat != state.peeker
            if has_partners(state) and seat != state.peeker:
                trail.note(state, Deed.SEEN, seat, state.peeker, card)
    state.drawable -= drawn
    return int(drawn)


@inline_kernel
def side_draws(state: State, side: int, each: int) -> int:
    """Both partners draw, the lead first (C26); returns how many in all."""
    lead = state.teams[side].lead
    drawn = draw(state, lead, each)
    if has_partners(state):
        drawn += draw(state, partner(state, lead), each)
    return drawn


@kernel
def blind_pick(state: State, seat: int) -> int:
    """The kind of a random card in a hand (C13)."""
    hand = state.hands[seat]
    rank = rng.below(state, hand.held)
    card = passed = 0
    for kind in range(KINDS - 1):
        passed += hand.cards[kind]
        card += passed <= rank
    return card


@kernel
def take_blind(state: State, taker: int, victim: int) -> None:
    """Move a random card between hands. Only these two see it; the others lose track."""
    card = blind_pick(state, victim)
    state.known[victim, taker, card] += 1
    forget(state, taker, victim, card)
    if has_partners(state):
        for kind in range(KINDS):
            forget(state, partner(state, taker), victim, kind)
            forget(state, partner(state, victim), victim, kind)
        trail.note(state, Deed.TAKEN, victim, taker, card)
    remove_card(state.hands[victim], card)
    add_card(state.hands[taker], card)


@kernel
def empty_hands(state: State) -> None:
    clear(state.hands)
    clear(state.known)
    trail.erase(state)
    state.peeker = state.peeked = 0


@kernel
def deal(state: State) -> None:
    """Shuffle all 60 cards and deal the starting hands (C1, C26)."""
    empty_hands(state)
    clear(state.spent)
    for index in range(DECK_SIZE):
        state.pile[index] = DECK[index]
    rng.shuffle(state, state.pile, DECK_SIZE)
    state.pile_size = state.drawable = DECK_SIZE
    for seat in range(state.seats):
        draw(state, seat, starting_hand(state))
