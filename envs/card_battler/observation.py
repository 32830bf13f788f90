"""What a seat knows, as numbers."""

import numpy as np

from touchline.envs.card_battler.actions import SIGNAL_NAMES, SPOTS
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    CARD_NAMES,
    KINDS,
    LINES,
    PLAYERS,
    VAR_CARDS,
    Bench,
    Card,
)
from touchline.envs.card_battler.rules.seating import attacker
from touchline.envs.card_battler.rules.shootout import COUNTED_KICKS, chance_places_save
from touchline.envs.card_battler.state import (
    BATCH,
    DEFENCE_GROUPS,
    DUEL,
    TEAM,
    Choice,
    Period,
    Phase,
)
from touchline.envs.core.compiled.bits import lowest
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import as_record, clear, copy
from touchline.envs.core.compiled.record import SPECTATOR, Status, places_between

MOST_HELD, MOST_ATTACK, MOST_DEFENCE, MOST_GOALS, MOST_MARGIN = 11, 80, 120, 120, 4
_PHASES = ", ".join(phase.name.lower() for phase in Phase)

LAYOUT = Layout(
    np.int8,
    [
        Section("hand", KINDS, f"Your cards, counted by kind: {', '.join(CARD_NAMES)}", 8),
        Section("spent", KINDS, "Face-up cards by kind, on the table or discarded.", 8),
        Section("top", (VAR_CARDS, KINDS), "The top cards that you saw through VAR, one-hot each."),
        Section("phase", len(Phase), f"One-hot: {_PHASES}. All 0 after the end."),
        Section("choice", len(Choice) - 1, "One-hot: a signal, a switch or VAR's card is due."),
        Section("period", len(Period), "One-hot: the two halves, those of extra time, shoot-out."),
        Section("drawable", (), "Cards left before drawing stops.", 25),
        Section("last_turn", (), "This is the last turn of the half."),
        Section("margin", (), "Your goals less theirs, up to 4.", MOST_MARGIN, -MOST_MARGIN),
        Section("played", (), "The active side has played a card in this turn."),
        Section("batch", BATCH_KINDS, "The batch being laid, by the first eight kinds.", PLAYERS),
        Section("used", LINES, "Its cards by line, with the build-up cards before it.", PLAYERS),
        Section("batch_value", (), "The batch's value.", MOST_ATTACK),
        Section("laying", (), "You are to act, and the time for bench and build-up cards is over."),
        Section("converting", (), "Out of Position covers it."),
        Section("attack", BATCH_KINDS, "The cards of the launched attack.", PLAYERS),
        Section(
            "defence",
            (DEFENCE_GROUPS, BATCH_KINDS),
            "The finished batches of the defence: all without an Overlap, then each with one.",
            8,
        ),
        Section("attack_value", (), "The attack's value.", MOST_ATTACK),
        Section("defence_value", (), "The defence's value.", MOST_DEFENCE),
        Section("countered", (), "The value that a Counter-Attack took over, or 0.", MOST_ATTACK),
        Section("swapped", (), "After a counter: the active side is the defender."),
        Section("foul_run", (), "Tactical Fouls in the present run.", PLAYERS),
        Section("no_counter", (), "A foul or a Penalty! has ruled out a counter in this round."),
        Section("build_up", 2, "One-hot: Nutmeg or Tiki-Taka is about to resolve."),
        Section("interrupted", 3, "One-hot: the phase interrupted, attack, defend or held."),
        Section("save_spot", SPOTS, "One-hot: where you placed the Save for this kick."),
    ],
    [
        Section("held", (), "The size of its hand.", MOST_HELD),
        Section("known", KINDS, "Cards that you know it to hold; 0 for yourself.", 8),
        Section("exposed", KINDS, "Cards that it knows you to hold; 0 for yourself.", 8),
        Section("peeked", (), "How many of the top cards it has seen through VAR.", VAR_CARDS),
        Section("taker", (), "It played the waiting build-up card, or its side the Penalty!"),
        Section("victim", (), "The waiting build-up card names it."),
        Section("active", (), "Its side has the turn, the kick-off or the kick."),
        Section("attacking", (), "Its side is the attacker of this round."),
        Section("started", (), "Its side started the match."),
        Section("conceded", (), "Its side let in a goal in this turn, and takes the next."),
        Section("formation", LINES, "Its side's Defense, Midfield and Attack.", PLAYERS),
        Section("lasting", LINES, "The same without a Formation Switch.", PLAYERS),
        Section("bench", len(Bench), "Substitution, Formation Switch, VAR, Out of Position.", 2),
        Section("switched", (), "Its side has played Formation Switch in this turn."),
        Section("role", 2, "One-hot: its side's midfield is bound to attack, or to defence."),
        Section("signal", len(SIGNAL_NAMES), f"One-hot: its side's {', '.join(SIGNAL_NAMES)}."),
        Section("goals", (), "Its side's goals.", MOST_GOALS),
        Section("kicks", (), "Its side's kicks in the shoot-out.", COUNTED_KICKS),
        Section("kicks_scored", (), "How many of them scored.", COUNTED_KICKS),
        Section("leads", (), "It is its side's lead."),
    ],
)
VIEW = LAYOUT.record


