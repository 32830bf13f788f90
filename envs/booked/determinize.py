"""Dealing the unseen cards again, within all that `knowledge` records."""

import numpy as np

from touchline.envs.booked import cards
from touchline.envs.booked.observation import is_deciding
from touchline.envs.booked.rules import knowledge, piles
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

_PILE = np.dtype([("count", "i8"), ("cards", "i1", (cards.MAX_CARDS,))], align=True)
_UNSEEN = np.dtype([("players", "i8", (cards.WORDS,)), ("specials", "i8", (cards.SPECIAL_KINDS,))])
_GAPS = np.dtype([("old", "i8"), ("new", "i8"), ("either", "i8")])
"""The gaps in the other hands, a bit each, by the cards that can fill them."""
_GAPS_A_SEAT = cards.HAND_LIMIT + 1


@kernel
def _add(pile: Record, card: int) -> None:
    pile.cards[pile.count] = card
    pile.count += 1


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
    for gap in range(manager.unknown):
        bit = 1 << _GAPS_A_SEAT * seat + gap
        if gap >= manager.most_old:
            gaps.new |= bit
        elif gap < manager.unknown - manager.most_new:
            gaps.old |= bit
        else:
            gaps.either |= bit


@kernel
def _sort_out(state: State, drawn: Array, unseen: Record, pool: Record, old: Record) -> None:
    """Split the unseen cards into those that may be in the deck and those that cannot."""
    pool.count = old.count = 0
    for word in range(cards.WORDS):
        players = unseen.players[word]
        while players:
            player = 64 * word + bits.lowest(players)
            _add(pool if bits.has(state.pool, player) else old, player)
            players = bits.without_lowest(players)
    for kind in range(cards.SPECIAL_KINDS):
        for index in range(unseen.specials[kind]):
            _add(
                pool if index < state.pool_specials[kind] - drawn[kind] else old,
                cards.MAX_PLAYERS + kind,
            )


@kernel
def _fill_deck(state: State, pool: Record, room: int, players: Record, specials: Record) -> None:
    """Keep back the pool's share of the hands, with at most `room` players in it."""
    rng.shuffle(state, pool.cards, pool.count)
    wanted = pool.count - state.deck_size
    players.count = specials.count = state.deck_size = 0
    passed_over = False
    for index in range(pool.count):
        card = pool.cards[index]
        if players.count + specials.count == wanted:
            piles.put_on_deck(state, card)
        elif card >= cards.MAX_PLAYERS:
            _add(specials, card)
        elif players.count < room:
            _add(players, card)
        else:
            piles.put_on_deck(state, card)
            passed_over = True
    if passed_over:  # those players would all lie at the bottom
        rng.shuffle(state, state.deck, state.deck_size)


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
    clear(unseen)
    clear(gaps)
    knowledge.tally_deck(state, unseen.players, unseen.specials)
    for other in range(state.seats):
        if other != seat:
            _take_back_hand(state, state.managers[other], unseen)
            _mark_gaps(state.managers[other], other, gaps)
    pool, old, players, specials = scratch(_PILE), scratch(_PILE), scratch(_PILE), scratch(_PILE)
    _sort_out(state, state.managers[seat].pool_specials_drawn, unseen, pool, old)
    _fill_deck(state, pool, bits.popcount(gaps.new | gaps.either), players, specials)
    _fill_hands(state, gaps, old, players, specials)
    clear(state.deck[state.deck_size :])  # the cards that were really drawn still lie there
