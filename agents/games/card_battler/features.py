"""Card Battler: the view at either table size, and what the hand could lay after each move.

No feature tells one place of the shoot-out from another. They are alike in the rules, so a policy
draws each a third of the time, however sharp it is. Only at temperature 0 does it keep to one.
"""

import numpy as np

from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.card_battler.actions import ACTIONS, GROUP_START, SIGNAL_NAMES
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    COPIES,
    FORMATIONS,
    KINDS,
    LINES,
    SUBSTITUTIONS,
    VALUE,
    Bench,
    Card,
    Line,
)
from touchline.envs.card_battler.observation import MOST_MARGIN, VIEW
from touchline.envs.card_battler.state import Choice, Period, Phase
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, copy, scratch
from touchline.envs.core.compiled.simd import like, load_singles, store, where

POWER = feature_record("attack defence covers")
"""The most that one batch from the hand is worth, and whether that would stop the attack."""
SIDE = feature_record(
    "held kicks_behind switched",
    formation=LINES,
    bench=len(Bench),
    role=2,
    signal=len(SIGNAL_NAMES),
    known=KINDS,
)
VIEW_FEATURES = feature_record(
    "drawable last_turn played batch_value laying converting attack_value defence_value countered "
    "swapped foul_run no_counter active attacking started conceded leads exposed has_partner "
    "partner_held other_held",
    hand=KINDS,
    holds=KINDS,
    unseen=KINDS,
    top=KINDS,
    partner_known=KINDS,
    phase=len(Phase),
    choice=len(Choice) - 1,
    period=len(Period),
    margin=2 * MOST_MARGIN + 1,
    few_drawable=5,
    short_by=9,
    laid=9,
    batch=BATCH_KINDS,
    used=LINES,
    attack=BATCH_KINDS,
    defence=BATCH_KINDS,
    build_up=2,
    interrupted=3,
    lasting=LINES,
    power=POWER,
    us=SIDE,
    them=SIDE,
)
MOVE_FEATURES = feature_record(
    "copies spare attack_change defence_change",
    action=ACTIONS.total,
    kept=KINDS,
    formation=LINES,
    power=POWER,
)

_OUTLOOK = np.dtype([("hand", "i2", (KINDS,)), ("places", "i2", (LINES,))])
"""The cards in the hand, and the players that a line has left to lay them."""
_COPIES = np.array(COPIES, np.float32)


@inline_kernel
def _best(hand: Array, high: int, low: int, places: int) -> int:
    """The value of the best cards of two kinds that fit into `places`."""
    highs = max(min(hand[high], places), 0)
    return int(highs * VALUE[high] + max(min(hand[low], places - highs), 0) * VALUE[low])


@inline_kernel
def _write_power(seen: Record, outlook: Record, out: Record) -> None:
    hand, places, role = outlook.hand, outlook.places, seen.seats[0].role
    midfield = _best(hand, Card.MAESTRO, Card.BOX_TO_BOX, places[Line.MIDFIELD])
    tackles = _best(hand, Card.CATENACCIO, Card.SLIDE_TACKLE, places[Line.DEFENSE])
    most = max(min(hand[Card.OVERLAP], places[Line.ATTACK], 2), 0)
    attack, laid = 0, seen.batch_value + midfield * (role[1] == 0)
    for tried in range(3):
        overlaps = min(tried, most)
        shots = _best(hand, Card.SCREAMER, Card.GOAL_CHANCE, places[Line.ATTACK] - overlaps)
        attack = max(attack, min(laid + shots << overlaps, 16))
    defence = max(min(seen.batch_value + tackles + midfield * (role[0] == 0) << most, 16), 0)
    out.attack, out.defence = attack, defence
    out.covers = (seen.attack_value > 0) & (seen.attack_value <= seen.defence_value + defence)


@kernel
def _write_side(block: Record, other: Record, out: Record) -> None:
    out.held, out.switched = block.held, block.switched
    out.kicks_behind = min(max(other.kicks_scored - block.kicks_scored, 0), 3)
    copy_values(out.formation, block.formation)
    copy_values(out.bench, block.bench)
    copy_values(out.role, block.role)
    copy_values(out.signal, block.signal)
    copy_values(out.known, block.known)


@inline_kernel
def _mark(flags: Array, number: int) -> None:
    flags[min(max(number, 0), len(flags) - 1)] = 1


