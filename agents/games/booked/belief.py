"""Booked!: a hidden hand, by what its players would mean to their holder and to the others."""

from touchline.agents.policy.feature_sets import copy_values, feature_record
from touchline.agents.search.beliefs import count_events
from touchline.envs.booked.cards import MAX_RATING, ROLES, SEVEN, SPECIAL_KINDS, SQUAD, WORDS
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.state import News, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import as_record

FEATURES = feature_record(
    "held unknown seats progress behind second_deck deck_size on_turn ratings squares pairs",
    specials=SPECIAL_KINDS,
    holds=SPECIAL_KINDS,
    known_specials=SPECIAL_KINDS,
    spent=SPECIAL_KINDS,
    roles=ROLES,
    wanted=SEVEN + 1,
    surplus=SEVEN + 1,
    rival_wanted=SEVEN + 1,
    rival_surplus=SEVEN + 1,
    phase=len(Phase),
    own_events=len(News) + 1,
    other_events=len(News) + 1,
)
"""Players are `wanted` or `surplus` in a squad, and are counted by the size of that squad."""


@kernel
def _count_player(
    state: State, manager: Record, face: Record, wanted: Array, surplus: Array
) -> None:
    alike = 0
    for word in range(WORDS):
        kin = box_of(state).nations[face.nation, word] & box_of(state).roles[face.role, word]
        alike += bits.popcount(manager.pitch[word] & kin)
    counts = wanted if alike < SQUAD[face.role] else surplus
    counts[manager.squads[face.nation]] += 1


@kernel
def _write_player(state: State, holder: int, player: int, out: Record) -> None:
    """A player's rival is the other manager who has the largest squad of its nation."""
    face, manager = box_of(state).faces[player], state.managers[holder]
    rival = state.managers[state.seat]
    for seat in range(state.seats):
        if seat != holder and state.managers[seat].squads[face.nation] > rival.squads[face.nation]:
            rival = state.managers[seat]
    _count_player(state, manager, face, out.wanted, out.surplus)
    _count_player(state, rival, face, out.rival_wanted, out.rival_surplus)
    rating = face.rating / MAX_RATING
    out.ratings, out.squares = out.ratings + rating, out.squares + rating * rating
    out.roles[face.role] += 1
    for word in range(WORDS):
        out.pairs += bits.popcount(manager.hand[word] & box_of(state).nations[face.nation, word])


def write(state: State, holder: int, features: Array) -> None:
    out, manager = as_record(features, FEATURES), state.managers[holder]
    for word in range(WORDS):
        unseen = manager.hand[word] & ~manager.known[word]
        while unseen:
            _write_player(state, holder, 64 * word + bits.lowest(unseen), out)
            unseen = bits.without_lowest(unseen)
    for kind in range(SPECIAL_KINDS):
        out.specials[kind], out.holds[kind] = manager.specials[kind], manager.specials[kind] > 0
    copy_values(out.known_specials, manager.known_specials)
    copy_values(out.spent, state.spent)
    out.held, out.unknown, out.seats = manager.held, manager.unknown, state.seats
    out.progress, out.behind = manager.progress, state.managers[state.seat].rating > manager.rating
    out.second_deck, out.deck_size = state.second_deck, state.deck_size
    out.on_turn, out.phase[state.phase] = state.turn == holder, 1
    count_events(state, holder, out.own_events, out.other_events)
