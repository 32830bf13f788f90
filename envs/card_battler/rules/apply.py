"""From an action to the rule that plays it."""

from touchline.envs.card_battler.actions import ACTIONS, GROUP_START
from touchline.envs.card_battler.cards import Card
from touchline.envs.card_battler.rules import bench, exchange, interrupts, setup, shootout
from touchline.envs.card_battler.rules.seating import (
    has_partners,
    own_team,
    partner,
    partner_follows,
)
from touchline.envs.card_battler.state import Choice, News, Phase
from touchline.envs.core.compiled.jit import Record, kernel
from touchline.envs.core.compiled.record import announce


@kernel
def _decline(game: Record) -> None:
    """Hand over to the partner (C27), or close what was open. A pass in a window is no news."""
    if partner_follows(game):
        game.seat = partner(game, game.seat)
    elif game.phase == Phase.HELD:
        exchange.after_held(game)
    elif game.phase == Phase.COUNTER:
        setup.end_turn(game)
    elif game.phase == Phase.BUILD_UP:
        interrupts.resolve_build_up(game)
    elif game.phase == Phase.FOULED:
        interrupts.resume(game)
    elif has_partners(game) and not game.batch.laying:
        game.batch.laying, game.seat = True, own_team(game).lead
    else:
        setup.pass_turn(game)


@kernel
def apply(game: Record, action: int) -> None:
    group = GROUP_START[action]  # the ladder on it compiles to one jump
    index = action - group
    if group == ACTIONS.decline:
        _decline(game)
    elif group == ACTIONS.end_turn:
        announce(game, News.ENDS_TURN, game.active, 0, 0)
        setup.end_turn(game)
    elif group == ACTIONS.launch:
        exchange.launch(game)
    elif group == ACTIONS.defend:
        exchange.defend(game)
    elif group == ACTIONS.concede:
        setup.concede(game, game.seat & 1)
    elif group == ACTIONS.play:
        if game.phase == Phase.PENALTY:
            interrupts.save_penalty(game)
        else:
            exchange.lay(game, index, News.PLAYS)
    elif group == ACTIONS.convert:
        exchange.convert(game, index)
    elif group == ACTIONS.nutmeg:
        interrupts.build_up(game, Card.NUTMEG, index)
    elif group == ACTIONS.tiki_taka:
        interrupts.build_up(game, Card.TIKI_TAKA, index)
    elif group == ACTIONS.foul:
        interrupts.foul(game, index)
    elif group == ACTIONS.foul_build_up:
        interrupts.foul_build_up(game)
    elif group == ACTIONS.counter:
        exchange.counter(game)
    elif group == ACTIONS.penalty:
        interrupts.penalty(game)
    elif group == ACTIONS.substitute:
        bench.substitute(game, index)
    elif group == ACTIONS.switch:
        bench.start_switch(game)
    elif group == ACTIONS.var:
        bench.check_var(game)
    elif group == ACTIONS.keep:
        bench.keep(game, index)
    elif group == ACTIONS.signal:
        exchange.give_signal(game, index)
    elif group == ACTIONS.discard:
        setup.discard(game, index)
    elif group == ACTIONS.formation:
        if game.choice == Choice.SWITCH:
            bench.switch(game, index)
        else:
            setup.line_up(game, index)
    elif group == ACTIONS.place_save:
        shootout.place_save(game, index)
    else:
        shootout.kick(game, index)
