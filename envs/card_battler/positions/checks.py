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
from touchline.envs.card_battler.rules.exchange import defence_holds, role_now
from touchline.envs.card_battler.rules.piles import hand_limit
from touchline.envs.card_battler.rules.seating import (
    attacker,
    defender,
    has_partners,
    own_team,
    partner,
)
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.shootout import COUNTED_KICKS, chance_places_save, is_decided
from touchline.envs.card_battler.state import NOBODY, Choice, Period, Phase, Tiebreak
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.position import require


def side_to_act(record: Record) -> int:
    """The side that the phase asks."""
    has_chosen = record.teams[record.active].lasting.any()
    sides = {
        Phase.ATTACK: attacker(record),
        Phase.DEFEND: defender(record),
        Phase.HELD: attacker(record),
        Phase.COUNTER: defender(record),
        Phase.BUILD_UP: record.pause.seat & 1 ^ 1,
        Phase.FOULED: record.pause.claimant,
        Phase.PENALTY: record.pause.claimant ^ 1,
        Phase.DISCARD: record.active,
        Phase.FORMATION: record.active ^ has_chosen,
        Phase.PLACE_SAVE: record.active ^ 1,
        Phase.KICK: record.active,
    }
    return int(sides[Phase(record.phase)])


def check(record: Record) -> None:
    phase = Phase(record.phase)
    side = side_to_act(record)
    require(record.seat & 1 == side, f"the phase '{words(phase)}' asks side {side} here")
    if phase >= Phase.FORMATION:
        require(record.seat == own_team(record).lead, "this choice is the lead's")
    _check_clock(record)
    _check_hands(record)
    _check_choice(record)
    if phase < Phase.DISCARD:
        _check_teams(record)
        _check_batch(record)
        _check_duel(record)
    else:
        _check_empty_table(record)
    if phase in PAUSES:
        _check_pause(record)
    elif phase == Phase.FORMATION:
        _check_line_up(record)
    elif record.period == Period.SHOOTOUT:
        _check_shootout(record)


def _check_clock(record: Record) -> None:
    if record.period == Period.SHOOTOUT:
        require(record.tiebreak != Tiebreak.DRAW, "the option tiebreak rules out a shoot-out")
    else:
        extra = record.period >= Period.EXTRA_FIRST_HALF
        allowed = not extra or record.tiebreak == Tiebreak.EXTRA_TIME
        require(allowed, "the option tiebreak rules out extra time")
        kicked = record.teams["kicks"].any() or record.teams["kicks_scored"].any()
        require(not kicked, "kicks are taken only in the shoot-out")
    in_play = record.phase < Phase.FORMATION
    stopped = in_play and record.drawable == 0
    require(stopped or not record.last_turn, "the last turn comes after drawing has stopped")
    require(
        record.conceded == NOBODY or record.phase == Phase.DISCARD,
        "conceded is kept only while the active side discards",
    )


def _check_hands(record: Record) -> None:
    """A hand passes the limit only by VAR's card and by the draws of its own turn."""
    drawn = {Phase.DISCARD: 3, Phase.FORMATION: 0}.get(Phase(record.phase), 2)
    for seat in range(record.seats):
        most = hand_limit(record) + 1 - record.teams[seat & 1].bench[Bench.VAR]
        most += drawn if seat & 1 == record.active else 0
        most -= record.phase == Phase.BUILD_UP and seat == record.pause.seat
        most -= record.choice == Choice.VAR and seat == record.seat
        held = record.hands[seat].held
        require(held <= most, f"seat {seat} can hold at most {most} cards here, not {held}")
    if record.phase == Phase.DISCARD:
        over = record.hands[record.seat].held > hand_limit(record)
        require(over, f"seat {record.seat} is within the hand limit, and has nothing to discard")
    require(record.peeked <= record.drawable, "VAR does not see past the cards that can be drawn")


def _check_choice(record: Record) -> None:
    team, phase, preparing = own_team(record), record.phase, not record.batch.laying
    if record.choice == Choice.SIGNAL:
        second = has_partners(record) and record.seat == partner(record, team.lead)
        require(
            second and preparing and phase <= Phase.DEFEND and not team.signal.any(),
            "a signal is the second partner's, once, before an attack or a defence",
        )
    elif record.choice == Choice.SWITCH:
        timely = phase in (Phase.ATTACK, Phase.DEFEND, Phase.COUNTER, Phase.PENALTY)
        require(
            timely and preparing and not team.bench[Bench.SWITCH] and not team.switched,
            "a switch is chosen when Formation Switch has just been spent, before a batch",
        )
    elif record.choice == Choice.VAR:
        require(
            phase in (Phase.DEFEND, Phase.PENALTY) and preparing and not team.bench[Bench.VAR],
            "a card is kept when a defender has just spent VAR Goal Check",
        )
        require(
            record.peeker == record.seat and 1 < record.peeked == min(VAR_CARDS, record.drawable),
            "VAR needs a peek by the seat to act at the top three cards, or the last two",
        )
    if record.peeked:
        require(not record.teams[record.peeker & 1].bench[Bench.VAR], "a peek spends VAR")
        kept = record.peeked < VAR_CARDS or record.choice == Choice.VAR
        require(kept, "one of the three cards that VAR shows is kept")


def _check_teams(record: Record) -> None:
    for team in record.teams:
        require(not (team.switched and team.bench[Bench.SWITCH]), "a switch spends its card")
        require(has_partners(record) or not team.signal.any(), "only partners signal")


