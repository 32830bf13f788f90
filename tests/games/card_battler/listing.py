"""Card Battler's entry in the contract suite."""

from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    COPIES,
    FULL_BENCH,
    KINDS,
    PLAYERS,
)
from touchline.envs.card_battler.state import HAND, Phase
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import kernel
from touchline.envs.core.compiled.memory import copy, scratch

TABLES = [
    {},
    {"players": 4},
    {"tiebreak": "draw", "first_player": "random"},
    {"players": 4, "tiebreak": "shootout", "first_player": "random"},
]


@kernel
def _cards_add_up(state):
    """Every card is in one place, and those on the table count as spent."""
    counted = scratch(HAND).cards
    copy(counted, state.spent)
    for place in range(state.pile_size):
        counted[state.pile[place]] += 1
    sound = state.peeked <= state.drawable <= state.pile_size
    for seat in range(state.seats):
        hand, held, kinds = state.hands[seat], 0, 0
        for card in range(KINDS):
            counted[card] += hand.cards[card]
            held += hand.cards[card]
            kinds |= (hand.cards[card] > 0) << card
            sound &= hand.cards[card] >= 0
        sound &= (held == hand.held) & (kinds == hand.kinds)
    for card in range(KINDS):
        sound &= counted[card] == COPIES[card]
    for card in range(BATCH_KINDS):
        on_table = state.batch.cards[card] + state.duel.attack[card]
        for group in range(len(state.duel.defence)):
            on_table += state.duel.defence[group, card]
        sound &= on_table <= state.spent[card]
    return sound


@kernel
def _knowledge_is_true(state):
    sound = True
    for viewer in range(state.seats):
        for holder in range(state.seats):
            for card in range(KINDS):
                known = state.known[viewer, holder, card]
                sound &= (known >= 0) & (known <= state.hands[holder].cards[card])
    return sound


@kernel
def _is_whole(team, lined_up):
    sound, lines, lasting = True, 0, 0
    for line in range(len(team.lines)):
        sound &= min(team.lines[line], team.lasting[line]) >= 0
        lines, lasting = lines + team.lines[line], lasting + team.lasting[line]
    for card in range(len(FULL_BENCH)):
        sound &= 0 <= team.bench[card] <= FULL_BENCH[card]
    sound &= team.role[0] + team.role[1] <= 1
    return sound and (lines == lasting == PLAYERS or not lined_up)


@entry
def _first_unsound(records):
    for index in range(len(records)):
        state = records[index]
        lined_up = state.phase != Phase.FORMATION
        teams = _is_whole(state.teams[0], lined_up) and _is_whole(state.teams[1], lined_up)
        if not (teams and _cards_add_up(state) and _knowledge_is_true(state)):
            return index
    return -1


def check_invariants(game, records):
    readable = records.view()
    readable.flags.writeable = False  # one compiled version serves batches and envs
    index = _first_unsound(readable)
    assert index == -1, records[index]
