"""Defending: with plain cards if they suffice, then a foul, the Save, and last the bench."""

import numpy as np

from touchline.agents.games.card_battler.heuristic.batches import (
    HELP,
    NO_CAPS,
    NO_MOVE,
    Room,
    Signal,
    best_formation,
    build_up,
    fitting_kinds,
    is_legal,
    less_midfield,
    next_card,
    partner_says,
    reach,
    room_after,
    room_in,
)
from touchline.envs.card_battler.actions import ACTIONS
from touchline.envs.card_battler.cards import BATCH_KINDS, COPIES, SUBSTITUTIONS, Bench, Card, Line
from touchline.envs.card_battler.rules.exchange import defence_holds, worth
from touchline.envs.card_battler.rules.legal import only_if
from touchline.envs.card_battler.rules.seating import own_team, partner_follows
from touchline.envs.card_battler.state import Phase
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch

LAID = np.dtype([("cards", "i1", (BATCH_KINDS,))])


@inline_kernel
def _needed(state: State) -> int:
    return int(state.duel.attack_value - state.duel.defence_value)


@kernel
def dearest_card(cards: Array, countered: int) -> tuple[int, int]:
    """The card whose negation takes most from a batch, and how much. `cards` is a copy."""
    whole, dearest, most = worth(cards, countered), NO_MOVE, 0
    for card in range(Card.SAVE):
        if cards[card]:
            cards[card] -= 1
            loss = whole - worth(cards, countered)
            cards[card] += 1
            if loss > most:
                dearest, most = card, loss
    return dearest, most


@kernel
def _fouls(state: State, hand: Array) -> tuple[int, int]:
    """The first card to foul, and how much all the fouls that the seat can play now would take."""
    allowed = min(hand[Card.FOUL], own_team(state).lines[Line.DEFENSE] - state.duel.foul_run)
    attack, first, taken = scratch(LAID).cards, NO_MOVE, 0
    copy(attack, state.duel.attack)
    for _ in range(only_if(not state.batch.laying, allowed)):
        card, loss = dearest_card(attack, state.duel.countered)
        if card != NO_MOVE:
            attack[card] -= 1
            first, taken = card if first == NO_MOVE else first, taken + loss
    return first, taken


@inline_kernel
def _saves(hand: Array, room: Room) -> bool:
    defense, _, _ = room
    return bool((hand[Card.SAVE] > 0) & (defense > 0))


@kernel
def can_stop(state: State, hand: Array) -> bool:
    """Whether this hand stops the attack or the Penalty! alone, without the bench."""
    if state.phase == Phase.PENALTY:
        return bool(hand[Card.SAVE] > 0)
    room = room_in(state, own_team(state).lines)
    value = reach(state, hand, room, fitting_kinds(state, False), 0)
    return _saves(hand, room) or value + _fouls(state, hand)[1] >= _needed(state)


@kernel
def signal(state: State) -> int:
    """Says "leave it to me" only if it can stop the attack alone."""
    hand, room = state.hands[state.seat].cards, room_in(state, own_team(state).lines)
    if can_stop(state, hand):
        return Signal.LEAVE_IT
    helps = reach(state, hand, room, fitting_kinds(state, False), 0) >= HELP
    return Signal.CAN_HELP if helps else Signal.NOTHING


@inline_kernel
def _last_word(state: State) -> int:
    return int(ACTIONS.decline if is_legal(state, ACTIONS.decline) else ACTIONS.concede)


@kernel
def _lay(state: State, kinds: int, promised: int) -> int:
    """The next card; or, while partners still prepare, a pass."""
    card = next_card(state, _needed(state), kinds, promised)
    return _last_word(state) if card == NO_MOVE else card


@kernel
def _reshape(state: State, kinds: int) -> int:
    """A Substitution that leaves no line empty, or else the Switch, if it stops the attack."""
    team, hand, needed = own_team(state), state.hands[state.seat].cards, _needed(state)
    if hand[Card.SAVE] == 0 and reach(state, hand, NO_CAPS, kinds, 0) < needed:
        return NO_MOVE
    for move in range(only_if(not team.switched, len(SUBSTITUTIONS))):
        room = room_after(state, move)
        stops = _saves(hand, room) or reach(state, hand, room, kinds, 0) >= needed
        spare = team.lines[SUBSTITUTIONS[move, 0]] > 1
        if stops and spare and is_legal(state, ACTIONS.substitute + move):
            return int(ACTIONS.substitute + move)
    if is_legal(state, ACTIONS.switch) and best_formation(state, kinds)[1] >= needed:
        return int(ACTIONS.switch)
    return NO_MOVE


@kernel
def _in_trouble(state: State, value: int) -> int:
    """Plain cards come only to `value`, which is too little."""
    team, hand, needed = own_team(state), state.hands[state.seat].cards, _needed(state)
    room, kinds = room_in(state, team.lines), fitting_kinds(state, False)
    if hand[Card.FOUL]:
        target, taken = _fouls(state, hand)
        if value + taken >= needed:
            return int(ACTIONS.foul + target)
    steal = build_up(state)
    if steal != NO_MOVE:
        return steal
    if _saves(hand, room):
        save = ACTIONS.play + Card.SAVE
        return int(save if is_legal(state, save) else ACTIONS.decline)
    if team.bench[Bench.OUT_OF_POSITION]:
        converted = fitting_kinds(state, True)
        if reach(state, hand, room, converted, 0) >= needed:
            return _lay(state, converted, 0)
    change = NO_MOVE if state.batch.laying else _reshape(state, kinds)
    if change != NO_MOVE:
        return change
    if partner_says(state, Signal.CAN_HELP) and reach(state, hand, room, kinds, HELP) >= needed:
        short = state.batch.value + (HELP << state.batch.cards[Card.OVERLAP]) < needed
        return _lay(state, kinds, HELP) if short else _last_word(state)
    if is_legal(state, ACTIONS.var):
        return int(ACTIONS.var)
    return _last_word(state)


@kernel
def defend(state: State) -> int:
    if defence_holds(state):
        return int(ACTIONS.decline if partner_follows(state) else ACTIONS.defend)
    hand, room = state.hands[state.seat].cards, room_in(state, own_team(state).lines)
    kinds, needed = fitting_kinds(state, False), _needed(state)
    value = reach(state, hand, room, kinds, 0)
    if value >= needed:
        steal = build_up(state)
        if steal != NO_MOVE and reach(state, hand, less_midfield(room), kinds, 0) >= needed:
            return steal
        return _lay(state, kinds, 0)
    if partner_says(state, Signal.LEAVE_IT):
        return int(ACTIONS.decline)
    return _in_trouble(state, value)


@kernel
def face_penalty(state: State) -> int:
    """The Save, with a player moved back for it if need be; failing that, VAR may find one."""
    if is_legal(state, ACTIONS.play + Card.SAVE):
        return int(ACTIONS.play + Card.SAVE)
    if state.hands[state.seat].cards[Card.SAVE] and not own_team(state).switched:
        for move in range(len(SUBSTITUTIONS)):
            if SUBSTITUTIONS[move, 1] == Line.DEFENSE and is_legal(
                state, ACTIONS.substitute + move
            ):
                return int(ACTIONS.substitute + move)
    findable = state.spent[Card.SAVE] < COPIES[Card.SAVE] and not partner_follows(state)
    return int(ACTIONS.var) if findable and is_legal(state, ACTIONS.var) else _last_word(state)
