"""Booked!'s observation for a network that shares its weights across cards and seats.

It knows no rule, not even what a seven is. A player is told by its own columns of the observation,
and by their sums over its nation and over its position there. The other seats are summed too.
"""

import numpy as np

from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MAX_NATIONS, MAX_PLAYERS, ROLES, SPECIAL_KINDS, Move
from touchline.envs.booked.observation import VIEW
from touchline.envs.booked.state import Phase
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch

_SUMS = feature_record("pitch hand their_pitch their_hand")
_PLAYER = feature_record("rating squad their_squad", role=ROLES, nation=_SUMS, position=_SUMS)
_SEAT = feature_record("progress behind held on_turn attacking attacked")
VIEW_FEATURES = feature_record(
    "may_start goes_through actions_left second_deck deck_size",
    phase=len(Phase),
    begun=len(Move),
    top_move=len(Move),
    top_special=SPECIAL_KINDS,
    hand_specials=SPECIAL_KINDS,
    me=_SEAT,
    others=_SEAT,
    top_discard=_PLAYER,
    at_stake=_PLAYER,
)
MOVE_FEATURES = feature_record(
    "their_pitch", group=len(ACTIONS.groups), special=SPECIAL_KINDS, use=len(Move), player=_PLAYER
)

_POOLS = np.dtype(
    [
        ("nations", _SUMS, (MAX_NATIONS,)),
        ("positions", _SUMS, (MAX_NATIONS * ROLES,)),
        ("their_squads", "f4", (MAX_NATIONS,)),
    ]
)
_GROUP_OF = np.repeat(np.arange(len(ACTIONS.groups)), [group.size for group in ACTIONS.groups])


@inline_kernel
def _add(sums: Record, place: int, pitch: int, hand: int) -> None:
    if place == 0:
        sums.pitch, sums.hand = sums.pitch + (pitch > 0), sums.hand + (hand > 0)
    else:
        sums.their_pitch, sums.their_hand = (
            sums.their_pitch + (pitch > 0),
            sums.their_hand + (hand > 0),
        )


@kernel
def _pool(blank: Record, seen: Record, pools: Record, view: Record) -> None:
    for place in range(blank.seats):
        block, out = seen.seats[place], view.others if place else view.me
        out.progress, out.behind = out.progress + block.progress, out.behind + block.behind
        out.held, out.on_turn = out.held + block.held, out.on_turn + block.on_turn
        out.attacking, out.attacked = out.attacking + block.attacking, out.attacked + block.attacked
        for nation in range(MAX_NATIONS * (place > 0)):
            pools.their_squads[nation] += block.squads[nation]
        for card in range(blank.box.players):
            if block.pitch[card] or block.hand[card]:
                face, pitch, hand = blank.box.faces[card], block.pitch[card], block.hand[card]
                _add(pools.nations[face.nation], place, pitch, hand)
                _add(pools.positions[face.nation * ROLES + face.role], place, pitch, hand)


@kernel
def _write_player(
    seen: Record, pools: Record, nation: int, role: int, rating: int, out: Record
) -> None:
    if nation >= 0 and role >= 0:
        out.rating, out.role[role] = rating, 1
        out.squad, out.their_squad = seen.seats[0].squads[nation], pools.their_squads[nation]
        copy(out.nation, pools.nations[nation])
        copy(out.position, pools.positions[nation * ROLES + role])


@kernel
def _write_traits(seen: Record, pools: Record, traits: Array, rating: int, out: Record) -> None:
    nation, role = traits[:MAX_NATIONS], traits[MAX_NATIONS : MAX_NATIONS + ROLES]
    _write_player(seen, pools, first_set(nation), first_set(role), rating, out)


@kernel
def _write_move(blank: Record, seen: Record, pools: Record, action: int, move: Record) -> None:
    move.group[_GROUP_OF[action]] = 1
    if ACTIONS.use <= action < ACTIONS.target:
        move.use[action - ACTIONS.use] = 1
    elif ACTIONS.discard + MAX_PLAYERS <= action < ACTIONS.use:
        move.special[action - ACTIONS.discard - MAX_PLAYERS] = 1
    elif ACTIONS.play <= action < ACTIONS.call:
        first = ACTIONS.discard if action >= ACTIONS.discard else ACTIONS.play
        card = action - (ACTIONS.target if action >= ACTIONS.target else first)
        face = blank.box.faces[card]
        _write_player(seen, pools, face.nation, face.role, face.rating, move.player)
        for place in range(1, blank.seats):
            move.their_pitch += seen.seats[place].pitch[card]


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, pools, out = as_record(row, VIEW), scratch(_POOLS), as_record(view, VIEW_FEATURES)
    clear(pools)
    _pool(blank, seen, pools, out)
    out.may_start, out.goes_through = seen.may_start, seen.goes_through
    out.actions_left, out.second_deck = seen.actions_left, seen.second_deck
    out.deck_size = seen.deck_size
    copy_values(out.phase, seen.phase)
    copy_values(out.begun, seen.begun)
    copy_values(out.top_move, seen.top_move)
    copy_values(out.top_special, seen.top_discard[MAX_NATIONS + ROLES :])
    copy_values(out.hand_specials, seen.hand_specials)
    _write_traits(seen, pools, seen.top_discard, seen.top_discard_rating, out.top_discard)
    _write_traits(seen, pools, seen.at_stake, seen.at_stake_rating, out.at_stake)
    for index in range(len(legal)):
        _write_move(blank, seen, pools, legal[index], as_record(moves[index], MOVE_FEATURES))
