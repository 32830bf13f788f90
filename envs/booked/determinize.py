"""Dealing the unseen cards again, within all that `knowledge` records."""

import numpy as np

from touchline.envs.booked import cards
from touchline.envs.booked.observation import is_deciding
from touchline.envs.booked.rules import piles
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.core.compiled import bits, rng, simd
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

_PILE = np.dtype([("count", "i8"), ("cards", "i1", (cards.MAX_CARDS + 8,))], align=True)
_UNSEEN = np.dtype([("players", "i8", (cards.WORDS,)), ("specials", "i8", (cards.SPECIAL_KINDS,))])
_TALLY = np.array([0] * cards.MAX_PLAYERS + [1 << 8 * kind for kind in range(cards.SPECIAL_KINDS)])
"""For each card, what it adds to a count of the special cards, a byte a kind."""
_GAPS = np.dtype([("old", "i8"), ("new", "i8"), ("either", "i8")])
"""The gaps in the other hands, a bit each, by the cards that can fill them."""
_GAPS_A_SEAT = cards.HAND_LIMIT + 1


@inline_kernel
def _add_if(wanted: bool, pile: Record, card: int) -> None:
    pile.cards[pile.count] = card
    pile.count += wanted


@inline_kernel
def _add_players(pile: Record, first: int, players: int) -> None:
    count = int(pile.count)
    while players:
        pile.cards[count] = first + bits.lowest(players)
        count, players = count + 1, bits.without_lowest(players)
    pile.count = count


@inline_kernel
def _add_specials(pile: Record, kind: int, copies: int) -> None:
    simd.repeat(pile.cards, pile.count, cards.MAX_PLAYERS + kind)
    for place in range(pile.count + 8, pile.count + copies, 8):
        simd.repeat(pile.cards, place, cards.MAX_PLAYERS + kind)
    pile.count += copies


@inline_kernel
def _take_back_deck(state: State, own: Record, unseen: Record) -> None:
    """Its players are in the pool. So are others, which the other hands will give back anyway."""
    tally = 0
    for index in range(state.deck_size):
        tally += _TALLY[state.deck[index]]
    for kind in range(cards.SPECIAL_KINDS):
        unseen.specials[kind] = tally >> 8 * kind & 255
    for word in range(cards.WORDS):
        unseen.players[word] = state.pool[word] & ~own.hand[word]


@kernel
def _take_back_hand(state: State, manager: Record, unseen: Record) -> None:
    for word in range(cards.WORDS):
        unseen.players[word] |= manager.hand[word] & ~manager.known[word]
    for kind in range(cards.SPECIAL_KINDS):
        unseen.specials[kind] += manager.specials[kind] - manager.known_specials[kind]
    copy(manager.hand, manager.known)
    copy(manager.specials, manager.known_specials)
    clear(manager.pool_specials_drawn)
    manager.held -= manager.unknown
    manager.nations_held = 0
    for nation in range(cards.MAX_NATIONS):
        manager.nations_held |= piles.overlap(manager.hand, box_of(state).nations[nation]) << nation


@kernel
def _mark_gaps(manager: Record, seat: int, gaps: Record) -> None:
    every, first = (1 << manager.unknown) - 1, _GAPS_A_SEAT * seat
    new = every & -1 << manager.most_old
    old = every >> manager.most_new & ~new
    gaps.new |= new << first
    gaps.old |= old << first
    gaps.either |= (every & ~new & ~old) << first


@kernel
def _sort_out(state: State, drawn: Array, unseen: Record, pool: Record, old: Record) -> None:
    """Split the unseen cards into those that may be in the deck and those that cannot."""
    pool.count = old.count = 0
    for word in range(cards.WORDS):
        _add_players(pool, 64 * word, unseen.players[word] & state.pool[word])
        _add_players(old, 64 * word, unseen.players[word] & ~state.pool[word])
    for kind in range(cards.SPECIAL_KINDS):
        pooled = max(min(unseen.specials[kind], state.pool_specials[kind] - drawn[kind]), 0)
        _add_specials(pool, kind, pooled)
        _add_specials(old, kind, unseen.specials[kind] - pooled)


@kernel
def _fill_deck(state: State, pool: Record, room: int, players: Record, specials: Record) -> None:
    """Keep back the pool's share of the hands, with at most `room` players in it."""
    rng.quick_shuffle(state, pool.cards, pool.count)
    players.count = specials.count = 0
    place = int(pool.count)
    while pool.count > state.deck_size and place > 0:
        place -= 1
        card = pool.cards[place]
        is_player = card < cards.MAX_PLAYERS
        if players.count < room or not is_player:
            _add_if(is_player, players, card)
            _add_if(not is_player, specials, card)
            pool.count -= 1
            pool.cards[place] = pool.cards[pool.count]
    if place < pool.count:  # the players that were passed over would all lie at the top
        rng.shuffle(state, pool.cards, pool.count)
    state.deck_size = pool.count
    clear(state.deck)  # also of the cards that were really drawn
    copy(state.deck[: pool.count], pool.cards)


@kernel
def _fill_gap(state: State, gaps: Record, allowed: int, card: int) -> Record:
    """Put a card in one of the `allowed` gaps; returns the manager who gets it."""
    gap = bits.nth_bit(allowed, rng.below(state, bits.popcount(allowed)))
    others = ~(1 << gap)
    gaps.old, gaps.new, gaps.either = gaps.old & others, gaps.new & others, gaps.either & others
    manager = state.managers[gap // _GAPS_A_SEAT]
    piles.add_to_hand(state, manager, card)
    return manager


@kernel
def _fill_hands(state: State, gaps: Record, old: Record, players: Record, specials: Record) -> None:
    rng.shuffle(state, old.cards, old.count)
    for index in range(old.count):
        spare = bits.popcount(gaps.new | gaps.either) > players.count
        _fill_gap(state, gaps, gaps.old | gaps.either if spare else gaps.old, old.cards[index])
    for index in range(players.count):
        _fill_gap(state, gaps, gaps.new | gaps.either, players.cards[index])
    for index in range(specials.count):
        card = specials.cards[index]
        manager = _fill_gap(state, gaps, gaps.old | gaps.new | gaps.either, card)
        manager.pool_specials_drawn[card - cards.MAX_PLAYERS] += 1


@kernel
def determinize(state: State, seat: int) -> None:
    if not is_deciding(state, seat):
        state.begun = state.begun_target = cards.NONE
    unseen, gaps = scratch(_UNSEEN), scratch(_GAPS)
    clear(gaps)
    _take_back_deck(state, state.managers[seat], unseen)
    for other in range(state.seats):
        if other != seat:
            _take_back_hand(state, state.managers[other], unseen)
            _mark_gaps(state.managers[other], other, gaps)
    pool, old, players, specials = scratch(_PILE), scratch(_PILE), scratch(_PILE), scratch(_PILE)
    _sort_out(state, state.managers[seat].pool_specials_drawn, unseen, pool, old)
    _fill_deck(state, pool, bits.popcount(gaps.new | gaps.either), players, specials)
    _fill_hands(state, gaps, old, players, specials)
