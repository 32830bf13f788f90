"""Booked!: every card is described by what its nation and position mean to each seven.

No feature tells one nation from another, so what is learnt of one holds for all.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set, set_from
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_NATIONS,
    MAX_PLAYERS,
    NONE,
    ROLES,
    SPECIAL_KINDS,
    SQUAD,
    WORDS,
    Move,
)
from touchline.envs.booked.observation import VIEW
from touchline.envs.booked.state import ACTIONS_A_TURN, BOX, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.simd import Vector, largest, load_singles, store, where


class Kind(Code):
    """Of a move; the `use` of each `Move` follows."""

    DRAW_DECK = 0
    DRAW_DISCARD = 1
    PLAY = 2
    DISCARD = 3
    TARGET = 4
    CALL = 5
    DECLINE = 6
    END_TURN = 7
    USE = 8


NATION = feature_record(
    "filled reach held spares buyable booked drawable is_best on_discards "
    "rival_filled rival_reach rival_fragile rival_booked rival_drawable is_rivals_best"
)
"""`filled` places of a seven, their `reach` with the hand, and the like for the rival."""
PLAYER = feature_record(
    "present rating keeper booked known wanted missing surplus "
    "rival_wanted rival_missing rival_surplus in_pool on_rivals_pitch",
    nation=NATION,
)
MANAGER = feature_record(
    "progress behind held full on_turn attacking attacked", known=SPECIAL_KINDS
)
VIEW_FEATURES = feature_record(
    "may_start goes_through second_deck deck_size",
    draws_to_penalties=8,
    actions_left=ACTIONS_A_TURN + 1,
    phase=len(Phase),
    begun=len(Move),
    top_move=len(Move),
    top_special=SPECIAL_KINDS,
    hand_specials=SPECIAL_KINDS,
    pool_specials=SPECIAL_KINDS,
    me=MANAGER,
    rival=MANAGER,
    top_discard=PLAYER,
    at_stake=PLAYER,
    best=NATION,
    second_best=NATION,
    rivals_best=NATION,
)
MOVE_FEATURES = feature_record("", kind=Kind.USE + len(Move), special=SPECIAL_KINDS, player=PLAYER)

_PLAYERS = ("i8", (WORDS,))
_BLANK = np.dtype(
    [
        ("box", BOX),
        ("players", *_PLAYERS),
        ("alike", "i8", (ROLES, MAX_NATIONS, WORDS)),
        ("seats", "i8"),
        ("ratings", "f4", (256,)),  # as shares of the highest
    ],
    align=True,
)
_NATIONS = np.dtype([(name, "f4", (MAX_NATIONS,)) for name in NATION.names or ()])
_PLACES = "wanted missing surplus rival_wanted rival_missing rival_surplus in_pool"
_COUNTS = "pitch hand rival_pitch rival_hand others pool"
_COUNTED = np.dtype(
    [(name, "i1", (ROLES, MAX_NATIONS)) for name in _COUNTS.split()]
    + [(name, "i1", (MAX_NATIONS,)) for name in ("booked", "rival_booked")]
    + [("opposing", *_PLAYERS), ("rival", "i8")]
    + [("owner", "i1", (MAX_PLAYERS,))],  # the place of the opposing pitch that has it, or 0
    align=True,
)
_SUMMARY = np.dtype(
    [
        ("counted", _COUNTED),
        *((name, "f4", (ROLES, MAX_NATIONS)) for name in _PLACES.split()),
        ("nations", NATION, (MAX_NATIONS,)),
    ],
    align=True,
)
_BY_FEATURE = np.dtype([("numbers", "f4", (NATION.itemsize // 4, MAX_NATIONS))])
_BY_NATION = np.dtype([("numbers", "f4", (MAX_NATIONS, NATION.itemsize // 4))])
_DRAWS = np.arange(1, 9, dtype=np.float32)
_EARLIER = np.arange(MAX_NATIONS, dtype=np.float32)[::-1].copy()


def blank_from(records: NDArray[Any]) -> NDArray[Any]:
    blank, box = np.zeros(1, _BLANK), records[0]["box"]
    blank["box"], blank["seats"] = box, records["seats"]
    blank["players"] = bits.words_of(range(box["players"]), WORDS)
    blank["alike"] = box["roles"][:, None] & box["nations"]
    blank["ratings"] = np.arange(256) / box["faces"]["rating"].max(initial=1)
    return blank


@inline_kernel
def _players_in(blank: Record, flags: Array) -> tuple[int, int]:
    return set_from(flags, 0) & blank.players[0], set_from(flags, 64) & blank.players[1]


@inline_kernel
def _take_lowest(players: tuple[int, int]) -> tuple[int, tuple[int, int]]:
    """The first of some players, and the rest. One loop for both words ends less often."""
    low, high = players
    card = bits.lowest(low) + bits.lowest(high) * (low == 0)
    return card, (bits.without_lowest(low), high & high - (low == 0))


@kernel
def _count_side(blank: Record, block: Record, pitch: Array, hand: Array, booked: Array) -> None:
    fielded, held = _players_in(blank, block.pitch), _players_in(blank, block.hand)
    players = fielded[0] | held[0], fielded[1] | held[1]
    while players[0] | players[1]:
        card, players = _take_lowest(players)
        face = blank.box.faces[card]
        pitch[face.role, face.nation] += block.pitch[card] > 0
        hand[face.role, face.nation] += block.hand[card] > 0
        booked[face.nation] += block.pitch[card] > 1


@kernel
def _count_players(blank: Record, seen: Record, counted: Record) -> None:
    """The rival is the other manager who is nearest to a seven; of equals, the best rated."""
    counted.rival, best = 1, -1000
    for place in range(1, blank.seats):
        standing = 256 * int(seen.seats[place].progress) - seen.seats[place].behind
        if standing > best:
            counted.rival, best = place, standing
    me, rival, faces = seen.seats[0], seen.seats[counted.rival], blank.box.faces
    _count_side(blank, me, counted.pitch, counted.hand, counted.booked)
    _count_side(blank, rival, counted.rival_pitch, counted.rival_hand, counted.rival_booked)
    for place in range(1, blank.seats):
        players = _players_in(blank, seen.seats[place].pitch)
        counted.opposing[0] |= players[0]
        counted.opposing[1] |= players[1]
        while players[0] | players[1]:
            card, players = _take_lowest(players)
            counted.others[faces[card].role, faces[card].nation] += 1
            counted.owner[card] = place
    low, high = _players_in(blank, seen.pool)
    for role in range(ROLES):
        for nation in range(MAX_NATIONS):
            alike = blank.alike[role, nation]
            in_pool = bits.popcount(low & alike[0]) + bits.popcount(high & alike[1])
            counted.pool[role, nation] = in_pool


@inline_kernel
def _of_nations(counts: Array) -> Vector:
    return load_singles(counts, 0, MAX_NATIONS)


@inline_kernel
def _below(fewer: Vector, more: Vector) -> Vector:
    """1 or 0 in each lane, for whole numbers."""
    return min(max(more - fewer, 0.0), 1.0)


@inline_kernel
def _add(sums: Array, terms: Vector) -> None:
    store(sums, 0, _of_nations(sums) + terms)


@inline_kernel
def _weigh_role(summary: Record, role: int, nations: Record) -> None:
    """For all nations at once, a lane each."""
    counted, places = summary.counted, SQUAD[role]
    mine, hand = _of_nations(counted.pitch[role]), _of_nations(counted.hand[role])
    theirs, pool = _of_nations(counted.rival_pitch[role]), _of_nations(counted.pool[role])
    reach, filled = min(mine + hand, places), min(mine, places)
    rival_reach = min(theirs + _of_nations(counted.rival_hand[role]), places)
    missing, rival_missing = _below(reach, places), _below(rival_reach, places)
    store(summary.wanted[role], 0, _below(mine, places))
    store(summary.missing[role], 0, missing)
    store(summary.surplus[role], 0, _below(places, mine + hand))
    store(summary.rival_wanted[role], 0, _below(theirs, places))
    store(summary.rival_missing[role], 0, rival_missing)
    store(summary.rival_surplus[role], 0, _below(places, theirs))
    store(summary.in_pool[role], 0, pool)
    _add(nations.filled, filled)
    _add(nations.reach, reach)
    _add(nations.held, hand)
    _add(nations.spares, hand - (reach - filled))
    _add(nations.buyable, min(places - reach, _of_nations(counted.others[role])))
    _add(nations.drawable, pool * missing)
    _add(nations.rival_filled, min(theirs, places))
    _add(nations.rival_reach, rival_reach)
    _add(nations.rival_fragile, theirs * _below(theirs, places + 1))
    _add(nations.rival_drawable, pool * rival_missing)


@inline_kernel
def _best_nation(standings: Vector, besides: int) -> int:
    """The first of the highest."""
    keys = where(1 << besides, 0.0, MAX_NATIONS * standings + _of_nations(_EARLIER))
    return MAX_NATIONS - 1 - int(largest(keys)) % MAX_NATIONS


@kernel
def _weigh_nations(seen: Record, summary: Record, view: Record) -> None:
    nations = scratch(_NATIONS)
    clear(nations)
    for role in range(ROLES):
        _weigh_role(summary, role, nations)
    copy_values(nations.booked, summary.counted.booked)
    copy_values(nations.rival_booked, summary.counted.rival_booked)
    copy_values(nations.on_discards, seen.top_discard)
    own = (
        8 * _of_nations(nations.reach) + _of_nations(nations.filled) + _of_nations(nations.buyable)
    )
    rivals = 8 * _of_nations(nations.rival_reach) + _of_nations(nations.rival_filled)
    source, target = as_record(nations, _BY_FEATURE), as_record(summary.nations, _BY_NATION)
    for nation in range(MAX_NATIONS):
        for feature in range(len(source.numbers)):
            target.numbers[nation, feature] = source.numbers[feature, nation]
    best, rivals_best = _best_nation(own, MAX_NATIONS), _best_nation(rivals, MAX_NATIONS)
    summary.nations[best].is_best = summary.nations[rivals_best].is_rivals_best = 1
    copy(view.best, summary.nations[best])
    copy(view.second_best, summary.nations[_best_nation(own, best)])
    copy(view.rivals_best, summary.nations[rivals_best])


@inline_kernel
def _write_face(summary: Record, nation: int, role: int, rating: float, player: Record) -> None:
    copy(player.nation, summary.nations[nation])
    player.present, player.rating, player.keeper = 1, rating, role == 0
    player.wanted, player.missing = summary.wanted[role, nation], summary.missing[role, nation]
    player.surplus, player.in_pool = summary.surplus[role, nation], summary.in_pool[role, nation]
    player.rival_wanted = summary.rival_wanted[role, nation]
    player.rival_missing = summary.rival_missing[role, nation]
    player.rival_surplus = summary.rival_surplus[role, nation]


@kernel
def _write_traits(summary: Record, traits: Array, rating: float, player: Record) -> None:
    nation, role = first_set(traits[:MAX_NATIONS]), first_set(traits[MAX_NATIONS:][:ROLES])
    if nation >= 0 and role >= 0:
        _write_face(summary, nation, role, rating, player)


@inline_kernel
def _write_player(blank: Record, seen: Record, summary: Record, card: int, player: Record) -> None:
    face, owner = blank.box.faces[card], summary.counted.owner[card]
    _write_face(summary, face.nation, face.role, blank.ratings[face.rating], player)
    player.booked, player.known = seen.seats[owner].pitch[card] > 1, seen.seats[0].hand[card] > 1
    player.on_rivals_pitch = owner == summary.counted.rival


@kernel
def _likely_target(blank: Record, seen: Record, summary: Record, move: int) -> int:
    """The opposing player that matters most to either seven, among those that the move reaches.

    Of equals it is the best rated, and then the first.
    """
    counted, highest = summary.counted, 0
    players = counted.opposing[0], counted.opposing[1]
    while players[0] | players[1]:
        card, players = _take_lowest(players)
        face, owner = blank.box.faces[card], counted.owner[card]
        nation = summary.nations[face.nation]
        fragile = (owner == counted.rival) & (summary.rival_surplus[face.role, face.nation] == 0)
        missing = summary.missing[face.role, face.nation] != 0
        weight = max(fragile * 2 * int(nation.rival_reach), missing * (2 * int(nation.reach) + 3))
        weight += 4 * ((move == Move.YELLOW) & (seen.seats[owner].pitch[card] > 1))
        reached = (move != Move.TACKLE) | (nation.held > 0)
        highest = max(highest, reached * (weight << 16 | face.rating << 8 | 255 - card))
    return 255 - (highest & 255) if highest else NONE


@kernel
def _write_manager(block: Record, manager: Record) -> None:
    manager.progress, manager.behind = block.progress, min(block.behind, 40)
    manager.held, manager.full = block.held, block.held >= HAND_LIMIT
    manager.on_turn, manager.attacking = block.on_turn, block.attacking
    manager.attacked = block.attacked
    copy_values(manager.known, block.known_specials)


@kernel
def _write_view(blank: Record, seen: Record, summary: Record, view: Record) -> None:
    view.may_start, view.goes_through = seen.may_start, seen.goes_through
    view.second_deck, view.deck_size = seen.second_deck, seen.deck_size
    soon = _below(seen.deck_size, load_singles(_DRAWS, 0, 8) + 1)
    store(view.draws_to_penalties, 0, seen.second_deck * soon)
    view.actions_left[min(int(seen.actions_left), ACTIONS_A_TURN)] = 1
    copy_values(view.phase, seen.phase)
    copy_values(view.begun, seen.begun)
    copy_values(view.top_move, seen.top_move)
    copy_values(view.top_special, seen.top_discard[MAX_NATIONS + ROLES :])
    copy_values(view.hand_specials, seen.hand_specials)
    copy_values(view.pool_specials, seen.pool_specials)
    _write_manager(seen.seats[0], view.me)
    _write_manager(seen.seats[summary.counted.rival], view.rival)
    _write_traits(
        summary, seen.top_discard, blank.ratings[seen.top_discard_rating], view.top_discard
    )
    _write_traits(summary, seen.at_stake, blank.ratings[seen.at_stake_rating], view.at_stake)


@kernel
def _write_move(
    blank: Record, seen: Record, summary: Record, view: Record, action: int, move: Record
) -> None:
    card = NONE
    if action >= ACTIONS.call:
        kind = Kind.CALL + action - ACTIONS.call
    elif action >= ACTIONS.target:
        kind, card = Kind.TARGET, action - ACTIONS.target
    elif action >= ACTIONS.use:
        kind = Kind.USE + action - ACTIONS.use
        if action - ACTIONS.use not in (Move.PLAY_ON, Move.OVERTURNED):
            card = _likely_target(blank, seen, summary, action - ACTIONS.use)
    elif action >= ACTIONS.discard:
        kind, card = Kind.DISCARD, action - ACTIONS.discard
    elif action >= ACTIONS.play:
        kind, card = Kind.PLAY, action - ACTIONS.play
    else:
        kind = Kind.DRAW_DECK + action - ACTIONS.draw_deck
    move.kind[kind] = 1
    if card >= MAX_PLAYERS:
        move.special[card - MAX_PLAYERS] = 1
    elif card != NONE:
        _write_player(blank, seen, summary, card, move.player)
    elif kind == Kind.DRAW_DISCARD:
        copy(move.special, view.top_special)
        copy(move.player, view.top_discard)
    elif kind != Kind.DRAW_DECK:
        copy(move.player, view.at_stake)


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, summary, out = as_record(row, VIEW), scratch(_SUMMARY), as_record(view, VIEW_FEATURES)
    clear(summary.counted)
    _count_players(blank, seen, summary.counted)
    _weigh_nations(seen, summary, out)
    _write_view(blank, seen, summary, out)
    for index in range(len(legal)):
        _write_move(blank, seen, summary, out, legal[index], as_record(moves[index], MOVE_FEATURES))
