"""The stack: who may play an instant, and what each move does when it resolves."""

from touchline.envs.booked.codes import MAX_PLAYERS, NONE, Move, News, Phase
from touchline.envs.booked.rules import pitch
from touchline.envs.booked.rules.piles import put_on_discards
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, places_between, seat_after

# Sets of moves, a bit each.
INSTANTS = 1 << Move.PLAYER_TRANSFER | 1 << Move.PLAY_ON | 1 << Move.OVERTURNED
PLAY_ON_CANCELS = INSTANTS | 1 << Move.TACKLE
OVERTURNED_CANCELS = INSTANTS | 1 << Move.YELLOW | 1 << Move.RED


@inline_kernel
def top_of(game: Record) -> Record:
    return game.stack[game.depth - 1]


@inline_kernel
def is_answer(move: int) -> bool:
    return move == Move.PLAY_ON or move == Move.OVERTURNED


@kernel
def push(game: Record, move: int, target: int) -> None:
    """Put a move by the seat to act on the stack (B8)."""
    pending = game.stack[game.depth]
    pending.move, pending.seat, pending.target = move, game.seat, target
    pending.victim = NONE if target == NONE else pitch.owner_of(game, target)
    game.depth += 1


@inline_kernel
def may_start(game: Record, seat: int) -> bool:
    """Whether an asked seat may do more than answer: not once a call has gone past it (B15).

    The move at the bottom of the stack shows how far round the call has come.
    """
    if game.phase != Phase.CALL or game.depth == 0 or seat == game.turn:
        return True
    reached = places_between(game, game.turn, game.stack[0].seat)
    return 0 < reached <= places_between(game, game.turn, seat)


@inline_kernel
def playable_instants(game: Record, seat: int) -> int:
    """The instants that a seat could play if it were asked now, a bit a `Move` (B10, B11)."""
    specials = game.managers[seat].specials
    transfer = (specials[Move.PLAYER_TRANSFER] > 0) & pitch.rivals_have_players(game, seat)
    moves: int = (transfer & may_start(game, seat)) << Move.PLAYER_TRANSFER
    if game.depth > 0:
        top = top_of(game).move
        moves |= ((specials[Move.PLAY_ON] > 0) & PLAY_ON_CANCELS >> top) << Move.PLAY_ON
        moves |= ((specials[Move.OVERTURNED] > 0) & OVERTURNED_CANCELS >> top) << Move.OVERTURNED
    return moves


@kernel
def ask_next(game: Record, last: int, opener: int) -> bool:
    """Ask the next seat after `last` that has a choice, unless the round reaches `opener` (B9)."""
    seat = seat_after(game, last, 1)
    while seat != opener:
        if playable_instants(game, seat):
            game.seat = seat
            return True
        seat = seat_after(game, seat, 1)
    return False


@kernel
def _spend(game: Record, move: int) -> None:
    """A used card goes to the spent pile; a Tackle's is on the discards already (B12)."""
    if move != Move.TACKLE:
        game.spent[move] += 1


@kernel
def _cancel_top(game: Record) -> None:
    """Play On and Overturned cancel the move beneath them (B11)."""
    cancelled = top_of(game)
    game.depth -= 1
    _spend(game, cancelled.move)
    announce(game, News.CANCELLED, cancelled.seat, cancelled.move, 0)


@kernel
def _book(game: Record, victim: int, player: int) -> None:
    """A first Yellow stays with the player (B6)."""
    bits.add(game.booked, player)
    announce(game, News.BOOKED, victim, player, 0)


@kernel
def _transfer(game: Record, pending: Record) -> None:
    """The player changes pitch, with any Yellow (B10)."""
    pitch.leave_pitch(game, pending.victim, pending.target)
    pitch.join_pitch(game, pending.seat, pending.target)
    announce(game, News.TRANSFERRED, pending.seat, pending.target, pending.victim)


@kernel
def _remove(game: Record, pending: Record) -> None:
    """A Tackle (B5), a Red or a second Yellow (B6) takes the player off the pitch."""
    pitch.send_to_discards(game, pending.victim, pending.target)
    news = News.TACKLED if pending.move == Move.TACKLE else News.SENT_OFF
    announce(game, news, pending.victim, pending.target, 0)


@kernel
def resolve_top(game: Record) -> None:
    """The newest move resolves first (B8); for nothing, if its target has left the pitch (B9)."""
    pending = top_of(game)
    game.depth -= 1
    if is_answer(pending.move):
        _spend(game, pending.move)
        _cancel_top(game)
    elif not bits.has(game.managers[pending.victim].pitch, pending.target):
        _spend(game, pending.move)
        announce(game, News.MISSED, pending.seat, pending.move, pending.target)
    elif pending.move == Move.PLAYER_TRANSFER:
        _spend(game, pending.move)
        _transfer(game, pending)
    elif pending.move == Move.YELLOW and not bits.has(game.booked, pending.target):
        _book(game, pending.victim, pending.target)
    else:
        if pending.move == Move.YELLOW:
            put_on_discards(game, MAX_PLAYERS + Move.YELLOW)
        else:
            _spend(game, pending.move)
        _remove(game, pending)
