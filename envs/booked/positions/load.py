"""Loading a position: the turn and the stack over the cards that `laying` puts out."""

import numpy as np

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MOVE_NAMES, Cards
from touchline.envs.booked.codes import (
    ACTIONS_A_TURN,
    HAND_LIMIT,
    MAX_PLAYERS,
    NONE,
    SEVEN,
    Move,
    Phase,
)
from touchline.envs.booked.positions.laying import CardReader, Deal
from touchline.envs.booked.positions.schema import BegunPosition, BookedPosition, PendingPosition
from touchline.envs.booked.rules import apply, stack
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import RANDOM_SEAT
from touchline.envs.core.config import seat_name
from touchline.envs.core.position import require

_CANCELS = {Move.PLAY_ON: stack.PLAY_ON_CANCELS, Move.OVERTURNED: stack.OVERTURNED_CANCELS}


@entry
def _is_legal(state: State, action: int) -> bool:
    clear(state.legal)
    apply.legal_actions(state)
    return bits.has(state.legal, action)


@entry
def _may_start(state: State, seat: int) -> bool:
    return stack.may_start(state, seat)


def _seated(record: Record, seat: int) -> int:
    require(seat < record.seats, f"{seat_name(seat)} has no seat among {record.seats}")
    return seat


def _check_hands(record: Record) -> None:
    for seat, held in enumerate(record.managers["held"][: record.seats]):
        if record.phase == Phase.HAND_LIMIT and seat == record.turn:
            require(held > HAND_LIMIT, f"phase hand_limit needs {HAND_LIMIT + 1} cards in hand")
        else:
            require(held <= HAND_LIMIT, f"{seat_name(seat)} is over the hand limit")


def _check_call(record: Record) -> None:
    """Only a Player Transfer can break a seven once it is called (B15)."""
    missing = SEVEN - record.managers["progress"][record.turn]
    require(
        missing <= record.spent[Move.PLAYER_TRANSFER],
        "phase call needs a legal seven, or a spent Player Transfer for each place that it lacks",
    )


def _aim(read: CardReader, record: Record, pending: PendingPosition) -> tuple[int, int]:
    require(pending.target is not None, f"the {pending.move} on the stack needs a target")
    [target] = read.players([pending.target or ""], "targets")
    pitches = record.managers["pitch"][: record.seats]
    owners = [seat for seat, pitch in enumerate(pitches) if target in bits.members(pitch)]
    require(owners, f"the target of the {pending.move} is on no pitch")
    victim = owners[0] if pending.victim is None else _seated(record, pending.victim)
    require(victim != pending.by, f"a {pending.move} aims at an opponent's pitch")
    return target, victim


def _check_action(cards: Cards, record: Record, move: Move, seat: int, target: int) -> None:
    """A Yellow, a Red or a Tackle."""
    require(
        record.depth == 0 and record.phase == Phase.TURN and seat == record.turn,
        f"a {MOVE_NAMES[move]} lies at the bottom of the stack, in its manager's own turn",
    )
    require(record.actions_left < ACTIONS_A_TURN, f"the {MOVE_NAMES[move]} has cost an action")
    if move == Move.TACKLE:
        top = record.discards[record.discards_size - 1] if record.discards_size else MAX_PLAYERS
        require(
            top < MAX_PLAYERS and cards.players[top].nation == cards.players[target].nation,
            "a Tackle's card is the top discard, and of its target's nation",
        )


def _check_transfer(record: Record, seat: int) -> None:
    if record.depth == 0 and record.phase == Phase.TURN:
        require(seat == record.turn, "outside a window, only the manager on turn starts an instant")
    if record.depth == 0 and record.phase == Phase.WINDOW:
        require(seat != record.turn, "a window goes round the other managers")
    require(_may_start(record, seat), f"the call has passed {seat_name(seat)}, who can only answer")


def _push(read: CardReader, record: Record, pending: PendingPosition) -> None:
    move, seat = Move(MOVE_NAMES.index(pending.move)), _seated(record, pending.by)
    beneath = record.stack[record.depth - 1] if record.depth else None
    require(record.phase != Phase.HAND_LIMIT, "the stack is empty in phase hand_limit")
    if move in _CANCELS:
        target = victim = NONE
        require(pending.target is None and pending.victim is None, f"{pending.move} has no target")
        require(
            beneath is not None and _CANCELS[move] >> int(beneath["move"]) & 1,
            f"{pending.move} has nothing beneath it that it can cancel",
        )
    else:
        target, victim = _aim(read, record, pending)
        if move == Move.PLAYER_TRANSFER:
            _check_transfer(record, seat)
        else:
            _check_action(read.cards, record, move, seat, target)
    require(beneath is None or beneath["seat"] != seat, "nobody answers a move of their own")
    record.stack[record.depth] = move, seat, target, victim
    record.depth += 1


def _seat_to_act(record: Record, given: int | None) -> int:
    if record.depth == 0 and record.phase in (Phase.TURN, Phase.HAND_LIMIT):
        require(given in (None, record.turn), "outside a window, to_act is the manager on turn")
        return int(record.turn)
    opener = int(record.stack[record.depth - 1]["seat"] if record.depth else record.turn)
    if given is None:
        return (opener + 1) % int(record.seats)
    broken = record.managers["progress"][record.turn] < SEVEN
    mending = record.phase == Phase.CALL and record.depth == 0 and broken
    require(given != opener or mending, f"{seat_name(opener)} is not asked in its own window")
    return _seated(record, given)


def _begin(read: CardReader, record: Record, begun: BegunPosition) -> None:
    move = Move(MOVE_NAMES.index(begun.move))
    require(
        move not in _CANCELS and _is_legal(record, ACTIONS.use + move),
        f"{seat_name(record.seat)} cannot have begun a {begun.move}",
    )
    record.begun = move
    if begun.target is not None:
        require(move == Move.TACKLE, "only a Tackle is still unfinished once it has a target")
        [target] = read.players([begun.target], "targets")
        require(_is_legal(record, ACTIONS.target + target), "that player cannot be tackled")
        record.begun_target = target


def load(cards: Cards, record: Record, position: BookedPosition, rng: np.random.Generator) -> None:
    read = CardReader(cards)
    Deal(read, int(record.seats), position, rng).write(record)
    first = (
        rng.integers(record.seats) if record.first_player == RANDOM_SEAT else record.first_player
    )
    record.turn = first if position.turn is None else _seated(record, position.turn)
    record.phase, record.actions_left = Phase[position.phase.upper()], position.actions_left
    record.begun = record.begun_target = NONE
    if record.phase in (Phase.HAND_LIMIT, Phase.WINDOW):
        require(
            record.actions_left < ACTIONS_A_TURN,
            f"phase {position.phase} follows an action, so actions_left is under {ACTIONS_A_TURN}",
        )
    if record.phase == Phase.CALL:
        _check_call(record)
    _check_hands(record)
    for pending in reversed(position.stack):
        _push(read, record, pending)
    record.seat = _seat_to_act(record, position.to_act)
    if position.begun is not None:
        _begin(read, record, position.begun)
