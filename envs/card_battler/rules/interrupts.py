"""Cards that interrupt: the build-up cards, Tactical Foul and Penalty! (C13–C17)."""

from touchline.envs.card_battler.cards import Card, Line
from touchline.envs.card_battler.rules.exchange import (
    defence_holds,
    defence_worth,
    hold,
    move_cards,
    worth,
)
from touchline.envs.card_battler.rules.hands import blind_pick, draw, spend, take_blind
from touchline.envs.card_battler.rules.seating import ask, attacker, defender, side_kinds
from touchline.envs.card_battler.rules.setup import clear_table, end_turn
from touchline.envs.card_battler.state import DEFENCE_GROUPS, News, Phase
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce, seat_after


@inline_kernel
def opponent_at(game: Record, target: int) -> int:
    """Target 0 is the opponent to the left of the seat to act, and 1 the one to its right."""
    return seat_after(game, game.seat, 1 + 2 * target)


@inline_kernel
def _pause(game: Record) -> None:
    game.pause.phase, game.pause.seat = game.phase, game.seat


@inline_kernel
def _unpause(game: Record) -> None:
    game.phase, game.seat = game.pause.phase, game.pause.seat
    clear(game.pause)


@kernel
def resolve_build_up(game: Record) -> None:
    """Nutmeg takes a card; Tiki-Taka draws one, and the victim discards one (C13)."""
    card, victim = game.pause.card, game.pause.victim
    _unpause(game)
    if card == Card.NUTMEG:
        take_blind(game, game.seat, victim)
        announce(game, News.TAKES, game.seat, victim, 0)
    else:
        draw(game, game.seat, 1)
        lost = blind_pick(game, victim)
        spend(game, victim, lost)
        announce(game, News.LOSES, victim, lost, 0)


@kernel
def build_up(game: Record, card: int, target: int) -> None:
    """Play Nutmeg or Tiki-Taka. It counts towards the batch (C6), and can be fouled first (C14)."""
    victim = opponent_at(game, target)
    spend(game, game.seat, card)
    announce(game, News.BUILDS_UP, game.seat, card, victim)
    game.batch.used[Line.MIDFIELD] += 1
    game.played, game.duel.foul_run = True, 0
    _pause(game)
    game.pause.card, game.pause.victim = card, victim
    if side_kinds(game, victim & 1) >> Card.FOUL & 1:
        ask(game, victim & 1, Phase.BUILD_UP)
    else:
        resolve_build_up(game)


@kernel
def resume(game: Record) -> None:
    """Go on after a foul. An attack brought to 0 is stopped (C14)."""
    _unpause(game)
    if game.phase == Phase.HELD:
        ask(game, attacker(game), Phase.HELD)
    elif game.phase == Phase.DEFEND and game.duel.attack_value == 0:
        announce(game, News.STOPS, defender(game), 0, 0)
        end_turn(game)
    elif game.phase == Phase.DEFEND and defence_holds(game):
        hold(game)


@kernel
def _commit_foul(game: Record, card: int) -> None:
    """The fouled side is offered Penalty! after each foul (C17)."""
    fouled = game.seat & 1 ^ 1
    spend(game, game.seat, Card.FOUL)
    announce(game, News.FOULS, game.seat, card, 0)
    game.pause.claimant = fouled
    if side_kinds(game, fouled) >> Card.PENALTY & 1:
        ask(game, fouled, Phase.FOULED)
    else:
        resume(game)


@kernel
def foul_build_up(game: Record) -> None:
    """The build-up card does nothing (C14)."""
    card = game.pause.card
    game.pause.card = game.pause.victim = 0
    _commit_foul(game, card)


@kernel
def _dearest_group(duel: Record, card: int) -> int:
    """The group of the defence that loses most with a card of this kind (C14)."""
    dearest, most = 0, -1
    for group in range(DEFENCE_GROUPS):
        cards = duel.defence[group]
        if cards[card]:
            loss = worth(cards, 0)
            cards[card] -= 1
            loss -= worth(cards, 0)
            cards[card] += 1
            if loss > most:
                dearest, most = group, loss
    return dearest


@kernel
def _negate_defence(duel: Record, card: int) -> None:
    group = _dearest_group(duel, card)
    duel.defence[group, card] -= 1
    if card == Card.OVERLAP and duel.defence[group, card] == 0:
        move_cards(duel.defence[group], duel.defence[0])
        if group == 1:
            move_cards(duel.defence[2], duel.defence[1])
    duel.defence_value = defence_worth(duel)


@kernel
def foul(game: Record, card: int) -> None:
    """Work out the attack or the defence again without a card (C14). No counter follows (C16)."""
    duel = game.duel
    if game.phase == Phase.DEFEND:
        duel.attack[card] -= 1
        duel.attack_value = worth(duel.attack, duel.countered)
    else:
        _negate_defence(duel, card)
    duel.foul_run += 1
    duel.no_counter = True
    _pause(game)
    _commit_foul(game, card)


@kernel
def penalty(game: Record) -> None:
    """Play Penalty! (C17). With no attack open, there is nothing to come back to."""
    side = game.seat & 1
    spend(game, game.seat, Card.PENALTY)
    announce(game, News.PLAYS, game.seat, Card.PENALTY, 0)
    if game.phase == Phase.HELD or game.pause.phase == Phase.ATTACK:
        clear_table(game)
        game.pause.phase, game.pause.seat = Phase.ATTACK, game.teams[game.active].lead
    game.pause.claimant, game.duel.no_counter = side, True
    ask(game, side ^ 1, Phase.PENALTY)


@kernel
def save_penalty(game: Record) -> None:
    """Play resumes where it was interrupted; with nothing open, the turn ends (C17)."""
    spend(game, game.seat, Card.SAVE)
    announce(game, News.PLAYS, game.seat, Card.SAVE, 0)
    if game.pause.phase == Phase.ATTACK:
        end_turn(game)
    else:
        resume(game)
