"""What a hand can make of a batch, and which card or bench move gets it there."""

import numpy as np

from touchline.envs.card_battler.actions import ACTIONS
from touchline.envs.card_battler.cards import (
    FORMATIONS,
    LINE_KINDS,
    PLAYERS,
    SHOTS,
    SUBSTITUTIONS,
    TACKLES,
    TWO_WAY,
    VALUE,
    Card,
    Line,
)
from touchline.envs.card_battler.rules.exchange import role_now
from touchline.envs.card_battler.rules.interrupts import opponent_at
from touchline.envs.card_battler.rules.legal import only_if
from touchline.envs.card_battler.rules.seating import has_partners, own_team, partner_follows
from touchline.envs.card_battler.state import Phase
from touchline.envs.core.compiled.jit import Array, Code, State, inline_kernel, kernel

Room = tuple[int, int, int]
"""How many more cards each line can take."""

NO_MOVE = -1
NO_CAPS = (PLAYERS, PLAYERS, PLAYERS)
HELP = 2
"""The least value that "I can help" promises."""
_SMALL = (Card.GOAL_CHANCE, Card.SLIDE_TACKLE, Card.MAESTRO)  # Maestro is kept for its two uses
_CHEAPEST = np.array([Card.BOX_TO_BOX, *_SMALL, Card.SCREAMER, Card.CATENACCIO])
_LARGEST = np.array([Card.SCREAMER, Card.CATENACCIO, *_SMALL, Card.BOX_TO_BOX])


class Signal(Code):
    NOTHING = 0
    CAN_HELP = 1
    LEAVE_IT = 2


@inline_kernel
def is_legal(state: State, action: int) -> bool:
    """For the actions before `formation`, which lie in one word."""
    return bool(state.legal[0] >> action & 1)


@inline_kernel
def partner_says(state: State, signal: int) -> bool:
    return bool(partner_follows(state) and own_team(state).signal[signal])


@inline_kernel
def room_in(state: State, lines: Array) -> Room:
    used = state.batch.used
    return (
        lines[Line.DEFENSE] - used[Line.DEFENSE],
        lines[Line.MIDFIELD] - used[Line.MIDFIELD],
        lines[Line.ATTACK] - used[Line.ATTACK],
    )


@inline_kernel
def less_midfield(room: Room) -> Room:
    """The room that a build-up card would leave."""
    defense, midfield, attack = room
    return defense, midfield - 1, attack


@inline_kernel
def fitting_kinds(state: State, converting: bool) -> int:
    """The kinds with a value that can go in this batch (C7, C11)."""
    kinds = SHOTS if state.phase == Phase.ATTACK else TACKLES
    kinds |= only_if(not own_team(state).role[role_now(state) ^ 1], TWO_WAY)
    return kinds | only_if(converting | state.batch.converting, SHOTS | TACKLES)


@inline_kernel
def line_value(cards: Array, small: int, room: int) -> int:
    """The most that fits in a line. The kind after `small` is worth twice as much."""
    room = max(room, 0)
    large = min(cards[small + 1], room)
    return int((2 * large + min(cards[small], room - large)) * VALUE[small])


@inline_kernel
def _totals(state: State, cards: Array, room: Room, kinds: int, promised: int) -> tuple[int, int]:
    """The most that the batch can come to, without and with one more Overlap."""
    defense, midfield, attack = room
    doubles = state.batch.cards[Card.OVERLAP]
    rest = (state.batch.value >> doubles) + promised
    rest += only_if(kinds & TACKLES != 0, line_value(cards, Card.SLIDE_TACKLE, defense))
    rest += only_if(kinds & TWO_WAY != 0, line_value(cards, Card.BOX_TO_BOX, midfield))
    shoots = kinds & SHOTS != 0
    plain = rest + only_if(shoots, line_value(cards, Card.GOAL_CHANCE, attack))
    if cards[Card.OVERLAP] == 0 or attack <= 0:
        return plain << doubles, 0
    doubled = rest + only_if(shoots, line_value(cards, Card.GOAL_CHANCE, attack - 1))
    return plain << doubles, doubled << doubles + 1


@kernel
def reach(state: State, cards: Array, room: Room, kinds: int, promised: int) -> int:
    """The most that the batch can come to with `cards`, and a partner's `promised` value."""
    plain, doubled = _totals(state, cards, room, kinds, promised)
    return max(plain, doubled)


@kernel
def next_card(state: State, target: int, kinds: int, promised: int) -> int:
    """The next card of a cheap batch that comes to `target`, or as near as it can."""
    batch, room = state.batch, room_in(state, own_team(state).lines)
    plain, doubled = _totals(state, state.hands[state.seat].cards, room, kinds, promised)
    as_printed = state.legal[0] >> ACTIONS.play & kinds
    usable = as_printed | state.legal[0] >> ACTIONS.convert & kinds & (SHOTS | TACKLES)
    if plain < target and plain < doubled:
        if is_legal(state, ACTIONS.play + Card.OVERLAP):
            return int(ACTIONS.play + Card.OVERLAP)
        _, _, attack = room
        usable &= ~only_if(attack == 1, LINE_KINDS[Line.ATTACK])  # the Overlap needs that place
    doubles, chosen = batch.cards[Card.OVERLAP], NO_MOVE
    for card in _CHEAPEST:
        if usable >> card & 1 and batch.value + (VALUE[card] + promised << doubles) >= target:
            chosen = card
            break
    else:
        for card in _LARGEST:
            if usable >> card & 1:
                chosen = card
                break
    if chosen == NO_MOVE:
        return NO_MOVE
    return int((ACTIONS.play if as_printed >> chosen & 1 else ACTIONS.convert) + chosen)


@kernel
def build_up(state: State) -> int:
    """Tiki-Taka or else Nutmeg, on the opponent with more cards."""
    right = has_partners(state) and (
        state.hands[opponent_at(state, 1)].held > state.hands[opponent_at(state, 0)].held
    )
    for action in (ACTIONS.tiki_taka + right, ACTIONS.nutmeg + right):
        if is_legal(state, action):
            return int(action)
    return NO_MOVE


@inline_kernel
def room_after(state: State, substitution: int) -> Room:
    defense, midfield, attack = room_in(state, own_team(state).lines)
    leaves, joins = SUBSTITUTIONS[substitution, 0], SUBSTITUTIONS[substitution, 1]
    return (
        defense + (joins == Line.DEFENSE) - (leaves == Line.DEFENSE),
        midfield + (joins == Line.MIDFIELD) - (leaves == Line.MIDFIELD),
        attack + (joins == Line.ATTACK) - (leaves == Line.ATTACK),
    )


@kernel
def best_formation(state: State, kinds: int) -> tuple[int, int]:
    """The formation in which the hand reaches most, and how much; ties go to the safer one."""
    best, most = 0, -1
    for formation in range(len(FORMATIONS)):
        lines = FORMATIONS[formation]
        value = reach(state, state.hands[state.seat].cards, room_in(state, lines), kinds, 0)
        merit = 16 * value + 3 * min(lines[Line.DEFENSE], 2)
        merit += min(lines[Line.MIDFIELD], 1) + 2 * min(lines[Line.ATTACK], 1)
        if merit > most:
            best, most = formation, merit
    return best, most // 16
