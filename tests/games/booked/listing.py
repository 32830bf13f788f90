"""Booked! in the contract suite."""

from pathlib import Path

import numpy as np

from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, SPECIAL_KINDS, SQUAD, WORDS, Move
from touchline.envs.booked.state import Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import Status

BOX = Path(__file__).with_name("box.toml")


def nation(name, goalkeepers=1, outfield=(2, 2, 2), rating=5):
    defenders, midfielders, forwards = ([rating] * count for count in outfield)
    return {
        "name": name,
        "goalkeepers": [rating] * goalkeepers,
        "defenders": defenders,
        "midfielders": midfielders,
        "forwards": forwards,
    }


LARGEST_DECK = {
    "nations": [nation(name, 3, (4, 4, 4), 92 + index) for index, name in enumerate("ABCDEFGH")],
    "yellow": 16,
    "red": 8,
    "player_transfer": 8,
    "play_on": 8,
    "overturned": 8,
}
# Sevens, calls, deep stacks and buried cards are all common with this one.
INSTANT_DECK = {
    "nations": [nation("Solo", 6, (6, 6, 6))],
    "yellow": 4,
    "red": 2,
    "player_transfer": 12,
    "play_on": 6,
    "overturned": 6,
}
SMALLEST_DECK = {
    "nations": [nation("North", 2), nation("South", 2)],
    **dict.fromkeys(("yellow", "red", "player_transfer", "play_on", "overturned"), 0),
}
TABLES = [
    {},
    *({"players": players} for players in (3, 4, 5, 6)),
    {"players": 3, "deck": LARGEST_DECK, "first_player": "random"},
    {"players": 3, "deck": INSTANT_DECK},
    {"config": str(BOX)},
    {"no_feuds": True},
]

_FAULTS = (
    "",
    "a player is in two places or in none",
    "special cards are not conserved",
    "the discards' order is kept wrongly",
    "a hand's size or nations are kept wrongly",
    "a hand is over the limit",
    "a known card is not in the hand",
    "the pool is not true",
    "the bounds on old and new cards are not true",
    "a pitch's counts are kept wrongly",
    "a booked player is on no pitch",
    "a live game has no deck",
)
(_PLAYERS, _SPECIALS, _ORDER, _HAND, _LIMIT, _KNOWN, _POOL, _BOUNDS, _PITCH, _BOOKED, _NO_DECK) = (
    range(1, len(_FAULTS))
)


@kernel
def _both(first, second):
    return bits.popcount(first[0] & second[0]) + bits.popcount(first[1] & second[1])


@kernel
def _tally(pile, size, players, specials):
    """Returns how many of the cards are players."""
    count = 0
    for index in range(size):
        if pile[index] < MAX_PLAYERS:
            bits.add(players, pile[index])
            count += 1
        else:
            specials[pile[index] - MAX_PLAYERS] += 1
    return count


@kernel
def _discards_fault(state):
    specials = 0
    for index in range(state.discards_size):
        card = state.discards[index]
        if card < MAX_PLAYERS:
            kept = state.discard_heights[card] == index + 1
        else:
            kept = state.discarded_specials[specials] == 1 + card - MAX_PLAYERS
            specials += 1
        if not kept:
            return _ORDER
    marks = 0
    for card in range(MAX_PLAYERS):
        marks += state.discard_heights[card] > 0
    for index in range(len(state.discarded_specials)):
        marks += state.discarded_specials[index] > 0
    return _ORDER if marks != state.discards_size else 0


@kernel
def _knowledge_fault(state, manager):
    unknown = bits.count(manager.hand) - bits.count(manager.known)
    new_players = _both(manager.hand, state.pool)
    old = unknown - new_players
    for kind in range(SPECIAL_KINDS):
        hidden = manager.specials[kind] - manager.known_specials[kind]
        if min(hidden, manager.known_specials[kind], manager.pool_specials_drawn[kind]) < 0:
            return _KNOWN
        unknown += hidden
        old += max(0, hidden - manager.pool_specials_drawn[kind])
    if _both(manager.known, manager.hand) != bits.count(manager.known):
        return _KNOWN
    if unknown != manager.unknown or _both(manager.known, state.pool):
        return _KNOWN
    fits = old <= manager.most_old <= unknown and new_players <= manager.most_new <= unknown
    return 0 if fits and unknown <= manager.most_old + manager.most_new else _BOUNDS


