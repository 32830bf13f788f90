"""Attacking: when the hand should beat the likely defence, and with no more than that takes."""

from touchline.agents.games.card_battler.heuristic.batches import (
    HELP,
    NO_CAPS,
    NO_MOVE,
    Signal,
    best_formation,
    build_up,
    fitting_kinds,
    is_legal,
    less_midfield,
    line_value,
    next_card,
    partner_says,
    reach,
    room_in,
)
from touchline.agents.games.card_battler.heuristic.defence import LAID, dearest_card
from touchline.envs.card_battler.actions import ACTIONS
from touchline.envs.card_battler.cards import VALUE, Bench, Card, Line
from touchline.envs.card_battler.rules.exchange import defence_holds
from touchline.envs.card_battler.rules.legal import playable_alone
from touchline.envs.card_battler.rules.piles import hand_limit
from touchline.envs.card_battler.rules.seating import own_team
from touchline.envs.card_battler.rules.setup import is_first_half
from touchline.envs.card_battler.state import DEFENCE_GROUPS
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch

ALL_IN = 99
SMALL_ATTACK = 3
"""Worth trying when a pass would gain no card."""
BENCH_MARGIN = 3
"""How far to aim past all that the opponents' formation can lay, since they can change it."""
SWITCH_GAIN = 4


@inline_kernel
def is_final_turn(state: State) -> bool:
    return bool(state.last_turn and not is_first_half(state))


@inline_kernel
def has_won(state: State) -> bool:
    """Ahead in the match's last turn, so that an attack could only invite a counter."""
    return is_final_turn(state) and own_team(state).goals > state.teams[state.seat & 1 ^ 1].goals


@inline_kernel
def _pass_is_idle(state: State) -> bool:
    """Whether a pass would leave the seat with no more cards than it has."""
    return bool(state.drawable == 0 or state.hands[state.seat].held >= hand_limit(state))


@kernel
def _wanted(state: State) -> tuple[int, int]:
    """The least value worth attacking with, and the value past which cards are better kept."""
    if has_won(state):
        return ALL_IN, 0
    if is_final_turn(state):
        return 1, ALL_IN
    if playable_alone(state, Card.PENALTY, Line.ATTACK):
        return 1, 1  # if the attack is stopped, the Penalty! follows
    lines, held, seen = state.teams[state.seat & 1 ^ 1].lines, 0, 0
    for opponent in range(state.seat & 1 ^ 1, state.seats, 2):
        held += state.hands[opponent].held
        seen += line_value(
            state.known[state.seat, opponent], Card.SLIDE_TACKLE, lines[Line.DEFENSE]
        )
    wall = VALUE[Card.CATENACCIO] * lines[Line.DEFENSE] + VALUE[Card.MAESTRO] * lines[Line.MIDFIELD]
    enough = min(1 + 3 * held // 2 + seen // 2, wall + BENCH_MARGIN)  # a card defends about 1.5
    return (min(SMALL_ATTACK, enough) if _pass_is_idle(state) else enough), enough


@inline_kernel
def _kinds(state: State) -> int:
    """Defence cards join in only when nothing is left to keep them for."""
    may_convert = own_team(state).bench[Bench.OUT_OF_POSITION] > 0
    return fitting_kinds(state, may_convert and is_final_turn(state))


@kernel
def signal(state: State) -> int:
    """Says "leave it to me" only if it will attack, even alone."""
    room = room_in(state, own_team(state).lines)
    value = reach(state, state.hands[state.seat].cards, room, _kinds(state), 0)
    if value >= _wanted(state)[0]:
        return Signal.LEAVE_IT
    return Signal.CAN_HELP if value >= HELP else Signal.NOTHING


@kernel
def switch_to(state: State) -> int:
    return best_formation(state, _kinds(state))[0]


@inline_kernel
def _finish(state: State) -> int:
    for action in (ACTIONS.launch, ACTIONS.end_turn):
        if is_legal(state, action):
            return int(action)
    return int(ACTIONS.decline)


@kernel
def _should_switch(state: State, value: int, least: int) -> bool:
    """The Formation Switch is kept for defence until the second half, and then for a big gain."""
    if is_first_half(state) or partner_says(state, Signal.LEAVE_IT):
        return False
    worth_it = max(value + (1 if is_final_turn(state) else SWITCH_GAIN), least)
    uncapped = reach(state, state.hands[state.seat].cards, NO_CAPS, _kinds(state), 0)
    return uncapped >= worth_it and best_formation(state, _kinds(state))[1] >= worth_it


@kernel
def attack(state: State) -> int:
    least, enough = _wanted(state)
    batch, team, hand = state.batch, own_team(state), state.hands[state.seat].cards
    if state.duel.countered:
        overlap = ACTIONS.play + Card.OVERLAP
        return int(overlap) if batch.value < enough and is_legal(state, overlap) else _finish(state)
    room, kinds = room_in(state, team.lines), _kinds(state)
    promised = HELP * partner_says(state, Signal.CAN_HELP)
    promised += least * partner_says(state, Signal.LEAVE_IT)
    committed = batch.value > 0 or batch.cards[Card.OVERLAP] > 0 or team.signal[Signal.LEAVE_IT] > 0
    steal = build_up(state)
    if steal != NO_MOVE:  # it is worth playing only where the side would not pass anyway
        is_free = committed or state.played or _pass_is_idle(state)
        if is_free or reach(state, hand, less_midfield(room), kinds, promised) >= least:
            return steal
    value = reach(state, hand, room, kinds, promised)
    if value < enough and is_legal(state, ACTIONS.switch) and _should_switch(state, value, least):
        return int(ACTIONS.switch)
    short = batch.value + (promised << batch.cards[Card.OVERLAP]) < enough
    lays = short if committed else value >= least
    card = next_card(state, enough, kinds, promised) if lays else NO_MOVE
    return _finish(state) if card == NO_MOVE else card


@kernel
def answer_stop(state: State) -> int:
    """Penalty!, or a foul that makes the defence fall short."""
    if is_legal(state, ACTIONS.penalty):
        return int(ACTIONS.penalty)
    duel = state.duel
    if defence_holds(state) and not duel.defence[0, Card.SAVE]:
        cards = scratch(LAID).cards
        for group in range(DEFENCE_GROUPS):
            copy(cards, duel.defence[group])
            card, loss = dearest_card(cards, 0)
            breaks = duel.defence_value - loss < duel.attack_value
            if breaks and is_legal(state, ACTIONS.foul + card):
                return int(ACTIONS.foul + card)
    return int(ACTIONS.decline)