@kernel
def _write_cards(blank: Record, seen: Record, view: Record) -> None:
    for at in (0, KINDS - 8):  # two vectors that overlap
        hand, spent = load_singles(seen.hand, at, 8), load_singles(seen.spent, at, 8)
        store(view.hand, at, hand)
        store(view.holds, at, where(hand > 0.0, like(hand, 1.0), 0.0))
        store(view.unseen, at, load_singles(_COPIES, at, 8) - hand - spent)
        top, second = load_singles(seen.top[0], at, 8), load_singles(seen.top[1], at, 8)
        store(view.top, at, top + 0.5 * second)
    exposed, laid = 0, load_singles(seen.defence[0], 0, BATCH_KINDS)
    for kind in range(KINDS):
        exposed += seen.seats[1].exposed[kind]
    for group in range(1, len(seen.defence)):
        laid = laid + load_singles(seen.defence[group], 0, BATCH_KINDS)
    view.exposed = exposed
    store(view.defence, 0, laid)
    if blank.seats > 2:
        view.has_partner, view.partner_held = 1, seen.seats[2].held
        view.other_held = seen.seats[3].held
        view.them.held += seen.seats[3].held
        copy_values(view.partner_known, seen.seats[2].known)
        for kind in range(KINDS):
            view.them.known[kind] += seen.seats[3].known[kind]


@kernel
def _write_view(seen: Record, view: Record) -> None:
    me = seen.seats[0]
    view.drawable, view.last_turn, view.played = seen.drawable, seen.last_turn, seen.played
    view.batch_value, view.attack_value = min(seen.batch_value, 16), min(seen.attack_value, 16)
    view.defence_value, view.countered = min(seen.defence_value, 16), min(seen.countered, 16)
    view.laying, view.converting, view.swapped = seen.laying, seen.converting, seen.swapped
    view.foul_run, view.no_counter, view.leads = seen.foul_run, seen.no_counter, me.leads
    view.active, view.attacking = me.active, me.attacking
    view.started, view.conceded = me.started, me.conceded
    _mark(view.margin, seen.margin + MOST_MARGIN)
    _mark(view.few_drawable, seen.drawable)
    _mark(view.short_by, seen.attack_value - seen.defence_value - seen.batch_value)
    _mark(view.laid, seen.batch_value)
    copy_values(view.phase, seen.phase)
    copy_values(view.choice, seen.choice)
    copy_values(view.period, seen.period)
    copy_values(view.batch, seen.batch)
    copy_values(view.used, seen.used)
    copy_values(view.attack, seen.attack)
    copy_values(view.build_up, seen.build_up)
    copy_values(view.interrupted, seen.interrupted)
    copy_values(view.lasting, me.lasting)
    _write_side(me, seen.seats[1], view.us)
    _write_side(seen.seats[1], me, view.them)


@kernel
def _write_move(seen: Record, now: Record, view: Record, action: int, move: Record) -> None:
    group, after = GROUP_START[action], scratch(_OUTLOOK)
    index = action - group
    move.action[group if action >= ACTIONS.place_save else action] = 1
    copy(after, now)
    if group in (ACTIONS.play, ACTIONS.convert, ACTIONS.discard):
        move.copies = seen.hand[index]
        if group == ACTIONS.play and index < Card.OVERLAP:
            defence = seen.defence_value + seen.batch_value + VALUE[index]
            move.spare = min(max(defence + 1 - seen.attack_value, 0), 4) * (seen.attack_value > 0)
        after.hand[index] -= 1
    elif group == ACTIONS.keep:
        card = max(first_set(seen.top[index]), 0)
        move.kept[card], move.copies = 1, seen.hand[card]
        after.hand[card] += 1
    elif group == ACTIONS.substitute:
        after.places[SUBSTITUTIONS[index, 0]] -= 1
        after.places[SUBSTITUTIONS[index, 1]] += 1
        copy_values(move.formation, after.places)
    elif group == ACTIONS.formation:
        for line in range(LINES):
            after.places[line] = FORMATIONS[index, line] - seen.used[line]
        copy_values(move.formation, after.places)
    else:
        return
    _write_power(seen, after, move.power)
    move.attack_change = move.power.attack - view.power.attack
    move.defence_change = move.power.defence - view.power.defence


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, now, out = as_record(row, VIEW), scratch(_OUTLOOK), as_record(view, VIEW_FEATURES)
    for kind in range(KINDS):
        now.hand[kind] = seen.hand[kind]
    for line in range(LINES):
        now.places[line] = seen.seats[0].formation[line] - seen.used[line]
    _write_view(seen, out)
    _write_cards(blank, seen, out)
    _write_power(seen, now, out.power)
    for index in range(len(legal)):
        _write_move(seen, now, out, legal[index], as_record(moves[index], MOVE_FEATURES))
