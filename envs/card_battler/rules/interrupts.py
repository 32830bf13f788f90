"""Cards that interrupt: the build-up cards, Tactical Foul and Penalty! (C13–C17)."""

from touchline.envs.card_battler.cards import Card, Line
from touchline.envs.card_battler.rules import exchange
from touchline.envs.card_battler.rules.piles import blind_pick, draw, spend, take_blind
from touchline.envs.card_battler.rules.seating import ask, attacker, defender, side_kinds
from touchline.envs.card_battler.rules.setup import clear_exchange
from touchline.envs.card_battler.rules.turn import end_turn
from touchline.envs.card_battler.state import DEFENCE_GROUPS, News, Phase
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce, seat_after


@inline_kernel
def opponent_at(state: State, target: int) -> int:
    """Target 0 is the opponent to the left of the seat to act, and 1 the one to its right."""
    return seat_after(state, state.seat, 1 + 2 * target)


@inline_kernel
def _pause(state: State) -> None:
    state.pause.phase, state.pause.seat = state.phase, state.seat


@inline_kernel
def _unpause(state: State) -> None:
    state.phase, state.seat = state.pause.phase, state.pause.seat
    clear(state.pause)


@kernel
def resolve_build_up(state: State) -> None:
    """Nutmeg takes a card; Tiki-Taka draws one, and the victim discards one (C13)."""
    card, victim = state.pause.card, state.pause.victim
    _unpause(state)
    if card == Card.NUTMEG:
        take_blind(state, state.seat, victim)
        announce(state, News.TAKES, state.seat, victim, 0)
    else:
        draw(state, state.seat, 1)
        lost = blind_pick(state, victim)
        spend(state, victim, lost)
        announce(state, News.LOSES, victim, lost, 0)


@kernel
def build_up(state: State, card: int, target: int) -> None:
    """Play Nutmeg or Tiki-Taka. It counts towards the batch (C6), and can be fouled first (C14)."""
    victim = opponent_at(state, target)
    spend(state, state.seat, card)
    announce(state, News.BUILDS_UP, state.seat, card, victim)
    state.batch.used[Line.MIDFIELD] += 1
    state.played, state.duel.foul_run = True, 0
    _pause(state)
    state.pause.card, state.pause.victim = card, victim
    if side_kinds(state, victim & 1) >> Card.FOUL & 1:
        ask(state, victim & 1, Phase.BUILD_UP)
    else:
        resolve_build_up(state)


@kernel
def resume(state: State) -> None:
    """Go on after a foul. An attack brought to 0 is stopped (C14)."""
    _unpause(state)
    if state.phase == Phase.HELD:
        ask(state, attacker(state), Phase.HELD)
    elif state.phase == Phase.DEFEND and state.duel.attack_value == 0:
        announce(state, News.STOPS, defender(state), 0, 0)
        end_turn(state)
    elif state.phase == Phase.DEFEND and exchange.defence_holds(state):
        exchange.hold(state)


@kernel
def _commit_foul(state: State, card: int) -> None:
    """The fouled side is offered Penalty! after each foul (C17)."""
    fouled = state.seat & 1 ^ 1
    spend(state, state.seat, Card.FOUL)
    announce(state, News.FOULS, state.seat, card, 0)
    state.pause.claimant = fouled
    if side_kinds(state, fouled) >> Card.PENALTY & 1:
        ask(state, fouled, Phase.FOULED)
    else:
        resume(state)


@kernel
def foul_build_up(state: State) -> None:
    """The build-up card does nothing (C14)."""
    card = state.pause.card
    state.pause.card = state.pause.victim = 0
    _commit_foul(state, card)


@kernel
def _dearest_group(duel: Record, card: int) -> int:
    """The group of the defence that loses most with a card of this kind (C14)."""
    dearest, most = 0, -1
    for group in range(DEFENCE_GROUPS):
        cards = duel.defence[group]
        if cards[card]:
            loss = exchange.worth(cards, 0)
            cards[card] -= 1
            loss -= exchange.worth(cards, 0)
            cards[card] += 1
            if loss > most:
                dearest, most = group, loss
    return dearest


@kernel
def _negate_defence(duel: Record, card: int) -> None:
    group = _dearest_group(duel, card)
    duel.defence[group, card] -= 1
    if card == Card.OVERLAP and duel.defence[group, card] == 0:
        exchange.move_cards(duel.defence[group], duel.defence[0])
        if group == 1:
            exchange.move_cards(duel.defence[2], duel.defence[1])
    duel.defence_value = exchange.defence_worth(duel)


@kernel
def foul(state: State, card: int) -> None:
    """Work out the attack or the defence again without a card (C14). No counter follows (C16)."""
    duel = state.duel
    if state.phase == Phase.DEFEND:
        duel.attack[card] -= 1
        duel.attack_value = exchange.worth(duel.attack, duel.countered)
    else:
        _negate_defence(duel, card)
    duel.foul_run += 1
    duel.no_counter = True
    _pause(state)
    _commit_foul(state, card)


@kernel
def penalty(state: State) -> None:
    """Play Penalty! (C17). With no attack open, there is nothing to come back to."""
    side = state.seat & 1
    spend(state, state.seat, Card.PENALTY)
    announce(state, News.PLAYS, state.seat, Card.PENALTY, 0)
    if state.phase == Phase.HELD or state.pause.phase == Phase.ATTACK:
        clear_exchange(state)
        state.pause.phase, state.pause.seat = Phase.ATTACK, state.teams[state.active].lead
    state.pause.claimant, state.duel.no_counter = side, True
    ask(state, side ^ 1, Phase.PENALTY)


@kernel
def save_penalty(state: State) -> None:
    """Play resumes where it was interrupted; with nothing open, the turn ends (C17)."""
    spend(state, state.seat, Card.SAVE)
    announce(state, News.PLAYS, state.seat, Card.SAVE, 0)
    if state.pause.phase == Phase.ATTACK:
        end_turn(state)
    else:
        resume(state)
