"""Booked!: every card is described by what its nation and position mean to each seven.

No feature tells one nation from another, so what is learnt of one holds for all.
"""

import numpy as np

from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_NATIONS,
    MAX_PLAYERS,
    NONE,
    ROLES,
    SPECIAL_KINDS,
    SQUAD,
    Move,
)
from touchline.envs.booked.observation import VIEW
from touchline.envs.booked.state import ACTIONS_A_TURN, Phase
from touchline.envs.core.compiled.jit import Array, Code, Record, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch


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

_COUNTS = ("i1", (MAX_NATIONS, ROLES))
_SUMMARY = np.dtype(
    [(name, *_COUNTS) for name in ("pitch", "hand", "rival_pitch", "rival_hand", "others", "pool")]
    + [("nations", NATION, (MAX_NATIONS,)), ("rival", "i8"), ("top_rating", "f4")]
    + [("owner", "i1", (MAX_PLAYERS,))],  # the place of the opposing pitch that has it, or 0
    align=True,
)


@kernel
def _count_players(blank: Record, seen: Record, summary: Record) -> None:
    """The rival is the other manager who is nearest to a seven; of equals, the best rated."""
    summary.rival, best = 1, -1000
    for place in range(1, blank.seats):
        standing = 256 * int(seen.seats[place].progress) - seen.seats[place].behind
        if standing > best:
            summary.rival, best = place, standing
    me, rival = seen.seats[0], seen.seats[summary.rival]
    for card in range(blank.box.players):
        face = blank.box.faces[card]
        summary.top_rating = max(summary.top_rating, face.rating)
        summary.pitch[face.nation, face.role] += me.pitch[card] > 0
        summary.hand[face.nation, face.role] += me.hand[card] > 0
        summary.rival_pitch[face.nation, face.role] += rival.pitch[card] > 0
        summary.rival_hand[face.nation, face.role] += rival.hand[card] > 0
        summary.pool[face.nation, face.role] += seen.pool[card] > 0
        summary.nations[face.nation].booked += me.pitch[card] > 1
        summary.nations[face.nation].rival_booked += rival.pitch[card] > 1
        for place in range(1, blank.seats):
            if seen.seats[place].pitch[card]:
                summary.others[face.nation, face.role] += 1
                summary.owner[card] = place


@kernel
def _weigh_nation(summary: Record, index: int) -> None:
    nation = summary.nations[index]
    for role in range(ROLES):
        places, hand = SQUAD[role], summary.hand[index, role]
        theirs, pool = summary.rival_pitch[index, role], summary.pool[index, role]
        filled = min(summary.pitch[index, role], places)
        reach = min(filled + hand, places)
        rival_reach = min(theirs + summary.rival_hand[index, role], places)
        nation.filled += filled
        nation.reach += reach
        nation.held += hand
        nation.spares += hand - (reach - filled)
        nation.buyable += min(places - reach, summary.others[index, role])
        nation.drawable += pool * (reach < places)
        nation.rival_filled += min(theirs, places)
        nation.rival_reach += rival_reach
        nation.rival_fragile += theirs * (theirs <= places)
        nation.rival_drawable += pool * (rival_reach < places)


@kernel
def _best_nation(summary: Record, of_rival: bool, besides: int) -> int:
    best, highest = 0, -1.0
    for index in range(MAX_NATIONS):
        nation = summary.nations[index]
        own = 8 * nation.reach + nation.filled + nation.buyable
        standing = 8 * nation.rival_reach + nation.rival_filled if of_rival else own
        if standing > highest and index != besides:
            best, highest = index, standing
    return best


@kernel
def _write_face(summary: Record, nation: int, role: int, rating: int, player: Record) -> None:
    places, mine, theirs = (
        SQUAD[role],
        summary.pitch[nation, role],
        summary.rival_pitch[nation, role],
    )
    with_hand = mine + summary.hand[nation, role]
    copy(player.nation, summary.nations[nation])
    player.present, player.rating, player.keeper = 1, rating / summary.top_rating, role == 0
    player.wanted, player.missing = mine < places, with_hand < places
    player.surplus, player.rival_surplus = with_hand > places, theirs > places
    player.rival_wanted = theirs < places
    player.rival_missing = theirs + summary.rival_hand[nation, role] < places
    player.in_pool = summary.pool[nation, role]


