"""How the seat to act sizes up the position, from its own hand and the public pitches."""

from typing import NamedTuple

from touchline.agents.games.booked.heuristic.players import (
    Players,
    both,
    count,
    either,
    of_nation,
    only_if,
    players_in,
    short_of,
    without,
)
from touchline.envs.booked.cards import MAX_NATIONS, SEVEN
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.record import seat_after


class Outlook(NamedTuple):
    hand: Players
    wanted: Players  # would fill an open place in the nation that it collects
    spares: Players  # the rest of the hand
    missing: Players  # would fill a place that the hand cannot fill either
    filled: int  # places of that nation on its pitch
    opposing: Players
    threats: Players  # hold up the most complete rival squad, if that is a threat
    guarded: Players  # the whole nation of the most complete rival squad
    danger: int  # the places that it fills
    leaders: Players  # on the best-rated rival pitch
    lead: int  # its own total rating over that one


@inline_kernel
def _nation_to_collect(state: State, manager: Record) -> int:
    """A place on the pitch counts for more than a card in hand, and six places settle it."""
    chosen = highest = 0
    for nation in range(MAX_NATIONS):
        held = count(both(players_in(manager.hand), of_nation(state, nation)))
        filled = manager.squads[nation]
        promise = 3 * filled + 2 * min(held, SEVEN - filled) + 8 * (filled == SEVEN - 1)
        chosen, highest = nation if promise > highest else chosen, max(promise, highest)
    return chosen


@inline_kernel
def _fullest_nation(manager: Record) -> int:
    fullest = 0
    for nation in range(MAX_NATIONS):
        fullest = nation if manager.squads[nation] == manager.progress else fullest
    return fullest


@inline_kernel
def _is_threat(state: State, rival: Record) -> bool:
    """From four places in a duel; later where there are others to do the stopping."""
    return bool(rival.progress >= min(state.seats + 2, SEVEN - 1))


@kernel
def outlook_of(state: State) -> Outlook:
    me = state.managers[state.seat]
    closest = richest = seat_after(state, state.seat, 1)
    opposing = (0, 0)
    for place in range(1, state.seats):
        seat = seat_after(state, state.seat, place)
        rival = state.managers[seat]
        opposing = either(opposing, players_in(rival.pitch))
        closest = seat if rival.progress > state.managers[closest].progress else closest
        richest = seat if rival.rating > state.managers[richest].rating else richest
    rival, leader = state.managers[closest], state.managers[richest]
    mine, theirs = _nation_to_collect(state, me), _fullest_nation(rival)
    hand, fielded, squad = players_in(me.hand), players_in(me.pitch), players_in(rival.pitch)
    wanted = without(short_of(state, fielded, mine, 0), fielded)
    irreplaceable = both(squad, short_of(state, squad, theirs, 1))
    return Outlook(
        hand,
        wanted,
        without(hand, wanted),
        short_of(state, either(fielded, hand), mine, 0),
        int(me.squads[mine]),
        opposing,
        only_if(_is_threat(state, rival), irreplaceable),
        of_nation(state, theirs),
        int(rival.progress),
        players_in(leader.pitch),
        me.rating - leader.rating,
    )