@inline_kernel
def shown_phase(state: State, seat: int) -> int:
    """Only the seat asked sees the window for Counter-Attack, or for Penalty! after a foul."""
    if seat != state.seat and state.phase == Phase.COUNTER:
        return Phase.HELD
    if seat != state.seat and state.phase == Phase.FOULED:
        return int(state.pause.phase)
    return int(state.phase)


@inline_kernel
def knows_save_spot(state: State, seat: int) -> bool:
    return bool(seat == state.teams[state.active ^ 1].lead and not chance_places_save(state))


@inline_kernel
def _one_hot(section: Array, index: int, shown: bool) -> None:
    clear(section)
    section[index] = shown


@inline_kernel
def _observe_exchange(state: State, seat: int, view: Record) -> None:
    phase = shown_phase(state, seat)
    _one_hot(view.phase, phase, state.status != Status.FINISHED)
    _one_hot(view.interrupted, state.pause.phase, Phase.BUILD_UP <= phase <= Phase.PENALTY)
    _one_hot(view.choice, max(state.choice - 1, 0), state.choice != Choice.NONE)
    _one_hot(view.period, state.period, True)
    view.drawable, view.last_turn, view.played = state.drawable, state.last_turn, state.played
    copy(view.spent, state.spent)
    copy(as_record(view.batch, BATCH), state.batch)
    view.laying = state.batch.laying & (seat == state.seat)
    copy(as_record(view.attack, DUEL), state.duel)
    view.build_up[0] = state.pause.card == Card.NUTMEG
    view.build_up[1] = state.pause.card == Card.TIKI_TAKA


@inline_kernel
def _observe_secrets(state: State, seat: int, view: Record) -> None:
    if seat == SPECTATOR:
        clear(view.hand)
    else:
        copy(view.hand, state.hands[seat].cards)
    clear(view.top)
    if state.peeked and seat == state.peeker:
        for depth in range(state.peeked):
            view.top[depth, state.pile[state.pile_size - 1 - depth]] = 1
    clear(view.save_spot)
    if state.save_spot and knows_save_spot(state, seat):
        view.save_spot[lowest(state.save_spot)] = 1


@inline_kernel
def _observe_seat(state: State, viewer: int, seat: int, view: Record) -> None:
    view.held = state.hands[seat].held
    if viewer == SPECTATOR:
        clear(view.known)
        clear(view.exposed)
    else:
        copy(view.known, state.known[viewer, seat])
        copy(view.exposed, state.known[seat, viewer])
    view.peeked = state.peeked * (seat == state.peeker)
    view.taker = view.victim = 0
    side, team = seat & 1, state.teams[seat & 1]
    view.active, view.attacking = side == state.active, side == attacker(state)
    view.started, view.conceded = side == state.starter, side == state.conceded
    copy(as_record(view.formation, TEAM), team)
    view.leads = seat == team.lead


@inline_kernel
def _observe_pause(state: State, chair: int, view: Record) -> None:
    if state.phase == Phase.BUILD_UP:
        view.seats[places_between(state, chair, state.pause.seat)].taker = 1
        view.seats[places_between(state, chair, state.pause.victim)].victim = 1
    elif state.phase == Phase.PENALTY:
        for place in range((chair ^ state.pause.claimant) & 1, state.seats, 2):
            view.seats[place].taker = 1


@kernel
def observe(state: State, seat: int, row: Array) -> None:
    view, chair = as_record(row, VIEW), max(seat, 0)
    _observe_exchange(state, seat, view)
    _observe_secrets(state, seat, view)
    margin = state.teams[chair & 1].goals - state.teams[chair & 1 ^ 1].goals
    view.margin = max(-MOST_MARGIN, min(margin, MOST_MARGIN))
    for place in range(state.seats):
        _observe_seat(state, seat, (chair + place) & (state.seats - 1), view.seats[place])
    _observe_pause(state, chair, view)


@kernel
def secrets(state: State, row: Array) -> None:
    """The Save's place as a bit, then the pile from the top with kinds counted from 1."""
    row[0] = state.save_spot
    for depth in range(state.pile_size):
        row[1 + depth] = state.pile[state.pile_size - 1 - depth] + 1