@kernel
def _manager_fault(state, seat):
    manager, box = state.managers[seat], state.box
    held, rating, best = bits.count(manager.hand), 0, 0
    for kind in range(SPECIAL_KINDS):
        held += manager.specials[kind]
    for word in range(WORDS):
        players = manager.pitch[word]
        while players:
            rating += box.faces[64 * word + bits.lowest(players)].rating
            players = bits.without_lowest(players)
    for index in range(len(box.nations)):
        low, high = box.nations[index, 0], box.nations[index, 1]
        ours, filled = (manager.pitch[0] & low, manager.pitch[1] & high), 0
        for role in range(len(SQUAD)):
            filled += min(SQUAD[role], _both(ours, (box.roles[role, 0], box.roles[role, 1])))
        fielded = state.nations_fielded >> 8 * seat + index & 1
        if filled != manager.squads[index] or fielded != (filled > 0):
            return _PITCH
        if (manager.nations_held >> index & 1) != (_both(manager.hand, (low, high)) > 0):
            return _HAND
        best = max(best, filled)
    if rating != manager.rating or best != manager.progress:
        return _PITCH
    if held != manager.held:
        return _HAND
    drawing = seat == state.turn and (
        state.phase == Phase.HAND_LIMIT or state.status != Status.LIVE
    )
    return _LIMIT if held > HAND_LIMIT + drawing else _knowledge_fault(state, manager)


@kernel
def _fault(state, players, specials):
    """`players` and `specials` are zeroed tallies."""
    count = _tally(state.deck, state.deck_size, players, specials)
    in_pool = _both(players, state.pool)
    if in_pool != count:
        return _POOL
    for kind in range(SPECIAL_KINDS):
        drawn = 0
        for seat in range(state.seats):
            drawn += state.managers[seat].pool_specials_drawn[kind]
        if specials[kind] + drawn > state.pool_specials[kind]:
            return _POOL
    count += _tally(state.discards, state.discards_size, players, specials)
    booked = 0
    for seat in range(state.seats):
        manager = state.managers[seat]
        fault = _manager_fault(state, seat)
        if fault:
            return fault
        for word in range(WORDS):
            players[word] |= manager.hand[word] | manager.pitch[word]
        for kind in range(SPECIAL_KINDS):
            specials[kind] += manager.specials[kind]
        count += bits.count(manager.hand) + bits.count(manager.pitch)
        booked += _both(manager.pitch, state.booked)
        in_pool += _both(manager.hand, state.pool)
    specials[Move.YELLOW] += booked
    for index in range(state.buried_size):
        specials[state.buried[index] - 1] += 1
    for index in range(state.depth):
        if state.stack[index].move != Move.TACKLE:
            specials[state.stack[index].move] += 1
    for kind in range(SPECIAL_KINDS):
        if specials[kind] + state.spent[kind] != state.box.specials[kind]:
            return _SPECIALS
    if not count == bits.count(players) == state.box.players:
        return _PLAYERS
    if booked != bits.count(state.booked):
        return _BOOKED
    if in_pool != bits.count(state.pool):
        return _POOL
    if state.status == Status.LIVE and state.deck_size + state.buried_size == 0:
        return _NO_DECK
    return _discards_fault(state)


@entry
def _first_fault(states, players, specials):
    for index in range(len(states)):
        clear(players)
        clear(specials)
        fault = _fault(states[index], players, specials)
        if fault:
            return index, fault
    return 0, 0


def check_invariants(game, records):
    tallies = np.zeros(WORDS, dtype=np.int64), np.zeros(SPECIAL_KINDS, dtype=np.int64)
    readable = records.view()
    readable.flags.writeable = False  # one array type, so one compiled version
    index, fault = _first_fault(readable, *tallies)
    assert not fault, f"game {index}: {_FAULTS[fault]}"
