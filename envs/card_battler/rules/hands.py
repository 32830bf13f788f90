"""Cards moving between the pile, the hands and the table, and what each seat learns from it.

`game.known` holds lower bounds by kind, so it never depends on which of two like cards moved.
"""

from touchline.envs.card_battler.cards import DECK, DECK_SIZE, KINDS
from touchline.envs.card_battler.rules.seating import has_partners, partner
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear


@inline_kernel
def starting_hand(game: Record) -> int:
    """C1, C26."""
    return 3 if has_partners(game) else 5


@inline_kernel
def hand_limit(game: Record) -> int:
    """C4, C26."""
    return 5 if has_partners(game) else 7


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
def forget(game: Record, viewer: int, holder: int, card: int) -> None:
    """A card of this kind has left the holder's hand, or may have."""
    game.known[viewer, holder, card] -= game.known[viewer, holder, card] > 0


@kernel
def spend(game: Record, seat: int, card: int) -> None:
    """Put a card from a hand face up (C4)."""
    remove_card(game.hands[seat], card)
    game.spent[card] += 1
    forget(game, seat ^ 1, seat, card)
    if has_partners(game):
        forget(game, seat ^ 2, seat, card)
        forget(game, seat ^ 3, seat, card)


@kernel
def draw(game: Record, seat: int, wanted: int) -> int:
    """Draw until drawing stops (C20); returns how many. VAR's cards stay known (C19)."""
    drawn = min(wanted, game.drawable)
    for _ in range(drawn):
        game.pile_size -= 1
        card = game.pile[game.pile_size]
        add_card(game.hands[seat], card)
        if game.peeked:
            game.peeked -= 1
            game.known[game.peeker, seat, card] += seat != game.peeker
    game.drawable -= drawn
    return int(drawn)


@inline_kernel
def side_draws(game: Record, side: int, each: int) -> int:
    """Both partners draw, the lead first (C26); returns how many in all."""
    lead = game.teams[side].lead
    drawn = draw(game, lead, each)
    if has_partners(game):
        drawn += draw(game, partner(game, lead), each)
    return drawn


@kernel
def blind_pick(game: Record, seat: int) -> int:
    """The kind of a random card in a hand (C13)."""
    hand = game.hands[seat]
    rank = rng.below(game, hand.held)
    card = passed = 0
    for kind in range(KINDS - 1):
        passed += hand.cards[kind]
        card += passed <= rank
    return card


@kernel
def take_blind(game: Record, taker: int, victim: int) -> None:
    """Move a random card between hands. Only these two see it; the others lose track."""
    card = blind_pick(game, victim)
    remove_card(game.hands[victim], card)
    add_card(game.hands[taker], card)
    game.known[victim, taker, card] += 1
    forget(game, taker, victim, card)
    if has_partners(game):
        for kind in range(KINDS):
            forget(game, partner(game, taker), victim, kind)
            forget(game, partner(game, victim), victim, kind)


@kernel
def empty_hands(game: Record) -> None:
    clear(game.hands)
    clear(game.known)
    game.peeker = game.peeked = 0


@kernel
def deal(game: Record) -> None:
    """Shuffle all 60 cards and deal the starting hands (C1, C26)."""
    empty_hands(game)
    clear(game.spent)
    for index in range(DECK_SIZE):
        game.pile[index] = DECK[index]
    rng.shuffle(game, game.pile, DECK_SIZE)
    game.pile_size = game.drawable = DECK_SIZE
    for seat in range(game.seats):
        draw(game, seat, starting_hand(game))