@kernel
def _write_traits(summary: Record, traits: Array, rating: int, player: Record) -> None:
    nation, role = (
        first_set(traits[:MAX_NATIONS]),
        first_set(traits[MAX_NATIONS : MAX_NATIONS + ROLES]),
    )
    if nation >= 0 and role >= 0:
        _write_face(summary, nation, role, rating, player)


@kernel
def _write_player(blank: Record, seen: Record, summary: Record, card: int, player: Record) -> None:
    face, owner = blank.box.faces[card], summary.owner[card]
    _write_face(summary, face.nation, face.role, face.rating, player)
    player.booked, player.known = seen.seats[owner].pitch[card] > 1, seen.seats[0].hand[card] > 1
    player.on_rivals_pitch = owner == summary.rival


@kernel
def _likely_target(blank: Record, seen: Record, summary: Record, move: int) -> int:
    """The opposing player that matters most to either seven, among those that the move reaches."""
    target, highest = NONE, -1.0
    for card in range(blank.box.players):
        face, owner = blank.box.faces[card], summary.owner[card]
        nation, places = summary.nations[face.nation], SQUAD[face.role]
        if owner == 0 or (move == Move.TACKLE and nation.held == 0):
            continue
        fragile = owner == summary.rival and summary.rival_pitch[face.nation, face.role] <= places
        missing = (
            summary.pitch[face.nation, face.role] + summary.hand[face.nation, face.role] < places
        )
        weight = max(fragile * nation.rival_reach, missing * (nation.reach + 1.5))
        weight += 0.1 * face.rating / summary.top_rating
        weight += 2 * (move == Move.YELLOW and seen.seats[owner].pitch[card] > 1)
        if weight > highest:
            target, highest = card, weight
    return target


@kernel
def _write_manager(block: Record, manager: Record) -> None:
    manager.progress, manager.behind = block.progress, min(block.behind, 40)
    manager.held, manager.full = block.held, block.held >= HAND_LIMIT
    manager.on_turn, manager.attacking = block.on_turn, block.attacking
    manager.attacked = block.attacked
    copy_values(manager.known, block.known_specials)


@kernel
def _write_view(seen: Record, summary: Record, view: Record) -> None:
    best, rivals_best = _best_nation(summary, False, NONE), _best_nation(summary, True, NONE)
    summary.nations[best].is_best = summary.nations[rivals_best].is_rivals_best = 1
    copy(view.best, summary.nations[best])
    copy(view.second_best, summary.nations[_best_nation(summary, False, best)])
    copy(view.rivals_best, summary.nations[rivals_best])
    view.may_start, view.goes_through = seen.may_start, seen.goes_through
    view.second_deck, view.deck_size = seen.second_deck, seen.deck_size
    for draws in range(len(view.draws_to_penalties)):
        view.draws_to_penalties[draws] = seen.second_deck * (seen.deck_size <= draws + 1)
    view.actions_left[min(int(seen.actions_left), ACTIONS_A_TURN)] = 1
    copy_values(view.phase, seen.phase)
    copy_values(view.begun, seen.begun)
    copy_values(view.top_move, seen.top_move)
    copy_values(view.top_special, seen.top_discard[MAX_NATIONS + ROLES :])
    copy_values(view.hand_specials, seen.hand_specials)
    copy_values(view.pool_specials, seen.pool_specials)
    _write_manager(seen.seats[0], view.me)
    _write_manager(seen.seats[summary.rival], view.rival)
    _write_traits(summary, seen.top_discard, seen.top_discard_rating, view.top_discard)
    _write_traits(summary, seen.at_stake, seen.at_stake_rating, view.at_stake)


@kernel
def _write_move(blank: Record, seen: Record, summary: Record, action: int, move: Record) -> None:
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
        copy_values(move.special, seen.top_discard[MAX_NATIONS + ROLES :])
        _write_traits(summary, seen.top_discard, seen.top_discard_rating, move.player)
    elif kind != Kind.DRAW_DECK:
        _write_traits(summary, seen.at_stake, seen.at_stake_rating, move.player)


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, summary = as_record(row, VIEW), scratch(_SUMMARY)
    clear(summary)
    summary.top_rating = 1
    _count_players(blank, seen, summary)
    for nation in range(MAX_NATIONS):
        _weigh_nation(summary, nation)
        summary.nations[nation].on_discards = seen.top_discard[nation]
    _write_view(seen, summary, as_record(view, VIEW_FEATURES))
    for index in range(len(legal)):
        _write_move(blank, seen, summary, legal[index], as_record(moves[index], MOVE_FEATURES))
