"""The course of a game: the deal, whose decision comes next, and the two ways to win."""

from touchline.envs.booked.codes import (
    ACTIONS_A_TURN,
    HAND_LIMIT,
    MAX_PLAYERS,
    NONE,
    Ending,
    News,
    Phase,
)
from touchline.envs.booked.rules import knowledge, piles, pitch, stack
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce, finish, first_seat, score, seat_after

WIN_POINTS = 1.0


@kernel
def _clear_table(game: Record) -> None:
    clear(game.managers)
    clear(game.booked)
    clear(game.spent)
    clear(game.buried)
    piles.clear_discards(game)
    game.deck_size = game.buried_size = game.depth = game.nations_fielded = 0
    game.begun = game.begun_target = NONE
    game.second_deck = False


@kernel
def _start_discards(game: Record) -> None:
    """Turn cards up, and bury them, until one is a player (B1)."""
    while True:
        card = piles.take_top_of_deck(game)
        knowledge.note_left_deck_openly(game, card)
        if card < MAX_PLAYERS:
            break
        piles.bury(game, card)
        announce(game, News.BURIED, 0, card, 0)
    piles.put_on_discards(game, card)
    announce(game, News.TURNED, 0, card, 0)


@inline_kernel
def start_turn(game: Record, seat: int) -> None:
    """A turn is three actions (B2)."""
    game.turn = game.seat = seat
    game.phase, game.actions_left = Phase.TURN, ACTIONS_A_TURN


@kernel
def reset(game: Record) -> None:
    """Shuffle, deal seven each and start the discards (B1)."""
    _clear_table(game)
    for player in range(game.box.players):
        piles.put_on_deck(game, player)
    piles.shuffle_in(game, game.box.specials)
    for seat in range(game.seats):
        for _ in range(HAND_LIMIT):
            piles.deal_blind(game, game.managers[seat])
    _start_discards(game)
    start_turn(game, first_seat(game))


@kernel
def _win(game: Record, winners: int, ending: int) -> None:
    score(game, winners, WIN_POINTS)
    finish(game, winners, ending)


@kernel
def _go_to_penalties(game: Record) -> None:
    """Add up each pitch's ratings; the best total wins, or shares the win (B16)."""
    highest, winners = pitch.highest_rating(game), 0
    for seat in range(game.seats):
        winners |= (game.managers[seat].rating == highest) << seat
    announce(game, News.PENALTIES, game.turn, 0, 0)
    _win(game, winners, Ending.PENALTIES)


@kernel
def run_out(game: Record) -> None:
    """The deck's last card has been drawn (B16)."""
    if not game.second_deck:
        piles.make_second_deck(game)
    if game.deck_size > 0:
        announce(game, News.RESHUFFLED, game.turn, game.deck_size, 0)
    else:
        _go_to_penalties(game)


@kernel
def resume_turn(game: Record) -> None:
    """After the third action the turn waits only for an instant or a call (B14)."""
    game.phase, game.seat = Phase.TURN, game.turn
    if game.actions_left == 0 and not (
        pitch.has_seven(game.managers[game.turn]) or stack.playable_instants(game, game.turn)
    ):
        start_turn(game, seat_after(game, game.turn, 1))


@kernel
def fail_call(game: Record) -> None:
    """Play goes on, and the caller keeps any actions left (B15)."""
    announce(game, News.CALL_FAILED, game.turn, 0, 0)
    resume_turn(game)


@kernel
def _close_call(game: Record) -> None:
    """After the last opponent a seven wins; a caller without one may try to mend it (B15)."""
    game.seat = game.turn
    if pitch.has_seven(game.managers[game.turn]):
        announce(game, News.GOAL, game.turn, 0, 0)
        _win(game, 1 << game.turn, Ending.GOAL)
    elif not stack.playable_instants(game, game.turn):
        fail_call(game)


@kernel
def carry_on(game: Record, last: int) -> None:
    """Go on to the next decision, now that the seat `last` has acted or passed (B9, B15)."""
    while game.depth > 0:
        if stack.ask_next(game, last, stack.top_of(game).seat):
            return
        starter = game.stack[0].seat
        stack.resolve_top(game)
        if game.depth > 0:
            last = stack.top_of(game).seat
        elif game.phase == Phase.CALL:
            last = seat_after(game, starter, game.seats - 1)  # so that the starter goes on
        else:
            last = game.turn
    if game.phase != Phase.TURN and stack.ask_next(game, last, game.turn):
        return
    if game.phase == Phase.CALL:
        _close_call(game)
    else:
        resume_turn(game)
