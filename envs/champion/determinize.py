"""Dealing again what a seat cannot see.

Each unseen card has one back, and the backs in the hands and on the piles are public. So for each
back, the cards known to be in some hand go to hands that they can have reached, and random others
fill the places left.
"""

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.actions import PILES
from touchline.envs.champion.cards import (
    BACKS,
    CARDS,
    NO_CARD,
    PLAIN_BACK,
    PLAYER_CARDS,
    PLAYERS,
    TEAM_SIZE,
    WORDS,
)
from touchline.envs.champion.rules import piles, trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.retrace import GUESS, retrace_lost
from touchline.envs.champion.state import NO_OFFER, STACK, Backs, memory_of
from touchline.envs.core.compiled import bits, rng, simd
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR

REDEAL = np.dtype(
    [
        ("rng", "u8"),
        ("unseen", CARDS),  # of the special cards, only the `copies` count
        ("gaps", "i1", (MAX_SEATS, BACKS)),  # the places to fill in each hand, by back
    ],
    align=True,
)
_GUESSES = np.dtype([("by_back", GUESS, (BACKS,))], align=True)


@kernel
def determinize(state: State, seat: int) -> None:
    guesses, retraced = scratch(_GUESSES).by_back, 0
    if state.seats > 2:
        trail.keep_only_what_was_seen(state, seat)
        retraced = retrace_lost(state, seat, guesses)
    redeal, plain = scratch(REDEAL), scratch(STACK)
    redeal.rng = state.rng
    _take_back(state, seat, redeal)
    if retraced:
        _deal_named(state, retraced, guesses, redeal)
    _deal_held(state, memory_of(state, seat), retraced, guesses, redeal)
    plain.height = 0
    piles.push_specials(plain, redeal.unseen)
    if deck_of(state).backs == Backs.PLAIN:
        piles.push_players(plain, redeal.unseen)
        clear(redeal.unseen.kinds)
    for other in range(state.seats):
        if other != seat:
            _fill_hand(state, other, redeal, plain)
            _know_only_what_is_public(state, other)
    _fill_piles(state, redeal, plain)
    state.rng = redeal.rng
    if seat != state.seat:
        state.offer = NO_OFFER  # nobody sees an offer before its card is handed over


@inline_kernel
def _take_back(state: State, seat: int, redeal: Record) -> None:
    """Leave the other hands their located cards. Their `backs` and sizes stay as they will be."""
    deck, unseen, located = deck_of(state), redeal.unseen, memory_of(state, seat).located
    seen = scratch(CARDS).kinds
    copy(seen, state.discards.kinds)
    cards.count_without(unseen.copies, deck.cards.copies, state.discards.copies)
    if seat != SPECTATOR:
        cards.count_without(unseen.copies, unseen.copies, state.managers[seat].hand.copies)
    for holder in range(state.seats):
        manager, gaps = state.managers[holder], redeal.gaps[holder]
        if holder == seat:
            clear(gaps)
        else:
            copy(gaps, manager.backs)
            clear(manager.hand.copies)
            for word in range(WORDS):
                kept = manager.hand.kinds[word] = manager.hand.kinds[word] & located[word]
                while kept:
                    gaps[deck.faces[64 * word + bits.lowest(kept)].back] -= 1
                    kept = bits.without_lowest(kept)
        bits.add_word(seen, TEAM_SIZE * manager.team, manager.placed)
        for word in range(WORDS):
            seen[word] |= manager.hand.kinds[word]
    for word in range(WORDS):
        unseen.kinds[word] = deck.cards.kinds[word] & ~seen[word]
    if state.top != NO_CARD:
        cards.remove_card(unseen, state.top)


@inline_kernel
def _deal_to(state: State, holder: int, card: int, back: int, redeal: Record) -> None:
    cards.remove_card(redeal.unseen, card)
    cards.add_card(state.managers[holder].hand, card)
    redeal.gaps[holder, back] -= 1


@kernel
def _deal_named(state: State, retraced: int, guesses: Array, redeal: Record) -> None:
    """The lost cards that the guesses put in a hand."""
    while retraced:
        back, retraced = bits.lowest(retraced), bits.without_lowest(retraced)
        for holder in range(state.seats):
            for word in range(WORDS):
                named = guesses[back].named[holder, word]
                state.managers[holder].hand.kinds[word] |= named
                redeal.unseen.kinds[word] &= ~named
                redeal.gaps[holder, back] -= bits.popcount(named)


