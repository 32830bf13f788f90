"""Whether a loaded position can arise. Each refusal names its cause."""

from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    LINE_NAMES,
    LINE_OF,
    SHOTS,
    TACKLES,
    TWO_WAY,
    VAR_CARDS,
    Bench,
    Card,
    Line,
)
from touchline.envs.card_battler.positions.schema import PAUSES, words
from touchline.envs.card_battler.rules import seating
from touchline.envs.card_battler.rules.exchange import defence_holds, role_now
from touchline.envs.card_battler.rules.piles import hand_limit
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.shootout import COUNTED_KICKS, chance_places_save, is_decided
from touchline.envs.card_battler.state import NOBODY, Choice, Period, Phase, Tiebreak
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.position import require


def side_to_act(state: State) -> int:
    """The side that the phase asks."""
    has_chosen = state.teams[state.active].lasting.any()
    sides = {
        Phase.ATTACK: seating.attacker(state),
        Phase.DEFEND: seating.defender(state),
        Phase.HELD: seating.attacker(state),
        Phase.COUNTER: seating.defender(state),
        Phase.BUILD_UP: state.pause.seat & 1 ^ 1,
        Phase.FOULED: state.pause.claimant,
        Phase.PENALTY: state.pause.claimant ^ 1,
        Phase.DISCARD: state.active,
        Phase.FORMATION: state.active ^ has_chosen,
        Phase.PLACE_SAVE: state.active ^ 1,
        Phase.KICK: state.active,
    }
    return int(sides[Phase(state.phase)])


def check(state: State) -> None:
    phase = Phase(state.phase)
    side = side_to_act(state)
    require(state.seat & 1 == side, f"the phase '{words(phase)}' asks side {side} here")
    if phase >= Phase.FORMATION:
        require(state.seat == seating.own_team(state).lead, "this choice is the lead's")
    _check_clock(state)
    _check_hands(state)
    _check_choice(state)
    if phase < Phase.DISCARD:
        _check_teams(state)
        _check_batch(state)
        _check_duel(state)
    else:
        _check_no_exchange(state)
    if phase in PAUSES:
        _check_pause(state)
    elif phase == Phase.FORMATION:
        _check_line_up(state)
    elif state.period == Period.SHOOTOUT:
        _check_shootout(state)


def _check_clock(state: State) -> None:
    if state.period == Period.SHOOTOUT:
        require(state.tiebreak != Tiebreak.DRAW, "the option tiebreak rules out a shoot-out")
    else:
        extra = state.period >= Period.EXTRA_FIRST_HALF
        allowed = not extra or state.tiebreak == Tiebreak.EXTRA_TIME
        require(allowed, "the option tiebreak rules out extra time")
        kicked = state.teams["kicks"].any() or state.teams["kicks_scored"].any()
        require(not kicked, "kicks are taken only in the shoot-out")
    in_play = state.phase < Phase.FORMATION
    stopped = in_play and state.drawable == 0
    require(stopped or not state.last_turn, "the last turn comes after drawing has stopped")
    require(
        state.conceded == NOBODY or state.phase == Phase.DISCARD,
        "conceded is kept only while the active side discards",
    )


def _check_hands(state: State) -> None:
    """A hand passes the limit only by VAR's card and by the draws of its own turn."""
    drawn = {Phase.DISCARD: 3, Phase.FORMATION: 0}.get(Phase(state.phase), 2)
    for seat in range(state.seats):
        most = hand_limit(state) + 1 - state.teams[seat & 1].bench[Bench.VAR]
        most += drawn if seat & 1 == state.active else 0
        most -= state.phase == Phase.BUILD_UP and seat == state.pause.seat
        most -= state.choice == Choice.VAR and seat == state.seat
        held = state.hands[seat].held
        require(held <= most, f"seat {seat} can hold at most {most} cards here, not {held}")
    if state.phase == Phase.DISCARD:
        over = state.hands[state.seat].held > hand_limit(state)
        require(over, f"seat {state.seat} is within the hand limit, and has nothing to discard")
    require(state.peeked <= state.drawable, "VAR does not see past the cards that can be drawn")


def _check_choice(state: State) -> None:
    team, phase, preparing = seating.own_team(state), state.phase, not state.batch.laying
    if state.choice == Choice.SIGNAL:
        second = seating.has_partners(state) and state.seat == seating.partner(state, team.lead)
        require(
            second and preparing and phase <= Phase.DEFEND and not team.signal.any(),
            "a signal is the second partner's, once, before an attack or a defence",
        )
    elif state.choice == Choice.SWITCH:
        timely = phase in (Phase.ATTACK, Phase.DEFEND, Phase.COUNTER, Phase.PENALTY)
        require(
            timely and preparing and not team.bench[Bench.SWITCH] and not team.switched,
            "a switch is chosen when Formation Switch has just been spent, before a batch",
        )
    elif state.choice == Choice.VAR:
        require(
            phase in (Phase.DEFEND, Phase.PENALTY) and preparing and not team.bench[Bench.VAR],
            "a card is kept when a defender has just spent VAR Goal Check",
        )
        require(
            state.peeker == state.seat and 1 < state.peeked == min(VAR_CARDS, state.drawable),
            "VAR needs a peek by the seat to act at the top three cards, or the last two",
        )
    if state.peeked:
        require(not state.teams[state.peeker & 1].bench[Bench.VAR], "a peek spends VAR")
        kept = state.peeked < VAR_CARDS or state.choice == Choice.VAR
        require(kept, "one of the three cards that VAR shows is kept")


