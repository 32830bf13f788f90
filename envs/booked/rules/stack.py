"""The stack: who may play an instant, and what each move does when it resolves."""

from touchline.envs.booked.cards import MAX_PLAYERS, NONE, Move
from touchline.envs.booked.rules import pitch
from touchline.envs.booked.rules.piles import put_on_discards
from touchline.envs.booked.state import News, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, places_between, seat_after

# Sets of moves, a bit each.
INSTANTS = 1 << Move.PLAYER_TRANSFER | 1 << Move.PLAY_ON | 1 << Move.OVERTURNED
PLAY_ON_CANCELS = INSTANTS | 1 << Move.TACKLE
OVERTURNED_CANCELS = INSTANTS | 1 << Move.YELLOW | 1 << Move.RED


@inline_kernel
def top_of(state: State) -> Record:
    return state.stack[state.depth - 1]


@inline_kernel
def is_answer(move: int) -> bool:
    return move == Move.PLAY_ON or move == Move.OVERTURNED


@kernel
def push(state: State, move: int, target: int) -> None:
    """Put a move by the seat to act on the stack (B8)."""
    pending = state.stack[state.depth]
    pending.move, pending.seat, pending.target = move, state.seat, target
    pending.victim = NONE if target == NONE else pitch.owner_of(state, target)
    state.depth += 1


@inline_kernel
def may_start(state: State, seat: int) -> bool:
    """Whether an asked seat may do more than answer: not once a call has gone past it (B15).

    The move at the bottom of the stack shows how far round the call has come.
    """
    if state.phase != Phase.CALL or state.depth == 0 or seat == state.turn:
        return True
    reached = places_between(state, state.turn, state.stack[0].seat)
    return 0 < reached <= places_between(state, state.turn, seat)


@inline_kernel
def playable_instants(state: State, seat: int) -> int:
    """The instants that a seat could play if it were asked now, a bit a `Move` (B10, B11)."""
    specials = state.managers[seat].specials
    transfer = (specials[Move.PLAYER_TRANSFER] > 0) & pitch.rivals_have_players(state, seat)
    moves: int = (transfer & may_start(state, seat)) << Move.PLAYER_TRANSFER
    if state.depth > 0:
        top = top_of(state).move
        moves |= ((specials[Move.PLAY_ON] > 0) & PLAY_ON_CANCELS >> top) << Move.PLAY_ON
        moves |= ((specials[Move.OVERTURNED] > 0) & OVERTURNED_CANCELS >> top) << Move.OVERTURNED
    return moves


@kernel
def ask_next(state: State, last: int, opener: int) -> bool:
    """Ask the next seat after `last` that has a choice, unless the round reaches `opener` (B9)."""
    seat = seat_after(state, last, 1)
    while seat != opener:
        if playable_instants(state, seat):
            state.seat = seat
            return True
        seat = seat_after(state, seat, 1)
    return False


@kernel
def _spend(state: State, move: int) -> None:
    """A used card goes to the spent pile; a Tackle's is on the discards already (B12)."""
    if move != Move.TACKLE:
        state.spent[move] += 1


@kernel
def _cancel_top(state: State) -> None:
    """Play On and Overturned cancel the move beneath them (B11)."""
    cancelled = top_of(state)
    state.depth -= 1
    _spend(state, cancelled.move)
    announce(state, News.CANCELLED, cancelled.seat, cancelled.move, 0)


@kernel
def _book(state: State, victim: int, player: int) -> None:
    """A first Yellow stays with the player (B6)."""
    bits.add(state.booked, player)
    announce(state, News.BOOKED, victim, player, 0)


@kernel
def _transfer(state: State, pending: Record) -> None:
    """The player changes pitch, with any Yellow (B10)."""
    pitch.leave_pitch(state, pending.victim, pending.target)
    pitch.join_pitch(state, pending.seat, pending.target)
    announce(state, News.TRANSFERRED, pending.seat, pending.target, pending.victim)


@kernel
def _remove(state: State, pending: Record) -> None:
    """A Tackle (B5), a Red or a second Yellow (B6) takes the player off the pitch."""
    pitch.send_to_discards(state, pending.victim, pending.target)
    news = News.TACKLED if pending.move == Move.TACKLE else News.SENT_OFF
    announce(state, news, pending.victim, pending.target, 0)


@kernel
def resolve_top(state: State) -> None:
    """The newest move resolves first (B8); for nothing, if its target has left the pitch (B9)."""
    pending = top_of(state)
    state.depth -= 1
    if is_answer(pending.move):
        _spend(state, pending.move)
        _cancel_top(state)
    elif not bits.has(state.managers[pending.victim].pitch, pending.target):
        _spend(state, pending.move)
        announce(state, News.MISSED, pending.seat, pending.move, pending.target)
    elif pending.move == Move.PLAYER_TRANSFER:
        _spend(state, pending.move)
        _transfer(state, pending)
    elif pending.move == Move.YELLOW and not bits.has(state.booked, pending.target):
        _book(state, pending.victim, pending.target)
    else:
        if pending.move == Move.YELLOW:
            put_on_discards(state, MAX_PLAYERS + Move.YELLOW)
        else:
            _spend(state, pending.move)
        _remove(state, pending)
