"""Champion's observation for a network that shares its weights across cards and seats.

It knows no rule and no chance. A card is told by its own columns of the observation, and by their
sums over the cards of the same family, number and colour. Seats but the next are summed too.
"""

import numpy as np

from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.champion.actions import ACTIONS, OFFERS, PILES
from touchline.envs.champion.cards import (
    KINDS,
    MAX_COLOURS,
    MAX_NUMBER,
    MAX_TEAMS,
    PLAIN_BACK,
    PLAYER_CARDS,
    TEAM_SIZE,
    Symbol,
    is_special,
    symbol_of,
)
from touchline.envs.champion.observation import VIEW
from touchline.envs.champion.state import Phase
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch

_SUMS = feature_record("hand discarded top")
_BACK = feature_record("plain mine next my_team next_team hand discarded top")
_SEAT = feature_record("cards plain placed wins dealer alike", team=_BACK)
"""`alike` is the sum of the squares of its cards by back."""
_LIKES = feature_record("", family=_SUMS, number=_SUMS, colour=_SUMS)
VIEW_FEATURES = feature_record(
    "debt skips gifts",
    phase=len(Phase),
    offer=OFFERS,
    symbols=(_SUMS, len(Symbol)),
    top=_LIKES,
    hand=_LIKES,
    me=_SEAT,
    next=_SEAT,
    rest=_SEAT,
    piles=(_BACK, PILES),
)
MOVE_FEATURES = feature_record(
    "",
    group=len(ACTIONS.groups),
    offer=OFFERS,
    symbol=len(Symbol),
    card=_LIKES,
    back=_BACK,
)

_POOLS = np.dtype(
    [
        ("families", _SUMS, (MAX_TEAMS + len(Symbol),)),
        ("numbers", _SUMS, (MAX_NUMBER + 2,)),
        ("colours", _SUMS, (MAX_COLOURS,)),
        ("next", "i8"),
    ]
)
_GROUP_OF = np.repeat(np.arange(len(ACTIONS.groups)), [group.size for group in ACTIONS.groups])
_FAMILY_OF = np.array(
    [card // TEAM_SIZE for card in range(PLAYER_CARDS)]
    + [MAX_TEAMS + symbol for symbol in range(len(Symbol)) for _ in range(MAX_COLOURS)]
)


@inline_kernel
def _add(sums: Record, hand: float, discarded: float, top: float) -> None:
    sums.hand, sums.discarded, sums.top = (
        sums.hand + hand,
        sums.discarded + discarded,
        sums.top + top,
    )


@kernel
def _pool(blank: Record, seen: Record, pools: Record) -> None:
    for card in range(KINDS):
        if is_special(card):
            kind = card - PLAYER_CARDS
            hand, gone = seen.hand_specials[kind], seen.discarded_specials[kind]
        else:
            hand, gone = seen.hand_players[card], seen.discarded_players[card]
        if hand or gone or seen.top[card]:
            face = blank.deck.faces[card]
            _add(pools.families[_FAMILY_OF[card]], hand, gone, seen.top[card])
            _add(pools.numbers[face.number + 1], hand, gone, seen.top[card])
            _add(pools.colours[face.colour], hand, gone, seen.top[card])


@kernel
def _add_seat(block: Record, out: Record) -> None:
    out.cards, out.plain = out.cards + block.cards, out.plain + block.backs[PLAIN_BACK]
    out.wins, out.dealer = out.wins + block.wins, out.dealer + block.dealer
    for player in range(TEAM_SIZE):
        out.placed += block.placed[player]
    for back in range(PLAIN_BACK):
        out.alike += block.backs[back] * block.backs[back]


@kernel
def _add_likes(blank: Record, pools: Record, card: int, out: Record) -> None:
    face, family = blank.deck.faces[card], pools.families[_FAMILY_OF[card]]
    number, colour = pools.numbers[face.number + 1], pools.colours[face.colour]
    _add(out.family, family.hand, family.discarded, family.top)
    _add(out.colour, colour.hand, colour.discarded, colour.top)
    if not is_special(card):
        _add(out.number, number.hand, number.discarded, number.top)


@kernel
def _write_hand(blank: Record, seen: Record, pools: Record, out: Record) -> None:
    """The mean over the player cards in the hand."""
    total, count = scratch(_LIKES), 0
    clear(total)
    for card in range(PLAYER_CARDS):
        if seen.hand_players[card]:
            _add_likes(blank, pools, card, total)
            count += 1
    each = 1 / max(count, 1)
    _add(out.family, total.family.hand * each, total.family.discarded * each, 0.0)
    _add(out.number, total.number.hand * each, total.number.discarded * each, 0.0)
    _add(out.colour, total.colour.hand * each, total.colour.discarded * each, 0.0)


@kernel
def _write_back(seen: Record, pools: Record, back: int, out: Record) -> None:
    if back < 0:
        return
    me, other = seen.seats[0], seen.seats[pools.next]
    out.plain, out.mine, out.next = back == PLAIN_BACK, me.backs[back], other.backs[back]
    if back != PLAIN_BACK:
        team = pools.families[back]
        out.my_team, out.next_team = me.team[back], other.team[back]
        out.hand, out.discarded, out.top = team.hand, team.discarded, team.top


@kernel
def _write_move(blank: Record, seen: Record, pools: Record, action: int, move: Record) -> None:
    move.group[_GROUP_OF[action]] = 1
    if action >= ACTIONS.give:
        card = action - (ACTIONS.play if action >= ACTIONS.play else ACTIONS.give)
        _add_likes(blank, pools, card, move.card)
        _write_back(seen, pools, blank.deck.faces[card].back, move.back)
        if is_special(card):
            move.symbol[symbol_of(card)] = 1
    elif action >= ACTIONS.offer:
        move.offer[action - ACTIONS.offer] = 1
    elif ACTIONS.turn_up <= action < ACTIONS.reshuffle:
        back = first_set(seen.pile_backs[(action - ACTIONS.turn_up) % PILES])
        _write_back(seen, pools, back, move.back)


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, pools, out = as_record(row, VIEW), scratch(_POOLS), as_record(view, VIEW_FEATURES)
    clear(pools)
    pools.next = blank.seats - 1 if seen.rightward else 1
    _pool(blank, seen, pools)
    out.debt, out.skips, out.gifts = seen.debt, seen.skips, seen.gifts
    copy_values(out.phase, seen.phase)
    copy_values(out.offer, seen.offer)
    for symbol in range(len(out.symbols)):
        copy(out.symbols[symbol], pools.families[MAX_TEAMS + symbol])
    _add_seat(seen.seats[0], out.me)
    for place in range(1, blank.seats):
        _add_seat(seen.seats[place], out.next if place == pools.next else out.rest)
    _write_back(seen, pools, first_set(seen.seats[0].team), out.me.team)
    _write_back(seen, pools, first_set(seen.seats[pools.next].team), out.next.team)
    _write_hand(blank, seen, pools, out.hand)
    if first_set(seen.top) >= 0:
        _add_likes(blank, pools, first_set(seen.top), out.top)
    for pile in range(PILES):
        _write_back(seen, pools, first_set(seen.pile_backs[pile]), out.piles[pile])
    for index in range(len(legal)):
        _write_move(blank, seen, pools, legal[index], as_record(moves[index], MOVE_FEATURES))