def _check_teams(state: State) -> None:
    for team in state.teams:
        require(not (team.switched and team.bench[Bench.SWITCH]), "a switch spends its card")
        require(seating.has_partners(state) or not team.signal.any(), "only partners signal")


def _is_blank(part: Record) -> bool:
    return not any(part[name].any() for name in part.dtype.names)


def _check_no_exchange(state: State) -> None:
    bound = any(state.teams[name].any() for name in ("switched", "role", "signal"))
    require(
        _is_blank(state.batch) and _is_blank(state.duel) and not bound and not state.played,
        "outside an exchange there is no batch, duel, switch, role, signal or card played",
    )


def _check_batch(state: State) -> None:
    batch, team, attacking = state.batch, seating.own_team(state), state.phase == Phase.ATTACK
    phase = state.pause.phase if state.phase in PAUSES else state.phase
    require(phase <= Phase.DEFEND or _is_blank(batch), "no batch is being made up in this phase")
    kinds = sum(1 << card for card in range(BATCH_KINDS) if batch.cards[card])
    converted = kinds & (TACKLES if attacking else SHOTS)
    require(bool(converted) == batch.converting, "converting goes with a card out of position")
    if not batch.laying:
        return
    require(state.phase <= Phase.DEFEND, "nothing interrupts a batch that is being laid")
    require(
        seating.has_partners(state) or batch.used.any(), "a lone player lays when it lays a card"
    )
    require(not (converted and team.bench[Bench.OUT_OF_POSITION]), "converting spends its card")
    require(not (attacking and batch.cards[Card.SAVE]), "a Save cannot attack")
    require(
        batch.value or seating.has_partners(state) or not batch.cards[Card.OVERLAP],
        "an Overlap follows a card with a value",
    )
    require(
        not kinds & TWO_WAY or team.role[role_now(state)],
        "the side's midfield must be bound to the role in which its cards are laid",
    )
    countering = attacking and state.duel.countered
    for line in {*LINE_OF[:BATCH_KINDS][batch.cards > 0], *([Line.ATTACK] if countering else [])}:
        require(
            batch.used[line] <= team.lines[line], f"the batch is over its {LINE_NAMES[line]} cap"
        )


def _check_duel(state: State) -> None:
    duel, paused = state.duel, state.phase in PAUSES
    phase = state.pause.phase if paused else state.phase
    require(duel.countered or not duel.swapped, "the roles swap only by a counter")
    if phase == Phase.ATTACK:
        empty = not (duel.attack.any() or duel.defence.any() or duel.foul_run)
        require(empty and not (paused and duel.countered), "no attack has been launched yet")
        return
    require(not duel.attack[Card.SAVE], "a Save cannot attack")
    require(duel.no_counter or not duel.foul_run, "a foul on a card of the round sets no_counter")
    just_fouled = (
        duel.foul_run and state.phase != Phase.BUILD_UP and (paused or phase == Phase.HELD)
    )
    require(duel.attack_value or (just_fouled and phase == Phase.DEFEND), "no attack is open")
    if phase == Phase.DEFEND:
        short = not duel.defence[0, Card.SAVE] and duel.defence_value < duel.attack_value
        require(short or just_fouled, "the defence has already succeeded")
    else:
        require(defence_holds(state) or just_fouled, "the defence falls short of the attack")
    require(phase != Phase.COUNTER or not duel.no_counter, "this round allows no counter")


def _check_pause(state: State) -> None:
    pause = state.pause
    latest = Phase.DEFEND if state.phase == Phase.BUILD_UP else Phase.HELD
    require(
        pause.phase <= latest, f"the phase '{words(Phase(pause.phase))}' cannot be interrupted so"
    )
    side = seating.defender(state) if pause.phase == Phase.DEFEND else seating.attacker(state)
    require(pause.seat & 1 == side, f"play would go on with side {side}, not seat {pause.seat}")
    if state.phase == Phase.BUILD_UP:
        require(
            pause.victim & 1 != side and state.hands[pause.victim].held,
            "a build-up card needs an opponent who holds a card",
        )
        require(not state.duel.foul_run, "a build-up card ends a run of fouls")
    elif state.phase == Phase.FOULED or pause.phase != Phase.ATTACK:
        fouled = side ^ 1 if state.duel.foul_run else side
        require(pause.claimant == fouled, f"the side that was fouled is side {fouled}")


def _check_line_up(state: State) -> None:
    kicker, other = state.teams[state.active], state.teams[state.active ^ 1]
    first_half = is_first_half(state)
    require(state.active == state.starter ^ (not first_half), "the other side kicks off this half")
    require(not other.lasting.any(), "the side that kicks off chooses its formation first")
    if first_half:
        whole = half_size(state, state.period)
        require(state.drawable == whole, f"this half starts with {whole} cards to draw")
        filled = kicker.lasting.all() or not kicker.lasting.any()
        require(filled, "a starting formation has a player in every line")


def _check_shootout(state: State) -> None:
    first, second = state.teams[state.starter], state.teams[state.starter ^ 1]
    require(first.goals == second.goals, "a shoot-out follows a level match")
    require(
        first.kicks - second.kicks == (state.active != state.starter)
        and second.kicks < COUNTED_KICKS,
        "the sides kick in turn, the starter first",
    )
    require(
        (state.teams["kicks_scored"] <= state.teams["kicks"]).all(),
        "a side has scored more kicks than it has taken",
    )
    require(not is_decided(state), "the shoot-out is already decided")
    require(
        state.phase == Phase.KICK or not chance_places_save(state),
        "from the eleventh pair chance places the Save, so the phase is 'kick'",
    )
