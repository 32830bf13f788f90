"""Champion's tables and invariants, for the contract suite."""

from pathlib import Path

import numpy as np

from touchline.envs.champion.cards import (
    KINDS,
    NO_CARD,
    PLAYER_CARDS,
    PLAYERS,
    SPECIAL_KINDS,
    TEAM_SIZE,
    WORDS,
    count_of,
)
from touchline.envs.champion.state import memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import kernel
from touchline.envs.core.compiled.memory import clear, scratch
from touchline.envs.core.compiled.record import SPECTATOR

BOX = str(Path(__file__).with_name("box.toml"))
COLOURS = ["red", "yellow", "green", "blue", "purple", "orange"]


def teams_of(count, numbers):
    return {
        f"Club {chr(ord('A') + team)}": [
            f"{COLOURS[(team + k) % 6]} {numbers[(team + 3 * k) % len(numbers)]}" for k in range(5)
        ]
        for team in range(count)
    }


# Every card slot and every limit is in use, and a seat owns the team that straddles two words.
LARGEST = {
    "players": 6,
    "teams": [15, 12, 6, 0, 13, 7],
    "rounds_to_win": 2,
    "deck": {
        "colours": COLOURS,
        "teams": teams_of(16, [0, 1, 2, 7, 10, 31, 64, 99]),
        "specials": {
            "goooal": 2,
            "agent": 2,
            "referee": {**dict.fromkeys(COLOURS, 1), "red": 6, "blue": 2},
        },
    },
}
# So few cards that reshuffles, dropped draws, gifts and void rounds are common.
SMALLEST = {
    "players": 3,
    "deck": {
        "colours": COLOURS,
        "teams": teams_of(4, range(1, 21)),
        "specials": {
            "referee": {"red": 2},
            "goooal": {"green": 2, "blue": 1},
            "goalkeeper": {"blue": 1},
            "agent": {"yellow": 3, "purple": 2},
            "cup": {"orange": 1},
        },
    },
}

TABLES = [
    {},
    {"players": 3, "backs": "colour"},
    {"players": 4, "backs": "plain", "first_player": "random"},
    {"players": 5},
    {"players": 6},
    {"config": BOX, "rounds_to_win": 2},
    LARGEST,
    SMALLEST,
]

FAULTS = (
    None,
    "a card is missing or in two places",
    "a hand's counts disagree with its cards",
    "a pile shows the wrong back",
    "a viewer believes something untrue",
    "a seat knows less than a spectator",
)
TALLY = np.dtype([("cards", "i1", (KINDS,)), ("backs", "i1", (32,)), ("held", "i1", (KINDS,))])


@kernel
def _count(counts, cards):
    for word in range(WORDS):
        kinds = cards.kinds[word]
        while kinds:
            card = 64 * word + bits.lowest(kinds)
            counts[card] += count_of(cards, card)
            kinds = bits.without_lowest(kinds)


@kernel
def _hand_is_counted(state, manager, tally):
    clear(tally.backs)
    held = wrong = 0
    for word in range(WORDS):
        kinds = manager.hand.kinds[word]
        while kinds:
            card = 64 * word + bits.lowest(kinds)
            copies = count_of(manager.hand, card)
            tally.backs[state.deck.faces[card].back] += copies
            held += copies
            wrong += copies <= 0
            kinds = bits.without_lowest(kinds)
    for back in range(len(manager.backs)):
        wrong += tally.backs[back] != manager.backs[back]
    return wrong == 0 and held == manager.held


@kernel
def _knowledge_fault(state, tally):
    public = memory_of(state, SPECTATOR)
    for viewer in range(SPECTATOR, state.seats):
        memory, own = memory_of(state, viewer), state.managers[max(viewer, 0)].hand
        untrue = behind = 0
        for kind in range(SPECIAL_KINDS):
            mine = 0 if viewer == SPECTATOR else own.copies[kind]
            untrue |= not 0 <= memory.specials[kind] <= tally.held[PLAYER_CARDS + kind] - mine
            behind |= memory.specials[kind] + mine < public.specials[kind]
        for word in range(WORDS):
            untrue |= memory.in_hands[word] & ~PLAYERS[word]
            untrue |= memory.located[word] & ~memory.in_hands[word]
            for holder in range(state.seats):
                held = 0 if holder == viewer else state.managers[holder].hand.kinds[word]
                behind |= held & public.located[word] & ~memory.located[word]
                behind |= held & public.in_hands[word] & ~memory.in_hands[word]
        if untrue or behind:
            return 4 if untrue else 5
    return 0


@kernel
def _fault(state):
    tally = scratch(TALLY)
    clear(tally)
    for seat in range(state.seats):
        manager = state.managers[seat]
        if not _hand_is_counted(state, manager, tally):
            return 2
        _count(tally.held, manager.hand)
        for player in range(TEAM_SIZE):
            tally.cards[manager.team * TEAM_SIZE + player] += manager.placed >> player & 1
    believed_held = 0
    for word in range(WORDS):
        believed = 0
        for viewer in range(SPECTATOR, state.seats):
            believed |= memory_of(state, viewer).in_hands[word]
        for pile in range(2):
            for depth in range(state.pile_sizes[pile]):
                card = state.piles[pile, depth]
                tally.cards[card] += card >> 6 == word
                believed_held |= (card >> 6 == word) & (believed >> (card & 63))
    for pile in range(2):
        size = state.pile_sizes[pile]
        if size and state.pile_backs[pile] != state.deck.faces[state.piles[pile, size - 1]].back:
            return 3
    _count(tally.cards, state.discards)
    if state.top != NO_CARD:
        tally.cards[state.top] += 1
    for card in range(KINDS):
        if tally.cards[card] + tally.held[card] != count_of(state.deck.cards, card):
            return 1
    return 4 if believed_held else _knowledge_fault(state, tally)


def _first_fault(records):
    for index in range(len(records)):
        fault = _fault(records[index])
        if fault:
            return fault
    return 0


first_fault = entry(_first_fault)


def check_invariants(game, records):
    readable = records.view()
    readable.flags.writeable = False  # one array type, so one compiled version
    fault = first_fault(readable)
    assert not fault, FAULTS[fault]
    managers = records["managers"][:, : game.seats]
    live = records["status"] == 0
    assert managers["held"][live].all()
    assert (managers["wins"][live] < game.config.rounds_to_win).all()