def _is_blank(part: Record) -> bool:
    return not any(part[name].any() for name in part.dtype.names)


def _check_empty_table(record: Record) -> None:
    bound = any(record.teams[name].any() for name in ("switched", "role", "signal"))
    require(
        _is_blank(record.batch) and _is_blank(record.duel) and not bound and not record.played,
        "outside an exchange there is no batch, duel, switch, role, signal or card played",
    )


def _check_batch(record: Record) -> None:
    batch, team, attacking = record.batch, own_team(record), record.phase == Phase.ATTACK
    phase = record.pause.phase if record.phase in PAUSES else record.phase
    require(phase <= Phase.DEFEND or _is_blank(batch), "no batch is being made up in this phase")
    kinds = sum(1 << card for card in range(BATCH_KINDS) if batch.cards[card])
    converted = kinds & (TACKLES if attacking else SHOTS)
    require(bool(converted) == batch.converting, "converting goes with a card out of position")
    if not batch.laying:
        return
    require(record.phase <= Phase.DEFEND, "nothing interrupts a batch that is being laid")
    require(has_partners(record) or batch.used.any(), "a lone player lays when it lays a card")
    require(not (converted and team.bench[Bench.OUT_OF_POSITION]), "converting spends its card")
    require(not (attacking and batch.cards[Card.SAVE]), "a Save cannot attack")
    require(
        batch.value or has_partners(record) or not batch.cards[Card.OVERLAP],
        "an Overlap follows a card with a value",
    )
    require(
        not kinds & TWO_WAY or team.role[role_now(record)],
        "the side's midfield must be bound to the role in which its cards are laid",
    )
    countering = attacking and record.duel.countered
    for line in {*LINE_OF[:BATCH_KINDS][batch.cards > 0], *([Line.ATTACK] if countering else [])}:
        require(
            batch.used[line] <= team.lines[line], f"the batch is over its {LINE_NAMES[line]} cap"
        )


def _check_duel(record: Record) -> None:
    duel, paused = record.duel, record.phase in PAUSES
    phase = record.pause.phase if paused else record.phase
    require(duel.countered or not duel.swapped, "the roles swap only by a counter")
    if phase == Phase.ATTACK:
        empty = not (duel.attack.any() or duel.defence.any() or duel.foul_run)
        require(empty and not (paused and duel.countered), "no attack has been launched yet")
        return
    require(not duel.attack[Card.SAVE], "a Save cannot attack")
    require(duel.no_counter or not duel.foul_run, "a foul on a card of the round sets no_counter")
    just_fouled = (
        duel.foul_run and record.phase != Phase.BUILD_UP and (paused or phase == Phase.HELD)
    )
    require(duel.attack_value or (just_fouled and phase == Phase.DEFEND), "no attack is open")
    if phase == Phase.DEFEND:
        short = not duel.defence[0, Card.SAVE] and duel.defence_value < duel.attack_value
        require(short or just_fouled, "the defence has already succeeded")
    else:
        require(defence_holds(record) or just_fouled, "the defence falls short of the attack")
    require(phase != Phase.COUNTER or not duel.no_counter, "this round allows no counter")


def _check_pause(record: Record) -> None:
    pause = record.pause
    latest = Phase.DEFEND if record.phase == Phase.BUILD_UP else Phase.HELD
    require(
        pause.phase <= latest, f"the phase '{words(Phase(pause.phase))}' cannot be interrupted so"
    )
    side = defender(record) if pause.phase == Phase.DEFEND else attacker(record)
    require(pause.seat & 1 == side, f"play would go on with side {side}, not seat {pause.seat}")
    if record.phase == Phase.BUILD_UP:
        require(
            pause.victim & 1 != side and record.hands[pause.victim].held,
            "a build-up card needs an opponent who holds a card",
        )
        require(not record.duel.foul_run, "a build-up card ends a run of fouls")
    elif record.phase == Phase.FOULED or pause.phase != Phase.ATTACK:
        fouled = side ^ 1 if record.duel.foul_run else side
        require(pause.claimant == fouled, f"the side that was fouled is side {fouled}")


def _check_line_up(record: Record) -> None:
    kicker, other = record.teams[record.active], record.teams[record.active ^ 1]
    first_half = is_first_half(record)
    require(
        record.active == record.starter ^ (not first_half), "the other side kicks off this half"
    )
    require(not other.lasting.any(), "the side that kicks off chooses its formation first")
    if first_half:
        whole = half_size(record, record.period)
        require(record.drawable == whole, f"this half starts with {whole} cards to draw")
        filled = kicker.lasting.all() or not kicker.lasting.any()
        require(filled, "a starting formation has a player in every line")


def _check_shootout(record: Record) -> None:
    first, second = record.teams[record.starter], record.teams[record.starter ^ 1]
    require(first.goals == second.goals, "a shoot-out follows a level match")
    require(
        first.kicks - second.kicks == (record.active != record.starter)
        and second.kicks < COUNTED_KICKS,
        "the sides kick in turn, the starter first",
    )
    require(
        (record.teams["kicks_scored"] <= record.teams["kicks"]).all(),
        "a side has scored more kicks than it has taken",
    )
    require(not is_decided(record), "the shoot-out is already decided")
    require(
        record.phase == Phase.KICK or not chance_places_save(record),
        "from the eleventh pair chance places the Save, so the phase is 'kick'",
    )
