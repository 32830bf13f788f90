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
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    COPIES,
    SUBSTITUTIONS,
    Bench,
    Card,
    Line,
)
from touchline.envs.card_battler.rules.exchange import defence_holds, worth
from touchline.envs.card_battler.rules.legal import only_if
from touchline.envs.card_battler.rules.seating import own_team, partner_follows
from touchline.envs.card_battler.state import Phase
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch

LAID = np.dtype([("cards", "i1", (BATCH_KINDS,))])


@inline_kernel
def _needed(game: Record) -> int:
    return int(game.duel.attack_value - game.duel.defence_value)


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
def _fouls(game: Record, hand: Array) -> tuple[int, int]:
    """The first card to foul, and how much all the fouls that the seat can play now would take."""
    allowed = min(hand[Card.FOUL], own_team(game).lines[Line.DEFENSE] - game.duel.foul_run)
    attack, first, taken = scratch(LAID).cards, NO_MOVE, 0
    copy(attack, game.duel.attack)
    for _ in range(only_if(not game.batch.laying, allowed)):
        card, loss = dearest_card(attack, game.duel.countered)
        if card != NO_MOVE:
            attack[card] -= 1
            first, taken = card if first == NO_MOVE else first, taken + loss
    return first, taken


@inline_kernel
def _saves(hand: Array, room: Room) -> bool:
    defense, _, _ = room
    return bool((hand[Card.SAVE] > 0) & (defense > 0))


@kernel
def can_stop(game: Record, hand: Array) -> bool:
    """Whether this hand stops the attack or the Penalty! alone, without the bench."""
    if game.phase == Phase.PENALTY:
        return bool(hand[Card.SAVE] > 0)
    room = room_in(game, own_team(game).lines)
    value = reach(game, hand, room, fitting_kinds(game, False), 0)
    return _saves(hand, room) or value + _fouls(game, hand)[1] >= _needed(game)


@kernel
def signal(game: Record) -> int:
    """Says "leave it to me" only if it can stop the attack alone."""
    hand, room = game.hands[game.seat].cards, room_in(game, own_team(game).lines)
    if can_stop(game, hand):
        return Signal.LEAVE_IT
    helps = reach(game, hand, room, fitting_kinds(game, False), 0) >= HELP
    return Signal.CAN_HELP if helps else Signal.NOTHING


@inline_kernel
def _last_word(game: Record) -> int:
    return int(ACTIONS.decline if is_legal(game, ACTIONS.decline) else ACTIONS.concede)


@kernel
def _lay(game: Record, kinds: int, promised: int) -> int:
    """The next card; or, while partners still prepare, a pass."""
    card = next_card(game, _needed(game), kinds, promised)
    return _last_word(game) if card == NO_MOVE else card


@kernel
def _reshape(game: Record, kinds: int) -> int:
    """A Substitution that leaves no line empty, or else the Switch, if it stops the attack."""
    team, hand, needed = own_team(game), game.hands[game.seat].cards, _needed(game)
    if hand[Card.SAVE] == 0 and reach(game, hand, NO_CAPS, kinds, 0) < needed:
        return NO_MOVE
    for move in range(only_if(not team.switched, len(SUBSTITUTIONS))):
        room = room_after(game, move)
        stops = _saves(hand, room) or reach(game, hand, room, kinds, 0) >= needed
        spare = team.lines[SUBSTITUTIONS[move, 0]] > 1
        if stops and spare and is_legal(game, ACTIONS.substitute + move):
            return int(ACTIONS.substitute + move)
    if is_legal(game, ACTIONS.switch) and best_formation(game, kinds)[1] >= needed:
        return int(ACTIONS.switch)
    return NO_MOVE


@kernel
def _in_trouble(game: Record, value: int) -> int:
    """Plain cards come only to `value`, which is too little."""
    team, hand, needed = own_team(game), game.hands[game.seat].cards, _needed(game)
    room, kinds = room_in(game, team.lines), fitting_kinds(game, False)
    if hand[Card.FOUL]:
        target, taken = _fouls(game, hand)
        if value + taken >= needed:
            return int(ACTIONS.foul + target)
    steal = build_up(game)
    if steal != NO_MOVE:
        return steal
    if _saves(hand, room):
        save = ACTIONS.play + Card.SAVE
        return int(save if is_legal(game, save) else ACTIONS.decline)
    if team.bench[Bench.OUT_OF_POSITION]:
        converted = fitting_kinds(game, True)
        if reach(game, hand, room, converted, 0) >= needed:
            return _lay(game, converted, 0)
    change = NO_MOVE if game.batch.laying else _reshape(game, kinds)
    if change != NO_MOVE:
        return change
    if partner_says(game, Signal.CAN_HELP) and reach(game, hand, room, kinds, HELP) >= needed:
        short = game.batch.value + (HELP << game.batch.cards[Card.OVERLAP]) < needed
        return _lay(game, kinds, HELP) if short else _last_word(game)
    if is_legal(game, ACTIONS.var):
        return int(ACTIONS.var)
    return _last_word(game)


@kernel
def defend(game: Record) -> int:
    if defence_holds(game):
        return int(ACTIONS.decline if partner_follows(game) else ACTIONS.defend)
    hand, room = game.hands[game.seat].cards, room_in(game, own_team(game).lines)
    kinds, needed = fitting_kinds(game, False), _needed(game)
    value = reach(game, hand, room, kinds, 0)
    if value >= needed:
        steal = build_up(game)
        if steal != NO_MOVE and reach(game, hand, less_midfield(room), kinds, 0) >= needed:
            return steal
        return _lay(game, kinds, 0)
    if partner_says(game, Signal.LEAVE_IT):
        return int(ACTIONS.decline)
    return _in_trouble(game, value)


@kernel
def face_penalty(game: Record) -> int:
    """The Save, with a player moved back for it if need be; failing that, VAR may find one."""
    if is_legal(game, ACTIONS.play + Card.SAVE):
        return int(ACTIONS.play + Card.SAVE)
    if game.hands[game.seat].cards[Card.SAVE] and not own_team(game).switched:
        for move in range(len(SUBSTITUTIONS)):
            if SUBSTITUTIONS[move, 1] == Line.DEFENSE and is_legal(game, ACTIONS.substitute + move):
                return int(ACTIONS.substitute + move)
    findable = game.spent[Card.SAVE] < COPIES[Card.SAVE] and not partner_follows(game)
    return int(ACTIONS.var) if findable and is_legal(game, ACTIONS.var) else _last_word(game)
