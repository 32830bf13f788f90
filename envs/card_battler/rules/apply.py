"""From an action to the rule that plays it."""

from touchline.envs.card_battler.actions import ACTIONS, GROUP_START
from touchline.envs.card_battler.cards import Card
from touchline.envs.card_battler.rules import bench, exchange, interrupts, seating, shootout, turn
from touchline.envs.card_battler.state import Choice, News, Phase
from touchline.envs.core.compiled.jit import State, kernel
from touchline.envs.core.compiled.record import announce


@kernel
def _decline(state: State) -> None:
    """Hand over to the partner (C27), or close what was open. A pass in a window is no news."""
    if seating.partner_follows(state):
        state.seat = seating.partner(state, state.seat)
    elif state.phase == Phase.HELD:
        exchange.after_held(state)
    elif state.phase == Phase.COUNTER:
        turn.end_turn(state)
    elif state.phase == Phase.BUILD_UP:
        interrupts.resolve_build_up(state)
    elif state.phase == Phase.FOULED:
        interrupts.resume(state)
    elif seating.has_partners(state) and not state.batch.laying:
        state.batch.laying, state.seat = True, seating.own_team(state).lead
    else:
        turn.pass_turn(state)


@kernel
def apply(state: State, action: int) -> None:
    group = GROUP_START[action]  # the ladder on it compiles to one jump
    index = action - group
    if group == ACTIONS.decline:
        _decline(state)
    elif group == ACTIONS.end_turn:
        announce(state, News.ENDS_TURN, state.active, 0, 0)
        turn.end_turn(state)
    elif group == ACTIONS.launch:
        exchange.launch(state)
    elif group == ACTIONS.defend:
        exchange.defend(state)
    elif group == ACTIONS.concede:
        turn.concede(state, state.seat & 1)
    elif group == ACTIONS.play:
        if state.phase == Phase.PENALTY:
            interrupts.save_penalty(state)
        else:
            exchange.lay(state, index, News.PLAYS)
    elif group == ACTIONS.convert:
        exchange.convert(state, index)
    elif group == ACTIONS.nutmeg:
        interrupts.build_up(state, Card.NUTMEG, index)
    elif group == ACTIONS.tiki_taka:
        interrupts.build_up(state, Card.TIKI_TAKA, index)
    elif group == ACTIONS.foul:
        interrupts.foul(state, index)
    elif group == ACTIONS.foul_build_up:
        interrupts.foul_build_up(state)
    elif group == ACTIONS.counter:
        exchange.counter(state)
    elif group == ACTIONS.penalty:
        interrupts.penalty(state)
    elif group == ACTIONS.substitute:
        bench.substitute(state, index)
    elif group == ACTIONS.switch:
        bench.start_switch(state)
    elif group == ACTIONS.var:
        bench.check_var(state)
    elif group == ACTIONS.keep:
        bench.keep(state, index)
    elif group == ACTIONS.signal:
        exchange.give_signal(state, index)
    elif group == ACTIONS.discard:
        turn.discard(state, index)
    elif group == ACTIONS.formation:
        if state.choice == Choice.SWITCH:
            bench.switch(state, index)
        else:
            turn.line_up(state, index)
    elif group == ACTIONS.place_save:
        shootout.place_save(state, index)
    else:
        shootout.kick(state, index)