@inline_kernel
def _deal_held(state: State, memory: Record, retraced: int, guesses: Array, redeal: Record) -> None:
    """The unseen cards that are known to be in some hand: first the old ones, which need room."""
    public = memory_of(state, SPECTATOR)
    for old in (True, False):
        for word in range(WORDS):
            held = memory.in_hands[word] & redeal.unseen.kinds[word] & PLAYERS[word]
            held &= public.in_hands[word] if old else -1
            while held:
                card, held = 64 * word + bits.lowest(held), bits.without_lowest(held)
                _deal_anywhere(state, card, retraced * old, guesses, redeal)
        kinds = cards.kinds_among(memory.specials) * old
        while kinds:
            kind, kinds = bits.lowest(kinds), bits.without_lowest(kinds)
            for _ in range(memory.specials[kind]):
                _deal_anywhere(state, PLAYER_CARDS + kind, retraced, guesses, redeal)


@inline_kernel
def _draw_holder(state: State, places: Array, stream: Record) -> int:
    """A seat, as likely as it has `places`; `state.seats` if none has any."""
    total = passed = holder = 0
    for seat in range(state.seats):
        total += places[seat]
    rank = rng.below(stream, total)
    for seat in range(state.seats):
        passed += places[seat]
        holder += passed <= rank
    return holder


@kernel
def _deal_anywhere(state: State, card: int, retraced: int, guesses: Array, redeal: Record) -> None:
    """Where its back's guess has room; without a guess or room, into any gap with that back."""
    back, holder = deck_of(state).faces[card].back, int(state.seats)
    if retraced >> back & 1:
        holder = _draw_holder(state, guesses[back].room, redeal)
        guesses[back].room[holder] -= 1
    if holder == state.seats:
        holder = _draw_holder(state, redeal.gaps[:, back], redeal)
    if holder < state.seats:
        _deal_to(state, holder, card, back, redeal)


@inline_kernel
def _draw_plain(plain: Record, stream: Record) -> int:
    place = rng.below(stream, plain.height)
    card = int(plain.cards[place])
    plain.cards[place] = piles.pop(plain)
    return card


@inline_kernel
def _draw_player(deck: Record, back: int, redeal: Record) -> int:
    """A random unseen card with a back that is not plain."""
    if deck.backs == Backs.TEAM:
        players = cards.players_of(redeal.unseen, back)
        card = TEAM_SIZE * back + bits.nth_in_byte(
            players, rng.below(redeal, bits.popcount(players))
        )
    else:
        alike = scratch(CARDS).kinds
        for word in range(WORDS):
            alike[word] = deck.by_colour[back, word] & redeal.unseen.kinds[word] & PLAYERS[word]
        card = bits.nth(alike, rng.below(redeal, bits.count(alike)))
    bits.remove(redeal.unseen.kinds, card)
    return card


@inline_kernel
def _fill_hand(state: State, seat: int, redeal: Record, plain: Record) -> None:
    hand, gaps = state.managers[seat].hand, redeal.gaps[seat]
    backs = simd.load(gaps, 0, PLAIN_BACK) > 0
    while backs:
        back = bits.lowest(backs)
        gaps[back] -= 1
        backs &= ~((gaps[back] == 0) << back)
        bits.add(hand.kinds, _draw_player(deck_of(state), back, redeal))
    for _ in range(gaps[PLAIN_BACK]):
        cards.add_card(hand, _draw_plain(plain, redeal))


@inline_kernel
def _draw_top(state: State, pile: int, redeal: Record, plain: Record) -> int:
    if state.pile_sizes[pile] == 0:
        return NO_CARD
    if state.pile_backs[pile] == PLAIN_BACK:
        return _draw_plain(plain, redeal)
    return _draw_player(deck_of(state), state.pile_backs[pile], redeal)


@inline_kernel
def _fill_piles(state: State, redeal: Record, rest: Record) -> None:
    tops = _draw_top(state, 0, redeal, rest), _draw_top(state, 1, redeal, rest)
    piles.push_players(rest, redeal.unseen)
    rng.quick_shuffle(redeal, rest.cards, rest.height)
    clear(state.piles)  # also of the cards that were really drawn
    for pile in range(PILES):
        under = state.pile_sizes[pile] - 1
        if under >= 0:
            rest.height -= under
            copy(state.piles[pile][:under], rest.cards[rest.height :])
            state.piles[pile, under] = tops[pile]


@inline_kernel
def _know_only_what_is_public(state: State, seat: int) -> None:
    memory, public = memory_of(state, seat), memory_of(state, SPECTATOR)
    copy(memory, public)
    cards.count_without(memory.specials, public.specials, state.managers[seat].hand.copies)
